import type { SchemaNode } from "../../schema/types.js";
import type { Path } from "../../values/path.js";
import { formatPattern, patternOf } from "../../values/path-pattern.js";
import { shapeOfKey } from "../../values/shape.js";
import { lacksKey } from "../fields.js";
import type { Step } from "../step.js";
import type { Version } from "../types.js";

/** On a release: the version for which the operator has checked what its `valuesFrom` holds. */
export const VALUES_FROM_CHECKED = "cozystack.io/values-from-checked";

const MAX_NAMED_FIELDS = 10;

/**
 * Why a release that also takes values from a ConfigMap or a Secret cannot go to another version unseen. Those may have
 * keys that the conversion would move. And a default that it writes down would override theirs.
 */
export function whyValuesFromMatters(steps: readonly Step[], to: Version, added: readonly Path[]): string | undefined {
  const fields = [...new Set(added.map((path) => formatPattern(patternOf(to.compiled.root, path))))];
  const named = fields.slice(0, MAX_NAMED_FIELDS);
  if (fields.length > named.length) named.push(`${fields.length - named.length} more`);
  const reasons: string[] = [];
  if (steps.some(movesFields)) reasons.push(`may hold keys that are different in ${to.name}`);
  if (fields.length > 0) reasons.push(`would be overridden at ${named.join(", ")}, which the conversion must set`);
  if (reasons.length === 0) return undefined;
  const advice = `see that it suits ${to.name}, then annotate the release ${VALUES_FROM_CHECKED}=${to.name}`;
  return `its valuesFrom ${reasons.join(", and ")}; ${advice}`;
}

function movesFields({ hasTemplate, transfers, source, result }: Step): boolean {
  if (hasTemplate || transfers.some(({ sources }) => sources.length > 0)) return true;
  return source.target === result.name && !hasEveryField(source.compiled.root, result.compiled.root);
}

function hasEveryField(source: SchemaNode | undefined, result: SchemaNode | undefined): boolean {
  if (source?.type === undefined || result?.type === undefined) return true;
  return (
    source.type === result.type &&
    hasEveryField(source.items, result.items) &&
    hasEveryField(source.additional, result.additional) &&
    [...source.properties].every(
      ([key, child]) => !lacksKey(result, key) && hasEveryField(child, shapeOfKey(result, key)),
    )
  );
}
