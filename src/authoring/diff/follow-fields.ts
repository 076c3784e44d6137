import type { Mapping } from "../../conversion/types.js";
import type { SchemaNode } from "../../schema/types.js";
import { ANY_ITEM, ANY_KEY, formatPattern, nodeAtPattern, type PathPattern } from "../../values/path-pattern.js";
import { haveSameShape, isStructure } from "./mapping.js";

/** What a conversion does with one field of the earlier version. */
export interface FieldOutcome {
  from: PathPattern;
  node: SchemaNode;
  /** Empty if the field is dropped. */
  to: PathPattern[];
  /** False if it stays under its name in its parent, wherever that has gone. */
  isMoved: boolean;
}

/**
 * Follows every field of a schema through a conversion. Nothing is listed inside a field that is dropped, and an object
 * whose fields go different ways is listed only by those.
 */
export function traceFields(mapping: Mapping, roots: { before: SchemaNode; after: SchemaNode }): FieldOutcome[] {
  const follow = (node: SchemaNode, from: PathPattern, inParent: PathPattern): FieldOutcome[] => {
    const successor = nodeAtPattern(roots.after, inParent);
    const found = mapping.fields(from);
    // A template is probed with sample values, which may show nothing for a field that it does keep.
    const to = found.length === 0 && !mapping.isExact && successor?.type === node.type ? [inParent] : found;
    const [first] = to;
    if (first === undefined) return [{ from, node, to, isMoved: false }];

    const target = nodeAtPattern(roots.after, first);
    const isMoved = to.length > 1 || formatPattern(first) !== formatPattern(inParent);
    const isTakenApart = isStructure(node) && isMoved && (to.length > 1 || !haveSameShape(node, target));
    if (isTakenApart) return inside(node, from, inParent);
    return [{ from, node, to, isMoved }, ...(to.length === 1 ? inside(node, from, first) : [])];
  };

  const inside = (node: SchemaNode, from: PathPattern, to: PathPattern): FieldOutcome[] => {
    const outcomes = [...node.properties].flatMap(([key, child]) => follow(child, [...from, key], [...to, key]));
    const element = node.items ?? node.additional;
    if (element === undefined) return outcomes;
    const elements: PathPattern = [...from, node.items ? ANY_ITEM : ANY_KEY];
    const newElements: PathPattern = [...to, nodeAtPattern(roots.after, to)?.items ? ANY_ITEM : ANY_KEY];
    return [...outcomes, ...inside(element, elements, newElements), ...movedEntries(node, from, to)];
  };

  /** An entry of a map's default can leave the map by itself, as `parameters.max_connections` does for a field. */
  const movedEntries = (
    { additional, default: entries }: SchemaNode,
    from: PathPattern,
    to: PathPattern,
  ): FieldOutcome[] => {
    if (additional === undefined || typeof entries !== "object") return [];
    const outcomes = Object.keys(entries ?? {}).flatMap((key) =>
      follow(additional, [...from, key], [...to, key]).slice(0, 1),
    );
    return outcomes.filter((outcome) =>
      outcome.to.some((place) => formatPattern(place.slice(0, to.length)) !== formatPattern(to)),
    );
  };

  return inside(roots.before, [], []);
}

/** The outermost fields of a schema that nothing leads to. */
export function newFields(
  root: SchemaNode,
  outcomes: readonly FieldOutcome[],
): { path: PathPattern; node: SchemaNode }[] {
  const places = outcomes.flatMap(({ to }) => to);
  const reached = new Set(places.flatMap((place) => place.map((_, end) => formatPattern(place.slice(0, end + 1)))));
  const visit = (node: SchemaNode, path: PathPattern): ReturnType<typeof newFields> => {
    const element = node.items ?? node.additional;
    return [
      ...[...node.properties].flatMap(([key, child]) =>
        reached.has(formatPattern([...path, key]))
          ? visit(child, [...path, key])
          : { path: [...path, key], node: child },
      ),
      ...(element ? visit(element, [...path, node.items ? ANY_ITEM : ANY_KEY]) : []),
    ];
  };
  return visit(root, []);
}
