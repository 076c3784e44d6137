import { type Path, valueAt } from "../values/path.js";
import { isMap, type Value } from "../values/value.js";
import type { SchemaNode } from "./types.js";

/** The path that a validation error's `spec.a[0].b` stands for. Keys may hold dots, so the values decide. */
export function pathOfError(root: SchemaNode, field: string, values: Value): Path {
  // The schema of a plain CRD is that of the whole object, so its fields have no "spec" put in front.
  const steps = root.dialect === "crd" && field !== "" ? `.${field}` : field.replace(/^spec/, "");
  const path: (string | number)[] = [];
  for (let rest = steps; rest !== "";) {
    const value = valueAt(values, ...path);
    const index = Array.isArray(value) ? /^[.[](\d+)/.exec(rest)?.[1] : undefined;
    const indexes = index === undefined ? [] : [Number(index)];
    const [step, written] = firstStep(rest, isMap(value) ? Object.keys(value) : indexes);
    path.push(step);
    rest = rest.slice(written.length);
  }
  return path;
}

/**
 * The longest of some keys that a field starts with, and how it is written there. Of `log` and `log.level`, the field
 * `.log.level` starts with the second. If it starts with none, all of it is taken for one key.
 */
function firstStep(
  field: string,
  keys: readonly (string | number)[],
): readonly [step: string | number, written: string] {
  const spellings = keys.flatMap((key) => [[key, `.${key}`] as const, [key, `[${key}]`] as const]);
  const fitting = spellings.filter(([, text]) => field.startsWith(text) && /^($|[.[])/.test(field.slice(text.length)));
  const [longest] = fitting.sort(([, left], [, right]) => right.length - left.length);
  return longest ?? [field.slice(1), field];
}
