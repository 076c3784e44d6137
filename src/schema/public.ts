import type { FieldError } from "../errors/errors.js";
import { valueFromCaller, valuesFromCaller } from "../values/from-caller.js";
import type { Value, Values } from "../values/value.js";
import { checkStructuralSchema, compileStructuralSchema } from "./index.js";
import type { Finding, SchemaOptions } from "./types.js";

export interface Schema {
  /**
   * Prunes, defaults and validates, as kube-apiserver does a custom resource's spec. With `old` it is an update, so
   * ratcheting and transition rules apply. The arguments are left as they are.
   */
  admit(value: Value, old?: Value): { value: Value; errors: FieldError[] };
}

/** Throws only for a schema that has no meaning. `checkSchema` finds all that kube-apiserver would refuse. */
export function compileSchema(schema: Values, options?: SchemaOptions): Schema {
  const compiled = compileStructuralSchema(valuesFromCaller(schema, "schema"), options);
  return {
    admit: (value, old) =>
      compiled.admit(valueFromCaller(value, "value"), old === undefined ? undefined : valueFromCaller(old, "old")),
  };
}

/** Why kube-apiserver would refuse a schema. There is no finding if it would not. */
export function checkSchema(schema: Values, options?: SchemaOptions): Finding[] {
  return checkStructuralSchema(valuesFromCaller(schema, "schema"), options);
}
