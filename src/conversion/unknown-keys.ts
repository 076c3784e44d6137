import type { SchemaNode } from "../schema/types.js";
import { shapeOfKey } from "../values/shape.js";
import { getOwn, isMap, setOwn, type Value, type Values } from "../values/value.js";
import { matchEdited } from "./edits/match-items.js";
import { lacksKey } from "./fields.js";
import { normalize } from "./step.js";
import type { Version } from "./types.js";

interface Side<T> {
  /** Pruned and defaulted. */
  known: T;
  /** The same, with the stored keys that the schema lacks. */
  whole: T;
  node: SchemaNode;
}

/** Values in the shape of one version. */
export type Shaped = Side<Values>;

/** Normalizes stored values, and remembers the keys that this prunes. */
export function shape(version: Version, values: Values): Shaped {
  const known = normalize(version, values);
  const hasUnknownKeys = version.compiled.unknownFields(values).length > 0;
  return reshape(hasUnknownKeys ? { known, whole: values, node: version.compiled.root } : undefined, version, known);
}

/** New normalized values, with the unknown keys of the old ones wherever their parent still is. */
export function reshape(old: Shaped | undefined, version: Version, known: Values): Shaped {
  const bare = { known, whole: known, node: version.compiled.root };
  return old === undefined ? bare : { ...bare, whole: moveUnknownKeys(old, bare).target };
}

/**
 * Moves the keys that `source`'s schema lacks into `target`, wherever their parent is there too and the schema of
 * `target` would not take them for fields of its own. Returns both, with and without what moved.
 */
export function moveUnknownKeys(source: Shaped, target: Shaped): { source: Values; target: Values } {
  if (source.whole === source.known) return { source: source.whole, target: target.whole };
  const [rest, grown] = moveInMap(source, target);
  return { source: rest, target: grown };
}

function moveInMap(source: Side<Values>, target: Side<Values>): [Values, Values] {
  const [rest, grown] = [{ ...source.whole }, { ...target.whole }];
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

type Maybe = { known: Value | undefined; whole: Value | undefined; node: SchemaNode | undefined };

function enter({ known, whole, node }: Side<Values>, key: string): Maybe {
  return { known: getOwn(known, key), whole: getOwn(whole, key), node: shapeOfKey(node, key) };
}

function moveInValue(source: Maybe, target: Maybe): [Value, Value] | undefined {
  if (holdsMaps(source) && holdsMaps(target)) return moveInMap(source, target);
  if (!holdsLists(source) || !holdsLists(target)) return undefined;

  const [rest, grown] = [[...source.whole], [...target.whole]];
  const item = ({ known, whole, node }: Side<Value[]>, i: number): Maybe => ({
    known: known[i],
    whole: whole[i],
    node: node.items,
  });
  matchEdited(source.known, target.known, source.node).forEach((match, index) => {
    const moved = match === undefined ? undefined : moveInValue(item(source, index), item(target, match));
    if (moved && match !== undefined) [rest[index], grown[match]] = moved;
  });
  return [rest, grown];
}

function holdsMaps(side: Maybe): side is Side<Values> {
  return side.node !== undefined && isMap(side.known) && isMap(side.whole);
}

function holdsLists(side: Maybe): side is Side<Value[]> {
  return side.node !== undefined && Array.isArray(side.known) && Array.isArray(side.whole);
}
