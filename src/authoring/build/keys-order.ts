import { isReservedKey } from "../../conversion/fields.js";
import { shownVersion } from "../../definitions/definition.js";
import type { OpenPackage } from "../../definitions/package.js";
import type { SchemaNode } from "../../schema/types.js";
import { listAt, mapAt } from "../../values/path.js";
import { isEqual, type Value, type Values } from "../../values/value.js";
import { keysInOrder } from "../../view/place.js";
import type { View } from "../../view/types.js";
import type { ViewFile } from "../views/view-file.js";

type Keys = string[];

/** What Cozystack's own lists have in front of the spec's fields. */
const HEADER_ENTRIES = [["apiVersion"], ["appVersion"], ["kind"], ["metadata"], ["metadata", "name"]];

/**
 * A definition whose `dashboard.keysOrder` fits the version that the dashboard shows. That version's view decides the
 * order. With no view, a list that is there keeps its order, and none is added.
 */
export function withKeysOrder(definition: Values, { converter }: OpenPackage, views: readonly ViewFile[]): Values {
  const dashboard = mapAt(definition, "spec", "dashboard");
  const shown = converter.version(shownVersion(converter));
  const view = views.find(({ version }) => version === shown)?.view;
  if (dashboard === undefined || (dashboard.keysOrder === undefined && view === undefined)) return definition;
  const { root } = shown.compiled;
  const fitted = fittedTo(root, listAt(dashboard.keysOrder ?? HEADER_ENTRIES));
  const keysOrder = view ? inOrderOf(view, root, fitted) : fitted;
  return { ...definition, spec: { ...mapAt(definition, "spec"), dashboard: { ...dashboard, keysOrder } } };
}

/** The entries in the order of a view, with one more for each field that the view places. */
function inOrderOf(view: View, root: SchemaNode, entries: readonly Value[]): Value[] {
  const unplaced = new Set(entries.filter(isInSpec));
  function* walk(node: SchemaNode, parent: Keys): Generator<Value> {
    const isRoot = node === root;
    const named = isRoot ? view.groups.flatMap(({ fields }) => fields) : (view.fields.get(node)?.order ?? []);
    for (const key of keysInOrder(view, node, { isRoot })) {
      const keys = [...parent, key];
      const listed = [...unplaced].filter((entry) => isEqual(entry, keys));
      for (const entry of listed) unplaced.delete(entry);
      if (listed.length > 0 || named.includes(key)) yield keys;
      const child = node.properties.get(key);
      if (child) yield* walk(child, keys);
    }
    // The keys of a map or of a free-form object, of which a view says nothing.
    for (const entry of unplaced) {
      if (isEqual(entry.slice(0, parent.length), parent) && unplaced.delete(entry)) yield entry;
    }
  }
  return [...entries.filter((entry) => !isInSpec(entry)), ...walk(root, ["spec"])];
}

/** Entries of fields that are gone go, and a new field comes after the one that it follows in the schema. */
function fittedTo(root: SchemaNode, entries: readonly Value[]): Value[] {
  const keysOrder = entries.filter((entry) => !isInSpec(entry) || exists(root, entry.slice(1)));
  const written = [...keysOrder];
  const isListedAlone = (parent: Keys): boolean => {
    const branch = written.filter((entry) => isInSpec(entry) && isEqual(entry.slice(0, parent.length), parent));
    return branch.length === 1 && isEqual(branch[0], parent);
  };
  let place = keysOrder.findIndex(isInSpec);
  if (place < 0) place = keysOrder.length;
  for (const keys of specPaths(root, ["spec"])) {
    const found = keysOrder.findIndex((entry) => isEqual(entry, keys));
    // An object whose fields are not listed is one that values.yaml leaves empty.
    if (found < 0 && isListedAlone(keys.slice(0, -1))) continue;
    if (found < 0) keysOrder.splice(endOfBranch(keysOrder, place, keys), 0, keys);
    place = keysOrder.findIndex((entry) => isEqual(entry, keys)) + 1;
  }
  return keysOrder;
}

/** The fields that have a default, parents first. They are the keys of values.yaml, which Cozystack lists. */
function specPaths(node: SchemaNode, parent: Keys): Keys[] {
  return [...node.properties].flatMap(([key, child]) => {
    if (child.default === undefined || (parent.length === 1 && isReservedKey(key))) return [];
    return [[...parent, key], ...specPaths(child, [...parent, key])];
  });
}

/** The first place from `start` on that is not among the fields inside a sibling of `keys`. */
function endOfBranch(entries: readonly Value[], start: number, keys: Keys): number {
  const end = entries.findIndex((entry, index) => index >= start && !(isInSpec(entry) && entry.length > keys.length));
  return end < 0 ? entries.length : end;
}

function isInSpec(entry: Value): entry is Value[] {
  return Array.isArray(entry) && entry[0] === "spec";
}

function exists(node: SchemaNode, [key, ...rest]: readonly Value[]): boolean {
  if (key === undefined) return true;
  const child = (typeof key === "string" && node.properties.get(key)) || node.additional;
  return child ? exists(child, rest) : node.keepsUnknown;
}
