import { matchProjected } from "../../conversion/edits/match-items.js";
import { isCoveredBy } from "../../conversion/losses.js";
import type { Converter } from "../../conversion/types.js";
import type { SchemaNode } from "../../schema/types.js";
import { unlessRefused } from "../../values/errors.js";
import { formatPath, valueAt, type Path } from "../../values/path.js";
import { shapeOfKey } from "../../values/shape.js";
import { clone, getOwn, isEqual, isMap, type Value, type Values } from "../../values/value.js";
import type { Fault } from "../value-faults.js";

export interface Route {
  from: string;
  to: string;
}

interface LostField extends Fault {
  /** The field has no effect on the result, and the package does not declare that. */
  isDropped: boolean;
}

interface Difference {
  path: Path;
  /** The same for every item of a list or map. */
  field: string;
}

/** What converting `result` back does not give again. Items of one list or map are reported together. */
export function findLosses(converter: Converter, source: Values, result: Values, route: Route): LostField[] {
  if (route.from === route.to) return [];
  const back = tryProject(converter, result, { from: route.to, to: route.from });
  if (back === undefined) {
    return [
      {
        path: [],
        isDropped: false,
        detail: `the result does not convert back to ${route.from}, so it may lack something`,
      },
    ];
  }
  const { compiled, conversion } = converter.version(route.from);
  const groups = new Map<string, { path: Path; count: number }>();
  for (const { path, field } of differences(source, back, compiled.root, { path: [], field: "" })) {
    const group = groups.get(field) ?? { path, count: 0 };
    groups.set(field, { ...group, count: group.count + 1 });
  }
  return [...groups.values()].map(({ path, count }) => {
    const subject = formatPath(path) + (count > 1 ? ` (and ${count - 1} more like it)` : "");
    const declared = conversion.losses.find((loss) => isCoveredBy(loss, path));
    if (declared)
      return { path, isDropped: false, detail: `${subject} is not kept in ${route.to}: ${declared.reason}` };
    const isDropped = isEqual(tryProject(converter, changedAt(source, path, undefined), route), result);
    const outcome = isDropped
      ? `is dropped, as ${route.to} cannot express it`
      : `does not come back the same from ${route.to}`;
    return { path, isDropped, detail: `${subject} ${outcome}` };
  });
}

/** Converts values that we made up, which a template is free to refuse. */
export function tryProject(converter: Converter, values: Values, route: Route): Values | undefined {
  return unlessRefused(() => converter.project(values, route));
}

/** A copy with another value at a path, or with none. */
export function changedAt(values: Values, path: Path, value: Value | undefined): Values {
  const copy = clone(values);
  const [parent, step = ""] = [valueAt(copy, ...path.slice(0, -1)), path.at(-1)];
  if (Array.isArray(parent)) parent.splice(Number(step), 1, ...(value === undefined ? [] : [value]));
  else if (isMap(parent) && value !== undefined) parent[step] = value;
  else if (isMap(parent)) delete parent[step];
  return copy;
}

/** The scalars of `value` that `back` lacks. Order, empty maps and the quotes around a number say nothing. */
function* differences(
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
      yield* differences(item, items[matches[index] ?? -1], node?.items, place);
    }
  } else if (isMap(value)) {
    for (const [key, item] of Object.entries(value)) {
      const place = { path: [...at.path, key], field: `${at.field}.${node?.properties.has(key) ? key : "*"}` };
      const other = isMap(back) ? getOwn(back, key) : undefined;
      // An entry of a map says something by being there, even when it is empty.
      if (other === undefined && !node?.properties.has(key)) yield place;
      else yield* differences(item, other, shapeOfKey(node, key), place);
    }
  } else if (back === undefined ? value !== null : value !== back && !isSameText(value, back)) {
    yield at;
  }
}

function isSameText(left: Value, right: Value): boolean {
  return typeof left !== "object" && typeof right !== "object" && String(left) === String(right);
}
