import { CozyschemaError } from "../errors/errors.js";
import { clone, type Values } from "../values/value.js";
import { checkSyntax } from "./check/syntax.js";
import { compileIsNormalized } from "./is-normalized.js";
import { buildNode } from "./node.js";
import { compileNormalizer, compilePruner } from "./normalize.js";
import type { CompiledSchema, SchemaOptions } from "./types.js";
import { findUnknownFields } from "./unknown-fields.js";
import { compileValidator } from "./validation/validator.js";

/**
 * Compiles a structural schema. It throws `invalid-schema` only for what has no meaning, such as a pattern that does
 * not parse; `checkSchema` finds all that kube-apiserver would refuse.
 */
export function compileStructuralSchema(schema: Values, options: SchemaOptions = {}): CompiledSchema {
  const [finding] = checkSyntax(schema);
  if (finding) throw new CozyschemaError("invalid-schema", `${finding.field || "schema"}: ${finding.message}`);
  const root = buildNode(clone(schema), options.dialect ?? "crd");
  const normalize = compileNormalizer(root);
  const validate = compileValidator(root, options);
  let prune: CompiledSchema["prune"] | undefined;
  return {
    root,
    normalize,
    prune: (value) => (prune ??= compilePruner(root))(value),
    isNormalized: compileIsNormalized(root),
    validate,
    unknownFields: (value) => findUnknownFields(root, value),
    admit(input, old) {
      const value = normalize(input);
      return { value, errors: validate(value, old === undefined ? undefined : normalize(old)) };
    },
  };
}
