// Compares the shape that the rules leave with the target's schema.

import type { SchemaNode } from "../../schema/types.js";
import { coerceScalar } from "../../template/typed/coerce.js";
import { valueAt } from "../../values/path.js";
import { ANY_ITEM, ANY_KEY, isWildcard, type PathPattern, type PatternStep } from "../../values/path-pattern.js";
import { shapeOfKey } from "../../values/shape.js";
import type { Value } from "../../values/value.js";
import { hasType, lacksKey } from "../fields.js";
import { describeType, type Field, isContainer, isTypo } from "./field.js";
import { InexactValue } from "./rule.js";

export type Misfit = { path: PathPattern; rule: number | undefined } & MisfitKind;

type MisfitKind =
  /** A scalar that a rule wrote, which takes the target's type. */
  | { kind: "retyped"; convert: (value: Value) => Value }
  /** The target has no place for what a rule wrote. */
  | { kind: "no-field" }
  /** The two types cannot be reconciled. */
  | { kind: "mismatched"; found: Field; wanted: SchemaNode };

interface FitContext {
  path: PathPattern;
  /** The last rule that wrote this place or one around it. */
  rule: number | undefined;
  /** The target's default here, which may be a part of a parent's. */
  fallback: Value | undefined;
}

export function findMisfits(shape: Field, target: SchemaNode): Misfit[] {
  return misfitsAt(shape, target, { path: [], rule: undefined, fallback: undefined });
}

function misfitsAt(field: Field, node: SchemaNode, outer: FitContext): Misfit[] {
  const place = { ...outer, rule: field.writtenBy ?? outer.rule, fallback: node.default ?? outer.fallback };
  const { path, rule } = place;
  if (node.type === undefined) return [];
  if (field.type === node.type || (field.type === undefined && isContainer(node))) return misfitsIn(field, node, place);
  if (field.type === undefined && rule === undefined) return [];
  const isConvertible = !isContainer(field) && !isContainer(node) && canBecome(field.type, node.type);
  if (rule === undefined || !isConvertible) return [{ kind: "mismatched", path, rule, found: field, wanted: node }];
  return [{ kind: "retyped", path, rule, convert: retyping(node, place.fallback) }];
}

function misfitsIn(field: Field, node: SchemaNode, place: FitContext): Misfit[] {
  const visit = (step: PatternStep, child: Field | undefined, wanted: SchemaNode | undefined): Misfit[] => {
    const path: PathPattern = [...place.path, step];
    const fallback = isWildcard(step) ? undefined : valueAt(place.fallback, step);
    return child && wanted ? misfitsAt(child, wanted, { ...place, path, fallback }) : [];
  };
  const keys = new Set([...field.properties.keys(), ...node.properties.keys()]);
  return [
    ...[...keys].flatMap((key) => {
      const child = shapeOfKey(field, key);
      if (child === undefined || !(lacksKey(node, key) || isTypo(node, key)))
        return visit(key, child, shapeOfKey(node, key));
      return writtenPlaces(child, [...place.path, key]);
    }),
    ...visit(ANY_KEY, field.additional, node.additional),
    ...visit(ANY_ITEM, field.items, node.items),
  ];
}

function writtenPlaces(field: Field, path: PathPattern): Misfit[] {
  if (field.writtenBy !== undefined) return [{ kind: "no-field", path, rule: field.writtenBy }];
  return [
    ...[...field.properties].flatMap(([key, child]) => writtenPlaces(child, [...path, key])),
    ...(field.additional ? writtenPlaces(field.additional, [...path, ANY_KEY]) : []),
    ...(field.items ? writtenPlaces(field.items, [...path, ANY_ITEM]) : []),
  ];
}

/** Anything can be text, and text anything. But a boolean is never a number. */
export function canBecome(from: Field["type"], to: Field["type"]): boolean {
  return (from === "boolean") === (to === "boolean") || from === undefined || [from, to].includes("string");
}

export function retyping(node: Field, fallback?: Value): (value: Value) => Value {
  // An int-or-string whose default is "100" is one that its chart expects in quotes. One that defaults to "25%" is not.
  const quotesIntegers = node.type === "int-or-string" && typeof fallback === "string" && /^-?\d+$/.test(fallback);
  return (value) => {
    const converted = coerceScalar(value, quotesIntegers ? { ...node, type: "string" } : node);
    if (converted === null || hasType(converted, node.type)) return converted;
    throw new InexactValue(`has no exact form as ${describeType(node)}`);
  };
}
