import type { Converter, Route } from "../../../conversion/types.js";
import type { SchemaNode } from "../../../schema/types.js";
import { unlessRefused } from "../../../errors/errors.js";
import { formatPattern, type PathPattern } from "../../../values/path-pattern.js";
import { type Path, valueAt } from "../../../values/path.js";
import { isMap, type Values } from "../../../values/value.js";
import type { Moves } from "../../files/yaml-rewriter.js";

/**
 * One new place for each place in some values. A value that is copied counts as being at its first copy, and a map
 * whose fields go separate ways as being where they meet.
 */
export function movesOf(converter: Converter, route: Route, values: Values): Moves {
  if (route.from === route.to) return (path) => path;
  let placesOf: ((path: Path) => Path[]) | undefined;
  const follow = (path: Path): Path[] => {
    placesOf ??= converter.mapping(route).places(values);
    return placesOf(path);
  };
  const known = new Map<string, Path | undefined>();
  return (path) => {
    const key = formatPattern(path);
    if (!known.has(key)) {
      const places = unlessRefused(() => follow(path)) ?? [];
      const shared = isMap(valueAt(values, ...path)) ? commonStart(places) : [];
      known.set(key, shared.length > 0 ? shared : places[0]);
    }
    return known.get(key);
  };
}

function commonStart([first = [], ...others]: readonly Path[]): Path {
  const end = first.findIndex((step, index) => others.some((other) => other[index] !== step));
  return end < 0 ? first : first.slice(0, end);
}

export interface FieldMove {
  from: PathPattern;
  to: PathPattern;
}

/** Where a field of the schema goes. For an object that is taken apart, where each of its fields does. */
export function fieldMoves(
  converter: Converter,
  route: Route,
  { pattern, node }: { pattern: PathPattern; node: SchemaNode },
): FieldMove[] {
  const own = converter.mapping(route).fields(pattern);
  const isOwn = (place: PathPattern): boolean => own.some((to) => formatPattern(to) === formatPattern(place));
  // In an open parent, an object seems to stay even if rules move each of its fields out.
  const stays = isOwn(pattern);
  const inner: FieldMove[] = [];
  for (const [key, child] of own.length > 0 ? node.properties : []) {
    inner.push(...fieldMoves(converter, route, { pattern: [...pattern, key], node: child }));
    // The mapping answers for an object that is gone with the places of its fields.
    if (!stays && inner[0] && !isOwn(inner[0].to)) break;
  }
  const isTakenApart = inner.some(({ from, to }) => (stays ? formatPattern(from) !== formatPattern(to) : isOwn(to)));
  return isTakenApart ? inner : own.map((to) => ({ from: pattern, to }));
}
