import { badRequest } from "../../kube/errors.js";
import { canonicalJson } from "../../values/json.js";
import { listAt, valueAt } from "../../values/path.js";
import { filterKeys, getOwn, isMap, setOwn, type Value, type Values } from "../../values/value.js";

// https://github.com/kubernetes/community/blob/master/contributors/devel/sig-api-machinery/strategic-merge-patch.md

const DELETE_FROM_LIST = "$deleteFromPrimitiveList/";
const SET_ORDER = "$setElementOrder/";

/**
 * The lists that are merged, each with the field that identifies an item, if its items are not scalars. Kubernetes
 * takes this from the tags of Go types. A spec has none, so its lists are replaced, as they are on Cozystack's server.
 */
const MERGED_LISTS = new Map([
  ["/metadata/finalizers", undefined],
  ["/metadata/ownerReferences", "uid"],
]);

/** The target is left alone. */
export function applyStrategicMergePatch(target: Values, patch: Values): Values {
  return mergeMap(target, patch, "");
}

function mergeMap(target: Values, patch: Values, path: string): Values {
  const directive = directiveOf(patch);
  if (directive === "delete") return {};
  const retained = Array.isArray(patch.$retainKeys) ? new Set(patch.$retainKeys) : undefined;
  const merged = directive === "replace" ? {} : filterKeys(target, (key) => retained?.has(key) ?? true);
  for (const [key, change] of Object.entries(patch)) {
    if (isDirective(key)) continue;
    if (change === null) delete merged[key];
    else setOwn(merged, key, mergeValue(getOwn(merged, key), change, `${path}/${key}`));
  }
  for (const key of Object.keys(patch).filter(isDirective)) {
    const field = key.slice(key.indexOf("/") + 1);
    const list = getOwn(merged, field);
    if (!Array.isArray(list)) continue;
    const items = listAt(patch, key);
    const identify = identifier(`${path}/${field}`);
    const edit = key.startsWith(DELETE_FROM_LIST) ? without : inOrderOf;
    setOwn(merged, field, edit(list, items, identify));
  }
  return merged;
}

function mergeValue(target: Value | undefined, change: Value, path: string): Value {
  if (isMap(change)) return mergeMap(isMap(target) ? target : {}, change, path);
  if (!Array.isArray(change)) return change;
  const items = change.filter((item) => directiveOf(item) === undefined);
  const deleted = change.filter((item) => directiveOf(item) === "delete");
  if (!MERGED_LISTS.has(path) && deleted.length > 0) {
    throw badRequest(`a strategic merge patch replaces the list at ${path}, and cannot delete one item of it`);
  }
  if (!MERGED_LISTS.has(path) || change.some((item) => directiveOf(item) === "replace")) return items;

  const identify = identifier(path);
  const kept = without(listAt(target), deleted, identify);
  const merged = new Map(kept.map((item) => [identify(item), item]));
  for (const item of items) merged.set(identify(item), mergeValue(merged.get(identify(item)), item, `${path}/*`));
  return [...merged.values()];
}

type Identify = (item: Value) => string;

function identifier(path: string): Identify {
  const key = MERGED_LISTS.get(path);
  return (item) => canonicalJson(key === undefined ? item : (valueAt(item, key) ?? null));
}

function without(list: Value[], unwanted: Value[], identify: Identify): Value[] {
  const identities = new Set(unwanted.map(identify));
  return list.filter((item) => !identities.has(identify(item)));
}

/** Items that the order does not name come last. */
function inOrderOf(list: Value[], order: Value[], identify: Identify): Value[] {
  const places = new Map(order.map((item, index) => [identify(item), index]));
  const placeOf = (item: Value): number => places.get(identify(item)) ?? order.length;
  return list.toSorted((left, right) => placeOf(left) - placeOf(right));
}

function isDirective(key: string): boolean {
  return key === "$patch" || key === "$retainKeys" || key.startsWith(DELETE_FROM_LIST) || key.startsWith(SET_ORDER);
}

function directiveOf(value: Value): "replace" | "delete" | undefined {
  const directive = valueAt(value, "$patch");
  if (directive === undefined || directive === "replace" || directive === "delete") return directive;
  throw badRequest('the $patch of a strategic merge patch must be "replace" or "delete"');
}
