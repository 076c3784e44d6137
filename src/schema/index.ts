export { checkSchema } from "./check/check-schema.js";
export { compileSchema } from "./compile.js";
export { toCrdSchema } from "./crd-schema.js";
