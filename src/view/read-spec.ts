import { pathOfError } from "../schema/paths.js";
import { compileStructuralSchema } from "../schema/index.js";
import type { CompiledSchema } from "../schema/types.js";
import { nodeAtPattern } from "../values/path-pattern.js";
import { formatPath } from "../values/path.js";
import { didYouMean } from "../errors/did-you-mean.js";
import type { Value } from "../values/value.js";
import { VIEW_SPEC_SCHEMA, type ViewSpec } from "./spec.js";
import type { ViewProblem } from "./types.js";

let specSchema: CompiledSchema | undefined;

/**
 * Checks the shape of a view's `spec`. An unknown key is a problem, but the rest can still be used, as a dashboard
 * must do with a view from a later cozyschema. After a value of the wrong type there is no spec.
 */
export function readViewSpec(written: Value): { spec: ViewSpec | undefined; problems: ViewProblem[] } {
  specSchema ??= compileStructuralSchema(VIEW_SPEC_SCHEMA, { dialect: "helm" });
  const schema = specSchema;
  const unknownKeys = schema.unknownFields(written).map((at) => {
    const known = nodeAtPattern(schema.root, at.slice(0, -1))?.properties.keys() ?? [];
    return {
      at,
      message: `${formatPath(["spec", ...at])} is not a known field${didYouMean(String(at.at(-1)), known)}`,
    };
  });
  const { value, errors } = schema.admit(written);
  const invalid = errors.map(({ field, message }) => ({
    at: pathOfError(schema.root, field, value),
    message: `${field}: ${message}`,
  }));
  // The schema has just admitted it.
  const spec = errors.length === 0 ? (value as unknown as ViewSpec) : undefined;
  return { spec, problems: [...unknownKeys, ...invalid] };
}
