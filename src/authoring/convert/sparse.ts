import { invert, matchProjected } from "../../conversion/edits/match-items.js";
import type { Converter } from "../../conversion/types.js";
import { compileNormalizer } from "../../schema/normalize.js";
import type { SchemaNode } from "../../schema/types.js";
import { listAt, mapAt, stringAt, valueAt, type Path } from "../../values/path.js";
import { shapeOfKey } from "../../values/shape.js";
import { getOwn, isEqual, isMap, setOwn, type Value, type Values } from "../../values/value.js";
import { nodeAtPath } from "../fields.js";
import { changedAt, tryProject, type Route } from "./losses.js";

interface Origin {
  /** What the file has in the same place. */
  written: Value | undefined;
  /** What the same place holds in conversions where a default that the file states was changed. */
  probes: (Value | undefined)[];
}

const filledDefaults = new WeakMap<SchemaNode, Value>();

/**
 * Takes out of `result` the defaults that the file did not state, and puts the keys in the file's order. A default that
 * the file does state stays, also under a new name: it pins the value.
 */
export function sparsify(converter: Converter, written: Values, result: Values, route: Route): Values {
  const source = converter.version(route.from).compiled;
  const defaults = source.normalize({});
  const probes = [...statedDefaults(written, defaults, [])]
    .filter((path) => valueAt(result, ...path) === undefined)
    .flatMap((path) => {
      const other = otherValue(valueAt(written, ...path), nodeAtPath(source.root, path));
      return tryProject(converter, changedAt(written, path, other), route) ?? [];
    });
  return sparseMap(result, converter.version(route.to).compiled.root, { written, probes });
}

function* statedDefaults(written: Value, defaults: Value | undefined, path: Path): Generator<Path> {
  if (isMap(written) && isMap(defaults)) {
    for (const [key, item] of Object.entries(written))
      yield* statedDefaults(item, getOwn(defaults, key), [...path, key]);
  } else if (written === defaults) {
    yield path;
  }
}

function otherValue(value: Value | undefined, node: SchemaNode | undefined): Value {
  const member = listAt(node?.source, "enum").find((candidate) => candidate !== value);
  if (member !== undefined) return member;
  if (typeof value === "string") return `1${value}`;
  return typeof value === "number" ? value + 1 : !value;
}

function sparse(value: Value, node: SchemaNode | undefined, origin: Origin): Value {
  if (isMap(value)) return sparseMap(value, node, origin);
  if (!Array.isArray(value)) return value;
  const { written } = origin;
  const matches = Array.isArray(written) ? invert(matchProjected(written, value, node), value.length) : [];
  return value.map((item, index) => {
    const name = stringAt(item, "name") ?? "";
    const old = isMap(written) ? { name, ...mapAt(written, name) } : valueAt(written, matches[index] ?? -1);
    return sparse(item, node?.items, { written: old, probes: [] });
  });
}

function sparseMap(map: Values, node: SchemaNode | undefined, origin: Origin): Values {
  const writtenMap = asMap(origin.written);
  const result: Values = {};
  for (const key of new Set([...Object.keys(writtenMap), ...Object.keys(map)])) {
    const [value, written, property] = [getOwn(map, key), getOwn(writtenMap, key), node?.properties.get(key)];
    const isDefault = isEqual(value, property && filledDefault(property));
    if (written === null && isDefault && property?.nullable === false) setOwn(result, key, null);
    else if (value !== undefined) {
      const probes = origin.probes.map((probe) => valueAt(probe, key));
      const kept = sparse(value, shapeOfKey(node, key), { written, probes });
      // A map that held only what has moved elsewhere is not left behind empty.
      const isStated = written !== undefined && (isEqual(written, {}) || !isEqual(kept, {}));
      if (!isDefault || isStated || probes.some((probe) => !isEqual(probe, value))) setOwn(result, key, kept);
    }
  }
  return result;
}

/** The entries of a map, or of the list of named items that it was. */
function asMap(written: Value | undefined): Values {
  if (!Array.isArray(written)) return isMap(written) ? written : {};
  return Object.fromEntries(written.map((item) => [stringAt(item, "name") ?? "", item]));
}

function filledDefault(node: SchemaNode): Value | undefined {
  if (node.default !== undefined && !filledDefaults.has(node))
    filledDefaults.set(node, compileNormalizer(node)(node.default));
  return filledDefaults.get(node);
}
