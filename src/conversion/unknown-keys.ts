import type { SchemaNode } from "../schema/types.js";
import { withIdsOf } from "../values/item-ids.js";
import { shapeOfKey } from "../values/shape.js";
import { getOwn, isMap, setOwn, type Value, type Values } from "../values/value.js";
import { normalizeKeepingDeleted } from "./chart/defaults.js";
import { matchEdited } from "./edits/match-items.js";
import { lacksKey } from "./fields.js";
import type { Version } from "./types.js";

interface WithUnknownKeys<T> {
  /** Pruned and defaulted. */
  known: T;
  /** The same, with the stored keys that the schema lacks. */
  whole: T;
  node: SchemaNode;
}

/** Values in the shape of one version. A stored key that its schema lacks is not shown, and must survive a write. */
export type VersionValues = WithUnknownKeys<Values>;

/** Normalizes stored values, and remembers the keys that this prunes. */
export function normalizeKeepingUnknown(version: Version, values: Values): VersionValues {
  const known = normalizeKeepingDeleted(version, values);
  const hasUnknownKeys = version.compiled.unknownFields(values).length > 0;
  return withUnknownKeysOf(
    hasUnknownKeys ? { known, whole: values, node: version.compiled.root } : undefined,
    version,
    known,
  );
}

/** New normalized values, with the unknown keys of the old ones wherever their parent still is. */
export function withUnknownKeysOf(old: VersionValues | undefined, version: Version, known: Values): VersionValues {
  const bare = { known, whole: known, node: version.compiled.root };
  return old === undefined ? bare : { ...bare, whole: moveUnknownKeys(old, bare).target };
}

/**
 * Moves the keys that `source`'s schema lacks into `target`, wherever their parent is there too and the schema of
 * `target` would not take them for fields of its own. Returns both, with and without what moved.
 */
export function moveUnknownKeys(source: VersionValues, target: VersionValues): { source: Values; target: Values } {
  if (source.whole === source.known) return { source: source.whole, target: target.whole };
  const [rest, grown] = moveInMap(source, target);
  return { source: rest, target: grown };
}

function moveInMap(source: WithUnknownKeys<Values>, target: WithUnknownKeys<Values>): [Values, Values] {
  const rest = withIdsOf(source.known, { ...source.whole });
  const grown = withIdsOf(target.known, { ...target.whole });
  for (const [key, value] of Object.entries(source.whole)) {
    if (!lacksKey(source.node, key)) {
      const moved = moveInValue(enter(source, key), enter(target, key));
      if (moved === undefined) continue;
      setOwn(rest, key, moved[0]);
      setOwn(grown, key, moved[1]);
    } else if (lacksKey(target.node, key) && !Object.hasOwn(grown, key)) {
      setOwn(grown, key, value);
      delete rest[key];
    }
  }
  return [rest, grown];
}

type OptionalParts = { known: Value | undefined; whole: Value | undefined; node: SchemaNode | undefined };

function enter({ known, whole, node }: WithUnknownKeys<Values>, key: string): OptionalParts {
  return { known: getOwn(known, key), whole: getOwn(whole, key), node: shapeOfKey(node, key) };
}

function moveInValue(source: OptionalParts, target: OptionalParts): [Value, Value] | undefined {
  if (holdsMaps(source) && holdsMaps(target)) return moveInMap(source, target);
  if (!holdsLists(source) || !holdsLists(target)) return undefined;

  const rest = withIdsOf(source.known, [...source.whole]);
  const grown = withIdsOf(target.known, [...target.whole]);
  const item = ({ known, whole, node }: WithUnknownKeys<Value[]>, i: number): OptionalParts => ({
    known: known[i],
    whole: whole[i],
    node: node.items,
  });
  matchEdited(source.known, target.known, source.node).matches.forEach((match, index) => {
    const moved = match === undefined ? undefined : moveInValue(item(source, index), item(target, match));
    if (moved && match !== undefined) [rest[index], grown[match]] = moved;
  });
  return [rest, grown];
}

function holdsMaps(side: OptionalParts): side is WithUnknownKeys<Values> {
  return side.node !== undefined && isMap(side.known) && isMap(side.whole);
}

function holdsLists(side: OptionalParts): side is WithUnknownKeys<Value[]> {
  return side.node !== undefined && Array.isArray(side.known) && Array.isArray(side.whole);
}
