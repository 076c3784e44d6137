export { checkRules } from "./check.js";
export { compileRules } from "./validator.js";
