// `cozyschema/core`: the part of the library that needs no disk and no network. It runs in Node and in browsers.

export type { Stored } from "./conversion/types.js";
export { type ParsedPackage, parsePackage } from "./definitions/parse-package.js";
export { compileSchema, type Schema } from "./schema/public.js";
export { CozyschemaError, type ErrorCode, type FieldError, ValidationError } from "./errors/errors.js";
export { parseJson, stringifyJson } from "./values/json.js";
export type { Value, Values } from "./values/value.js";
export { parseValues } from "./values/yaml/index.js";
