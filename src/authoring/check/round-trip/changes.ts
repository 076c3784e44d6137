import type { Rule } from "../../../conversion/rules/rule.js";
import type { SchemaNode } from "../../../schema/types.js";
import { differences } from "../../../values/differences.js";
import { canonicalJson } from "../../../values/json.js";
import { isWithin, nodeAtPattern, type PathPattern, patternOf } from "../../../values/path-pattern.js";
import { type Path, valueAt } from "../../../values/path.js";
import { isSameAmount } from "../../../apimachinery/units.js";
import { isEqual, isMap, type Value, type Values } from "../../../values/value.js";
import { fieldOf } from "../../fields.js";
import type { TripRoute } from "./route.js";

export interface TripChange {
  /**
   * `harmless` is an empty object that goes, an amount in another spelling, or a field that was not set and comes back
   * empty or with the default that it has in the other version.
   */
  kind: "dropped" | "added" | "changed" | "reordered" | "harmless";
  field: string;
  path: Path;
  before: Value | undefined;
  after: Value | undefined;
}

/** How values differ after a trip from `start` to `via` and back. */
export function changesBetween(input: Values, output: Values, route: TripRoute): TripChange[] {
  const { root } = route.start.compiled;
  const reordered = new Map<Value | undefined, boolean>();
  const isReorderedAt = (path: Path): boolean => {
    const list = valueAt(input, ...path);
    if (!reordered.has(list)) reordered.set(list, isReordered(list, valueAt(output, ...path)));
    return reordered.get(list) === true;
  };
  const changes = new Map<string, TripChange>();
  for (const deepest of differences(input, output)) {
    const depth = deepest.findIndex(
      (step, index) => typeof step === "number" && isReorderedAt(deepest.slice(0, index)),
    );
    const path = depth < 0 ? deepest : deepest.slice(0, depth);
    const change = { path, before: valueAt(input, ...path), after: valueAt(output, ...path) };
    const kind = depth < 0 ? classifyChange(change, route) : "reordered";
    if (kind === "harmless" && change.after === undefined && isRemovedByRules(path, route)) continue;
    changes.set(canonicalJson([...path]), { ...change, kind, field: fieldOf(root, path) });
  }
  return [...changes.values()];
}

function classifyChange(
  { path, before, after }: Omit<TripChange, "kind" | "field">,
  route: TripRoute,
): TripChange["kind"] {
  const { root } = route.start.compiled;
  const node = nodeAtPattern(root, path);
  // The way back from `{move: team, to: labels.team}` cannot know whether `labels` was empty or absent.
  const mapsMayGo = route.owner.conversion.rules.length > 0;
  if (after === undefined) return isEmptyObject(before, node, { mapsMayGo }) ? "harmless" : "dropped";
  if (before !== undefined) return isSameAmount(before, after) ? "harmless" : "changed";
  const isParentDefault = isEqual(after, valueAt(nodeAtPattern(root, path.slice(0, -1))?.default, ...path.slice(-1)));
  return isParentDefault || isEmptyObject(after, node) || isFilledIn(path, after, route) ? "harmless" : "added";
}

/**
 * Whether an empty object goes because rules move fields out of it or into it. That is how rules work, and their author
 * has nothing to mend. With no template, nothing else can have removed it.
 */
function isRemovedByRules(path: Path, { owner }: TripRoute): boolean {
  const { rules, to, from } = owner.conversion;
  if (to === undefined && from === undefined) return rules.length > 0;
  const isInside = (field: PathPattern): boolean =>
    field.length > path.length && isWithin(path, field.slice(0, path.length));
  return rules.flatMap(fieldsOfRule).some(isInside);
}

function fieldsOfRule(rule: Rule): PathPattern[] {
  if (rule.kind === "move") return [...rule.from, ...rule.to];
  return "path" in rule ? [rule.path] : [rule.whole, ...rule.layout.fields];
}

/** Whether a value is an object with properties in which nothing is set but other such objects, or empty maps if those may go. */
function isEmptyObject(value: Value | undefined, node: SchemaNode | undefined, { mapsMayGo = false } = {}): boolean {
  if (!isMap(value) || node === undefined) return false;
  if (node.properties.size === 0) return mapsMayGo && isEqual(value, {});
  return Object.entries(value).every(([key, child]) => isEmptyObject(child, node.properties.get(key), { mapsMayGo }));
}

/** Whether a property is empty, or has the default of the field that it becomes in the other version. */
function isFilledIn(path: Path, value: Value, route: TripRoute): boolean {
  const { root } = route.start.compiled;
  if (!nodeAtPattern(root, path.slice(0, -1))?.properties.has(String(path.at(-1)))) return false;
  if (isEqual(value, {}) || isEqual(value, [])) return true;
  const counterparts = route.fieldsInVia(patternOf(root, path));
  if (counterparts.some((field) => isEqual(nodeAtPattern(route.via.compiled.root, field)?.default, value))) return true;
  return isMap(value) && Object.entries(value).every(([key, child]) => isFilledIn([...path, key], child, route));
}

function isReordered(before: Value | undefined, after: Value | undefined): boolean {
  const sorted = (list: Value[]): string[] => list.map(canonicalJson).sort();
  return Array.isArray(before) && Array.isArray(after) && isEqual(sorted(before), sorted(after));
}
