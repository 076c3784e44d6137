import { withIdsOf } from "./item-ids.js";
import { copyMap, getOwn, isMap, setOwn, type Value, type Values } from "./value.js";

/** The way to a value: keys of maps and indexes of lists. */
export type Path = readonly (string | number)[];

/** Writes a path as Kubernetes does: `spec.users[0].name`. */
export function formatPath(path: Path): string {
  return path.map((step, i) => (typeof step === "number" ? `[${step}]` : i === 0 ? step : `.${step}`)).join("");
}

export function valueAt(root: Value | undefined, ...path: Path): Value | undefined {
  let value = root;
  for (const step of path) {
    if (typeof step === "number") value = Array.isArray(value) ? value[step] : undefined;
    else value = isMap(value) ? getOwn(value, step) : undefined;
  }
  return value;
}

/** The string at a path, if one is there. With its siblings below, it reads Kubernetes objects without casts. */
export function stringAt(root: Value | undefined, ...path: Path): string | undefined {
  const value = valueAt(root, ...path);
  return typeof value === "string" ? value : undefined;
}

export function mapAt(root: Value | undefined, ...path: Path): Values | undefined {
  const value = valueAt(root, ...path);
  return isMap(value) ? value : undefined;
}

/** The list at a path, or an empty one. */
export function listAt(root: Value | undefined, ...path: Path): Value[] {
  const value = valueAt(root, ...path);
  return Array.isArray(value) ? value : [];
}

/** The strings in the list at a path. */
export function stringsAt(root: Value | undefined, ...path: Path): string[] {
  return listAt(root, ...path).filter((item) => typeof item === "string");
}

/** The string entries of the map at a path, such as an object's labels. The result is a new map. */
export function stringMapAt(root: Value | undefined, ...path: Path): Record<string, string> {
  const map = mapAt(root, ...path);
  const strings: Record<string, string> = {};
  for (const key in map) {
    const value = map[key];
    if (typeof value === "string") setOwn(strings, key, value);
  }
  return strings;
}

/** A value and all that is in it, parents first, each with its path. */
export function* pathsIn(value: Value | undefined, path: Path = []): Generator<[Path, Value]> {
  if (value === undefined) return;
  yield [path, value];
  const children = Array.isArray(value) ? value.entries() : isMap(value) ? Object.entries(value) : [];
  for (const [step, child] of children) yield* pathsIn(child, [...path, step]);
}

/** A copy with another value at a path, or with none there. Missing parents are created, and the rest is shared. */
export function withValueAt(root: Values, path: Path, value: Value | undefined): Values {
  const change = (parent: Value | undefined, [step, ...rest]: Path): Value | undefined => {
    if (step === undefined) return value;
    const child = change(valueAt(parent, step), rest);
    if (child === valueAt(parent, step)) return parent;
    if (typeof step === "number") {
      const list = Array.isArray(parent) ? parent : [];
      return child === undefined ? list.toSpliced(step, 1) : list.toSpliced(step, 1, child);
    }
    const map = isMap(parent) ? withIdsOf(parent, copyMap(parent)) : {};
    if (child === undefined) delete map[step];
    else setOwn(map, step, child);
    return map;
  };
  return mapAt(change(root, path)) ?? {};
}
