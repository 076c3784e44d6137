import { canonicalJson } from "../../values/json.js";
import { isMap, type Value } from "../../values/value.js";

/** An item's values as text, by their paths through its maps. */
type Leaves = Map<string, string>;

/**
 * For a list and what a round trip has left of it: each item as a label that has only the fields which came through
 * unchanged. Those are the fields for which every value in the shorter list, or its absence, is in the longer one too.
 *
 * In `[{host: a, tls: x}, {host: b, tls: y}]` and `[{host: b}]` only `host` survives, so both `b`s get the same label.
 */
export function survivingContent(left: readonly Value[], right: readonly Value[]): [string[], string[]] {
  const leavesOfAll = (list: readonly Value[]): Leaves[] => list.map((item) => collectLeaves(item, "", new Map()));
  const leftItems = leavesOfAll(left);
  const rightItems = leavesOfAll(right);
  const [fewer, more] = left.length <= right.length ? [leftItems, rightItems] : [rightItems, leftItems];
  const available = tally(more);
  const surviving = new Set<string>();
  for (const [path, { count, texts }] of tally(fewer)) {
    const other = available.get(path);
    if (other === undefined) continue;
    const isAbsentTooOften = fewer.length - count > more.length - other.count;
    if (isAbsentTooOften) continue;
    if ([...texts].every(([text, times]) => times <= (other.texts.get(text) ?? 0))) surviving.add(path);
  }
  const label = (leaves: Leaves): string => {
    const fields: string[] = [];
    for (const [path, text] of leaves) if (surviving.has(path)) fields.push(`${path}=${text}`);
    return fields.sort().join();
  };
  return [leftItems.map(label), rightItems.map(label)];
}

function collectLeaves(value: Value, path: string, leaves: Leaves): Leaves {
  if (!isMap(value)) return leaves.set(path, canonicalJson(value));
  for (const key in value) collectLeaves(value[key] ?? null, path + canonicalJson(key), leaves);
  return leaves;
}

/** For each path, how many items have it, and how many have each value there. */
function tally(items: readonly Leaves[]): Map<string, { count: number; texts: Map<string, number> }> {
  const paths = new Map<string, { count: number; texts: Map<string, number> }>();
  const add = (text: string, path: string): void => {
    const entry = paths.get(path) ?? { count: 0, texts: new Map<string, number>() };
    entry.count++;
    entry.texts.set(text, (entry.texts.get(text) ?? 0) + 1);
    paths.set(path, entry);
  };
  for (const leaves of items) leaves.forEach(add);
  return paths;
}
