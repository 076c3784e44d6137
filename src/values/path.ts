import { getOwn, isMap, type Value, type Values } from "./value.js";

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

/** The string entries of the map at a path, such as an object's labels. The result is a new map. */
export function stringMapAt(root: Value | undefined, ...path: Path): Record<string, string> {
  const entries = Object.entries(mapAt(root, ...path) ?? {});
  return Object.fromEntries(entries.filter((entry): entry is [string, string] => typeof entry[1] === "string"));
}
