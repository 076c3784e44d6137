import type { SchemaNode } from "../schema/types.js";
import { type Path, valueAt } from "../values/path.js";
import { didYouMean } from "../values/suggest.js";
import { shapeOfKey } from "../values/shape.js";
import { isMap, type Value } from "../values/value.js";

export function nodeAtPath(root: SchemaNode, path: Path): SchemaNode | undefined {
  return path.reduce<SchemaNode | undefined>(
    (node, step) => (typeof step === "number" ? node?.items : shapeOfKey(node, step)),
    root,
  );
}

/** The field that a path is an instance of, as a loss names it: `users[].password`, `labels.*`. */
export function fieldOf(root: SchemaNode, path: Path): string {
  let field = "";
  let node: SchemaNode | undefined = root;
  for (const step of path) {
    if (node === undefined) break;
    if (typeof step === "number") field += "[]";
    else field += `${field === "" ? "" : "."}${node.properties.has(step) ? step : "*"}`;
    node = nodeAtPath(node, [step]);
  }
  return field;
}

/** The path that a validation error's `spec.a[0].b` stands for. Keys may hold dots, so the values decide. */
export function pathOfError(root: SchemaNode, field: string, values: Value): Path {
  // The schema of a plain CRD is that of the whole object, so its fields have no "spec" put in front.
  const steps = root.dialect === "crd" && field !== "" ? `.${field}` : field.replace(/^spec/, "");
  const path: (string | number)[] = [];
  for (let rest = steps; rest !== "";) {
    const value = valueAt(values, ...path);
    const keys = isMap(value) ? Object.keys(value) : Array.isArray(value) ? [...value.keys()] : [];
    const [step, written] = keys
      .flatMap((key) => [[key, `.${key}`] as const, [key, `[${key}]`] as const])
      .filter(([, text]) => rest.startsWith(text) && /^($|[.[])/.test(rest.slice(text.length)))
      .sort(([, left], [, right]) => right.length - left.length)[0] ?? [rest.slice(1), rest];
    path.push(step);
    rest = rest.slice(written.length);
  }
  return path;
}

/** A suggestion for the last key of a path that the schema lacks. */
export function suggestKey(root: SchemaNode, path: Path): string {
  return didYouMean(String(path.at(-1)), nodeAtPath(root, path.slice(0, -1))?.properties.keys() ?? []);
}
