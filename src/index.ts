// The public surface. Whatever is not named here is private, and may change in any release.
export type { Stored } from "./conversion/types.js";
export { loadPackage, type Package } from "./definitions/load-package.js";
export { checkSchema, compileSchema } from "./schema/index.js";
export type { Finding } from "./schema/types.js";
export { renderTemplate } from "./template/index.js";
export { CozyschemaError, type ErrorCode, type FieldError, ValidationError } from "./values/errors.js";
export type { Value, Values } from "./values/value.js";
export { parseValues } from "./values/yaml/index.js";
