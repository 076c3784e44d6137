import { listFrom, withIdsOf } from "../../values/item-ids.js";
import { formatPath, type Path, valueAt } from "../../values/path.js";
import { ANY_ITEM, ANY_KEY, isWithin, type PathPattern } from "../../values/path-pattern.js";
import { copyMap, getOwn, isEqual, isMap, setOwn, type Value, type Values } from "../../values/value.js";
import { InexactValue, inside } from "./rule.js";

type OptionalValue = Value | undefined;

/**
 * One direction of one rule. `{move: "users.*.roles.admin", to: "users.*.admins"}` has the scope `users.*`, the source
 * `roles.admin` and the target `admins`.
 */
export interface Transfer {
  /** The index of its rule. */
  rule: number;
  /**
   * For a rule's own transfer, it ends in a wildcard or is empty. The other paths start from each place that it names.
   */
  scope: PathPattern;
  sources: TransferSource[];
  targets: TransferTarget[];
  /** The targets' values for those of the sources, of which at least one is set, if there are any sources. */
  convert: (values: OptionalValue[]) => OptionalValue[];
  /** Where a place inside the source's value is inside the target's, if not at the same path. */
  followInside?: ((path: PathPattern, value: OptionalValue) => PathPattern | undefined) | undefined;
}

export interface TransferSource {
  path: Path;
  /** It is `replaced` if it is a target too, and only `read` if it is an object's name. */
  handling: "taken" | "replaced" | "read";
  /**
   * How many steps of the path remain when taking the value leaves nothing in them.
   * Taking `a.b.c` out of `{a: {b: {c: 1}}}` leaves `{}` with 0, and `{a: {}}` with 1.
   */
  keptSteps: number;
}

export interface TransferTarget {
  path: Path;
  /**
   * What becomes of a value that is there already. A field of the same name but another meaning is `cleared`, also
   * when nothing takes its place. An entry that a user put in a map is `replaced` on the way back, where it stays in
   * storage, and `refused` on the way forward, where it would be lost. It is `kept` if the transfer only fills a gap.
   */
  ifOccupied: "cleared" | "replaced" | "refused" | "kept";
}

/**
 * Applies a transfer to values. What it does not touch is shared with them. With `isOwnCopy`, nobody else holds their top
 * level, so that is changed in place: five rules then make one copy of it, and not five.
 */
export function applyTransfer(transfer: Transfer, values: Values, isOwnCopy = false): Values {
  const result = applyBelow(transfer, values, 0, isOwnCopy && !movesTopLevel(transfer));
  return isMap(result) ? result : {};
}

/** Whether a transfer takes the values as a whole, or puts something in their place. */
export function movesTopLevel({ scope, sources, targets }: Transfer): boolean {
  const isEmpty = ({ path }: { path: Path }): boolean => path.length === 0;
  return scope.length === 0 && (sources.some(isEmpty) || targets.some(isEmpty));
}

function applyBelow(transfer: Transfer, value: Value, depth: number, isOwnCopy = false): OptionalValue {
  const step = transfer.scope[depth];
  if (step === undefined) return applyInScope(transfer, value, isOwnCopy);
  if (step === ANY_ITEM) return Array.isArray(value) ? applyToItems(transfer, value, depth) : value;
  if (step === ANY_KEY) return isMap(value) ? applyToEntries(transfer, value, depth) : value;
  const child = childAt(value, step);
  const changed = child === undefined ? child : applyToChild(transfer, child, step, depth);
  if (changed === child || changed === undefined) return value;
  return put(value, isOwnCopy ? undefined : value, [step], changed);
}

function applyToChild(transfer: Transfer, child: Value, place: string | number, depth: number): OptionalValue {
  try {
    return applyBelow(transfer, child, depth + 1);
  } catch (error) {
    throw inside([place], error);
  }
}

function applyToItems(transfer: Transfer, list: Value[], depth: number): Value[] {
  const items = list.map((item, index) => applyToChild(transfer, item, index, depth));
  if (items.every((item) => item !== undefined)) return withIdsOf(list, items);
  return listFrom(
    list,
    items.flatMap((value, from) => (value === undefined ? [] : [{ value, from }])),
  );
}

function applyToEntries(transfer: Transfer, map: Values, depth: number): Values {
  const result: Values = {};
  for (const key in map) {
    const entry = applyToChild(transfer, map[key] ?? null, key, depth);
    if (entry !== undefined) setOwn(result, key, entry);
  }
  return withIdsOf(map, result);
}

/** This runs for every item of every object, so it spreads no arguments and makes few copies. */
function applyInScope({ sources, targets, convert }: Transfer, scope: Value, isOwnCopy: boolean): OptionalValue {
  if (scope === null) return scope;
  const found = sources.map(({ path }) => valueAlong(scope, path));
  const first = found.findIndex((value) => value !== undefined);
  let results: OptionalValue[] = [];
  try {
    if (first >= 0 || sources.length === 0) results = convert(found);
  } catch (error) {
    throw inside(sources[first]?.path ?? [], error);
  }

  let result: OptionalValue = scope;
  let index = 0;
  for (const { path, handling, keptSteps } of sources) {
    if (found[index++] !== undefined && handling === "taken") result = take(result, path, keptSteps);
  }
  let shared: OptionalValue = isOwnCopy ? undefined : scope;
  index = 0;
  for (const { path, ifOccupied } of targets) {
    const value = results[index++];
    const present = valueAlong(result, path);
    if (value === undefined) {
      if (present !== undefined && ifOccupied === "cleared") result = take(result, path, path.length - 1);
    } else if (ifOccupied !== "kept" || (present === undefined && isMap(result))) {
      if (ifOccupied === "refused") assertRoom(result, path, value);
      result = put(result, shared, path, value);
      if (path.length === 0) shared = value;
    }
  }
  return result;
}

/**
 * Refuses to put a value where it would replace another. In free-form values that may be a parent of the wrong kind, as
 * `image: nginx` is for a value that moves to `image.tag`.
 */
function assertRoom(scope: OptionalValue, path: Path, value: Value): void {
  let present = scope;
  for (let depth = 0; present !== undefined && present !== null; depth++) {
    const step = path[depth];
    if (step === undefined && isEqual(present, value)) return;
    if (step === undefined) throw new InexactValue("is set, and the rule would overwrite it", ...path);
    if (!(typeof step === "number" ? Array.isArray(present) : isMap(present))) {
      const wanted = typeof step === "number" ? "a list" : "a map";
      const problem = `must be ${wanted} or be left out, since the rule puts ${formatPath(path.slice(depth))} in it`;
      throw new InexactValue(problem, ...path.slice(0, depth));
    }
    present = childAt(present, step);
  }
}

function childAt(value: OptionalValue, step: string | number): OptionalValue {
  if (typeof step === "number") return Array.isArray(value) ? value[step] : undefined;
  return isMap(value) ? getOwn(value, step) : undefined;
}

/** As `valueAt`, without the cost of spreading a path. */
export function valueAlong(root: OptionalValue, path: Path): OptionalValue {
  let value = root;
  for (const step of path) value = childAt(value, step);
  return value;
}

/** Removes a value, and the parents that this leaves empty beyond the first `keptSteps` steps. */
function take(value: OptionalValue, path: Path, keptSteps: number, depth = 0): OptionalValue {
  const step = path[depth];
  if (step === undefined) return undefined;
  const child = depth + 1 < path.length ? take(childAt(value, step), path, keptSteps, depth + 1) : undefined;
  if (child !== undefined) return withChild(value, step, child);
  const mayGo = depth > keptSteps;
  if (Array.isArray(value)) {
    // Taking an item from the middle would change which one the next rule's index names.
    if (step !== value.length - 1) return value;
    return mayGo && value.length === 1 ? undefined : withIdsOf(value, value.slice(0, -1));
  }
  if (!isMap(value)) return value;
  const rest: Values = {};
  let isEmpty = true;
  for (const key in value) {
    if (key === step) continue;
    setOwn(rest, key, value[key] ?? null);
    isEmpty = false;
  }
  return mayGo && isEmpty ? undefined : withIdsOf(value, rest);
}

function withChild(parent: OptionalValue, step: string | number, child: Value): Value {
  return put(parent, parent, [step], child);
}

/**
 * Sets a value, and creates the parents that are missing. A map is copied first, unless it is the top one and `take` or
 * an earlier `put` has already made it in place of the `original`.
 */
function put(parent: OptionalValue, original: OptionalValue, path: Path, value: Value, depth = 0): Value {
  const step = path[depth];
  if (step === undefined) return value;
  const child = depth + 1 < path.length ? childAt(parent, step) : undefined;
  const placed = put(child, child, path, value, depth + 1);
  if (typeof step === "string") {
    const map = !isMap(parent) ? {} : parent === original ? withIdsOf(parent, copyMap(parent)) : parent;
    setOwn(map, step, placed);
    return map;
  }
  const list = Array.isArray(parent) ? withIdsOf(parent, [...parent]) : [];
  if (step > list.length) throw new InexactValue(`has no value for ${formatPath([...path.slice(0, depth), step - 1])}`);
  list[step] = placed;
  return list;
}

/** Where a place is after a transfer. With the values that it is applied to, a key can become an exact index. */
export function followTransfer(transfer: Transfer, place: PathPattern, values?: Values): PathPattern[] {
  const { scope, sources, targets, followInside } = transfer;
  if (!isWithin(place, scope)) return [place];
  const outer = place.slice(0, scope.length);
  const rest = place.slice(scope.length);
  const source = sources.find(({ path }) => isWithin(rest, path));
  if (source === undefined) {
    return targets.some(({ path, ifOccupied }) => ifOccupied === "cleared" && isWithin(rest, path)) ? [] : [place];
  }

  let inner: PathPattern | undefined = rest.slice(source.path.length);
  if (followInside && inner.length > 0) {
    const steps = [...outer, ...source.path].filter((step) => typeof step !== "symbol");
    inner = followInside(inner, values && valueAt(values, ...steps));
  }
  const moved = inner === undefined ? [] : targets.map(({ path }) => [...outer, ...path, ...inner]);
  return source.handling === "read" ? [place, ...moved] : moved;
}

/** Where a field of a schema is after some transfers. */
export function followTransfers(transfers: readonly Transfer[], field: PathPattern): PathPattern[] {
  return transfers.reduce((fields, transfer) => fields.flatMap((each) => followTransfer(transfer, each)), [field]);
}

/** The lists in which transfers write an item by its index, named as they are once all the transfers have run. */
export function indexedListsOf(transfers: readonly Transfer[]): PathPattern[] {
  return transfers.flatMap(({ scope, targets }, index) => {
    const lists = targets.flatMap(({ path }) => {
      const whole = [...scope, ...path];
      return whole.flatMap((step, length) => (typeof step === "number" ? [whole.slice(0, length)] : []));
    });
    return lists.flatMap((list) => followTransfers(transfers.slice(index + 1), list));
  });
}
