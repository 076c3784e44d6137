import { matchProjected } from "../../../conversion/edits/match-items.js";
import type { Converter, Loss, Route, Version } from "../../../conversion/types.js";
import type { SchemaNode } from "../../../schema/types.js";
import { unlessRefused } from "../../../errors/errors.js";
import { groupBy } from "../../../host/group-by.js";
import { isWithin } from "../../../values/path-pattern.js";
import { formatPath, type Path, withValueAt } from "../../../values/path.js";
import { shapeOfKey } from "../../../values/shape.js";
import { getOwn, isEqual, isMap, type Value, type Values } from "../../../values/value.js";
import type { ValueProblem } from "../../value-faults.js";

export interface RoundTrip {
  forward: (values: Values) => Values;
  /** What the source comes back as, with nothing preserved. Absent if it does not. */
  back: Values | undefined;
}

interface LostField extends ValueProblem {
  /** The field has no effect on the result, and the package does not declare that. */
  isDropped: boolean;
}

interface Difference {
  path: Path;
  /** The same for every item of a list or map. */
  field: string;
}

/** What a round trip does not give again. Items of one list or map are reported together. */
export function findLosses(
  source: Values,
  { converter, route, forward, back }: RoundTrip & { converter: Converter; route: Route },
): LostField[] {
  const { from, to } = route;
  if (from === to) return [];
  if (back === undefined) {
    return [
      { path: [], isDropped: false, detail: `the result does not convert back to ${from}, so it may lack something` },
    ];
  }
  const lost = lostScalars(source, back, converter.version(from).compiled.root, { path: [], field: "" });
  const byField = [...groupBy(lost, ({ field }) => field).values()];
  return byField.map(([first, ...others]) => {
    const path = first?.path ?? [];
    const subject = formatPath(path) + (others.length > 0 ? ` (and ${others.length} more like it)` : "");
    const declared = declaredLoss(path, source, { converter, route });
    if (declared) return { path, isDropped: false, detail: `${subject} is not kept in ${to}: ${declared.reason}` };
    const without = unlessRefused(() => forward(withValueAt(source, path, undefined)));
    const isDropped = isEqual(without, forward(source));
    const outcome = isDropped ? `is dropped, as ${to} cannot express it` : `does not come back the same from ${to}`;
    return { path, isDropped, detail: `${subject} ${outcome}` };
  });
}

/** Each version on the way declares its losses by its own paths, so the field is followed from one to the next. */
function declaredLoss(
  path: Path,
  source: Values,
  { converter, route }: { converter: Converter; route: Route },
): Loss | undefined {
  let name: string | undefined = route.from;
  while (name !== undefined && name !== route.to) {
    const { losses, target }: Version = converter.version(name);
    const step = { from: route.from, to: name };
    const places = losses.length > 0 ? unlessRefused(() => converter.mapping(step).places(source)(path)) : [];
    const loss = losses.find(({ pattern }) => places?.some((place) => isWithin(place, pattern)));
    if (loss) return loss;
    name = target;
  }
  return undefined;
}

/** The scalars of `value` that `back` lacks. Order, empty maps and the quotes around a number say nothing. */
function* lostScalars(
  value: Value,
  back: Value | undefined,
  node: SchemaNode | undefined,
  at: Difference,
): Generator<Difference> {
  if (Array.isArray(value)) {
    const items = Array.isArray(back) ? back : [];
    const matches = matchProjected(value, items, node);
    for (const [index, item] of value.entries()) {
      const place = { path: [...at.path, index], field: `${at.field}[]` };
      yield* lostScalars(item, items[matches[index] ?? -1], node?.items, place);
    }
  } else if (isMap(value)) {
    for (const [key, item] of Object.entries(value)) {
      const place = { path: [...at.path, key], field: `${at.field}.${node?.properties.has(key) ? key : "*"}` };
      const other = isMap(back) ? getOwn(back, key) : undefined;
      // An entry of a map says something by being there, even when it is empty.
      if (other === undefined && !node?.properties.has(key)) yield place;
      else yield* lostScalars(item, other, shapeOfKey(node, key), place);
    }
  } else if (back === undefined ? value !== null : value !== back && !isSameText(value, back)) {
    yield at;
  }
}

function isSameText(left: Value, right: Value): boolean {
  return typeof left !== "object" && typeof right !== "object" && String(left) === String(right);
}
