import type { Converter, Version } from "../conversion/types.js";
import { RULES_NOT_CHECKED } from "../schema/validation/validator.js";
import type { FieldError } from "../errors/errors.js";
import { nodeAtPattern } from "../values/path-pattern.js";
import { formatPath, type Path } from "../values/path.js";
import type { Value, Values } from "../values/value.js";
import { pathOfError } from "../schema/paths.js";
import { suggestKey } from "./fields.js";

export interface ValueProblem {
  path: Path;
  detail: string;
}

/** The keys that a version has no field for, each with the field or the version that was probably meant. */
export function* describeUnknownFields(
  spec: Values,
  { name, compiled }: Version,
  converter: Converter,
): Generator<ValueProblem> {
  for (const path of compiled.unknownFields(spec)) {
    const hasIt = (other: Version): boolean => nodeAtPattern(other.compiled.root, path) !== undefined;
    const owner = converter.versions.find(hasIt);
    const hint = owner ? `; ${owner.name} has it` : suggestKey(compiled.root, path);
    yield { path, detail: `${name} has no field ${formatPath(path)}${hint}` };
  }
}

export function* describeInvalidFields(
  errors: readonly FieldError[],
  spec: Value,
  version: Version,
): Generator<ValueProblem> {
  for (const { field, message } of errors) {
    if (message === RULES_NOT_CHECKED) continue;
    yield {
      path: pathOfError(version.compiled.root, field, spec),
      detail: `invalid in ${version.name}: ${field}: ${message}`,
    };
  }
}
