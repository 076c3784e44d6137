import { lacksKey } from "../../../conversion/fields.js";
import type { Converter, Route } from "../../../conversion/types.js";
import { isEarlier } from "../../../definitions/version-order.js";
import type { SchemaNode } from "../../../schema/types.js";
import { ANY_ITEM, ANY_KEY, expandPattern, formatPattern, type PathPattern } from "../../../values/path-pattern.js";
import { listAt, type Path, valueAt } from "../../../values/path.js";
import { shapeOfKey } from "../../../values/shape.js";
import { isEqual, isMap, type Value, type Values } from "../../../values/value.js";
import { fieldMoves } from "./moves.js";
import { isPlaceholder } from "./placeholders.js";

export type ValueKind = "map" | "list" | "string" | "number" | "boolean";

/** Something that the values of one version may have, and those of another cannot. */
export type Sign = { pattern: PathPattern; node: SchemaNode } & (
  { kind: "key" } | { kind: "shape"; shapes: ValueKind[] } | { kind: "value"; members: Value[] }
);

const SCALARS: ValueKind[] = ["string", "number", "boolean"];
const KINDS_OF_TYPE: Record<NonNullable<SchemaNode["type"]>, ValueKind[]> = {
  object: ["map"],
  array: ["list"],
  string: ["string"],
  integer: ["number"],
  number: ["number"],
  boolean: ["boolean"],
  "int-or-string": ["string", "number"],
};

const knownSigns = new WeakMap<Converter, Map<string, Sign[]>>();

/**
 * What shows that values are of `route.from` and not of `route.to`. After `size` is renamed to `disk`, each is a sign
 * of its own version. A field that a later version merely adds to an open object is none, since the earlier version
 * took that key too.
 */
export function signsOf(converter: Converter, route: Route): Sign[] {
  const known = knownSigns.get(converter) ?? new Map<string, Sign[]>();
  const key = `${route.from} ${route.to}`;
  const signs = known.get(key) ?? findSigns(converter, route);
  known.set(key, signs);
  knownSigns.set(converter, known);
  return signs;
}

function findSigns(converter: Converter, route: Route): Sign[] {
  const isForward = isEarlier(converter, route.from, route.to);
  const goesElsewhere = (pattern: PathPattern, node: SchemaNode): boolean =>
    fieldMoves(converter, route, { pattern, node }).some(({ from, to }) => formatPattern(from) !== formatPattern(to));

  function* compare(own: SchemaNode, other: SchemaNode, pattern: PathPattern): Generator<Sign> {
    const shapes = shapesOnlyIn(own, other);
    if (shapes.length > 0) yield { kind: "shape", pattern, node: own, shapes };
    const members = membersOnlyIn(own, other);
    if (members.length > 0) yield { kind: "value", pattern, node: own, members };
    if (shapes.includes("map") || shapes.includes("list")) return;

    for (const [key, node] of own.properties) {
      const counterpart = shapeOfKey(other, key);
      const inner = [...pattern, key];
      if (counterpart) yield* compare(node, counterpart, inner);
      else if (lacksKey(other, key) || (isForward && other.properties.size > 0) || goesElsewhere(inner, node)) {
        yield { kind: "key", pattern: inner, node };
      }
    }
    if (own.additional && other.additional) yield* compare(own.additional, other.additional, [...pattern, ANY_KEY]);
    if (own.items && other.items) yield* compare(own.items, other.items, [...pattern, ANY_ITEM]);
  }
  const rootOf = (name: string): SchemaNode => converter.version(name).compiled.root;
  return route.from === route.to ? [] : [...compare(rootOf(route.from), rootOf(route.to), [])];
}

/** A field with no type still shows by its default whether it is meant to be a map, a list or a scalar. */
export function kindsOf(node: SchemaNode): ValueKind[] | undefined {
  if (node.type !== undefined) return KINDS_OF_TYPE[node.type];
  const kind = valueKindOf(node.default);
  return kind && (SCALARS.includes(kind) ? SCALARS : [kind]);
}

function shapesOnlyIn(own: SchemaNode, other: SchemaNode): ValueKind[] {
  const ownKinds = kindsOf(own);
  const otherKinds = kindsOf(other);
  if (ownKinds === undefined || otherKinds === undefined) return [];
  const only = ownKinds.filter((kind) => !otherKinds.includes(kind));
  // Where a type is only added or widened, no conversion would help.
  return only.length === ownKinds.length ? only : [];
}

function membersOnlyIn(own: SchemaNode, other: SchemaNode): Value[] {
  const allowed = listAt(other.source, "enum");
  if (allowed.length === 0) return [];
  return listAt(own.source, "enum").filter(
    (member) => typeof member === "string" && !allowed.some((each) => isEqual(each, member)),
  );
}

function valueKindOf(value: Value | undefined): ValueKind | undefined {
  if (value === undefined || value === null) return undefined;
  if (typeof value === "object") return isMap(value) ? "map" : "list";
  if (typeof value === "string") return "string";
  return typeof value === "boolean" ? "boolean" : "number";
}

/** The places where some values show that they are of `route.from` and not of `route.to`. */
export function signsIn(values: Values, converter: Converter, route: Route): Path[] {
  return signsOf(converter, route).flatMap((sign) =>
    expandPattern(sign.pattern, values).filter((path) => shows(sign, valueAt(values, ...path))),
  );
}

function shows(sign: Sign, value: Value | undefined): boolean {
  if (sign.kind === "key") return true;
  if (sign.kind === "value") return sign.members.some((member) => member === value);
  // A placeholder is a string in every version.
  return sign.shapes.some((shape) => shape === valueKindOf(value)) && !isPlaceholder(value);
}

/** What speaks against values being of a version: each place, with a version that could have it. */
export function signsAgainst(values: Values, converter: Converter, version: string): { path: Path; owner: string }[] {
  const found = converter.versions.flatMap(({ name }) =>
    signsIn(values, converter, { from: name, to: version }).map((path) => ({ path, owner: name })),
  );
  return found.filter(({ path }, index) => found.findIndex((other) => isEqual([...other.path], [...path])) === index);
}
