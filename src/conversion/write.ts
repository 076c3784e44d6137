import { CozyschemaError, type FieldError, ValidationError } from "../values/errors.js";
import { formatPath, type Path, valueAt } from "../values/path.js";
import { isEqual, type Values } from "../values/value.js";
import { blameCaller } from "./blame.js";
import { isReservedKey } from "./fields.js";
import { pathsOfLoss } from "./losses.js";
import { normalize, unlessTemplateFails } from "./step.js";
import type { Version } from "./types.js";
import type { VersionTree } from "./version-tree.js";
import { Views } from "./views.js";

/** A client's write, with the application as it was before, if there was one. */
export interface Write {
  spec: Values;
  version: Version;
  old: Views | undefined;
}

/**
 * Applies a write that the caller's version accepts, and `judges` too: if the stored versions had no say, an old version
 * would be a way round their rules.
 */
export function admitWrite(tree: VersionTree, { spec, version, old }: Write, judges: readonly Version[]): Views {
  const reserved = Object.keys(spec).find(isReservedKey);
  if (reserved !== undefined) {
    throw new CozyschemaError("reserved-key", `spec.${reserved}: top-level keys that start with "_" are reserved`);
  }
  const before = old?.spec(version);
  const after = normalize(version, spec);
  refuseIfAny(version.compiled.validate(after, before), version);

  const apply = (values: Values): Views => old?.edit(version, values) ?? Views.create(tree, version, values);
  const views = apply(after);
  for (const judge of new Set(judges.filter((each) => each !== version))) {
    // A release on which the template fails must still be open to the write that repairs it.
    const judgedBefore = unlessTemplateFails(() => old?.spec(judge));
    const judged = views.spec(judge);
    const errors = judge.compiled.validate(judged, judgedBefore);
    if (errors.length === 0) continue;
    const errorsOf = (other: Values): FieldError[] =>
      judge.compiled.validate(apply(normalize(version, other)).spec(judge), judgedBefore);
    const refusal = { version, before: before ?? normalize(version, {}), after, judge, judged, errorsOf };
    refuseIfAny(blameCaller(errors, refusal), version);
  }
  return views;
}

function refuseIfAny(errors: readonly FieldError[], version: Version): void {
  if (errors.length > 0) throw new ValidationError(`the ${version.name} spec is invalid`, errors);
}

/** A warning for each declared loss on the way to storage at which the write sets something. */
export function lossWarnings(tree: VersionTree, { spec, version, old }: Write, views: Views): string[] {
  return tree.ancestry(version).flatMap((loser) =>
    loser.conversion.losses.flatMap((loss) => {
      const after = views.spec(loser);
      // On create, and in a version that the client did not write, a default is nothing that the client set.
      const before = old ? unlessTemplateFails(() => old.spec(loser)) : loser === version ? {} : normalize(loser, {});
      const isSet = (path: Path): boolean => !isEqual(valueAt(after, ...path), valueAt(before, ...path));
      const path = pathsOfLoss(loss, loser === version ? spec : after).find(isSet);
      const of = loser === version ? "" : ` of ${loser.name}`;
      return path === undefined ? [] : [`${formatPath(["spec", ...path])}${of}: ${loss.reason}`];
    }),
  );
}
