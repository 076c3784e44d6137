import { fitsInt64 } from "../../go/numbers.js";
import { withIds } from "../../values/item-ids.js";
import { type Shape, shapeOfKey } from "../../values/shape.js";
import { narrowInteger, setOwn, type Value } from "../../values/value.js";
import { unbox } from "../go/copy.js";
import { formatFloatVerb } from "../go/format-scalar.js";
import { Boxed, isNilList, type GoMap, type GoValue } from "../go/value.js";
import type { Budget } from "../limits.js";
import type { Rendered, RenderedMap } from "../types.js";
import { isNothing } from "./absence.js";
import { isNullText } from "./fragment.js";

/**
 * Gives a scalar the type that its shape asks for, if converting back would give the same scalar. For an integer field
 * "80" becomes 80, and "080" stays a string.
 */
export function coerceScalar(value: Value, shape: Shape | undefined): Value {
  const type = shape?.type;
  if (typeof value !== "string") return type === "string" && typeof value !== "object" ? String(value) : value;
  if (type === "boolean" && (value === "true" || value === "false")) return value === "true";
  if (type !== "integer" && type !== "number") return value;
  if (/^(?:0|-?[1-9]\d{0,18})$/.test(value) && fitsInt64(BigInt(value))) return narrowInteger(BigInt(value));
  return type === "number" && spellsFloat(value) ? Number(value) : value;
}

/** Whether this is a float as a string field gets it, such as 0.00001, or as `quote` prints it, such as 1e-05. */
function spellsFloat(text: string): boolean {
  const number = Number(text);
  if (!Number.isFinite(number) || Number.isSafeInteger(number)) return false;
  return text === String(number) || text === formatFloatVerb(number, { verb: "v", flags: "" });
}

/** A template's value as a part of the result. */
export function toRendered(
  value: GoValue,
  shape: Shape | undefined,
  budget: Budget,
  depth: number,
): Rendered | undefined {
  if (typeof value === "string") budget.spend(value.length >> 4);
  if (typeof value !== "object" || value === null || value instanceof Boxed) {
    if (typeof value === "object" && isNullText(value)) return null;
    return isNothing(value) ? undefined : coerceScalar(unbox(value), shape);
  }
  if (isNilList(value)) return null;
  return Array.isArray(value) ? renderList(value, shape?.items, budget, depth) : renderMap(value, shape, budget, depth);
}

function renderList(list: GoValue[], shape: Shape | undefined, budget: Budget, depth: number): Rendered[] {
  budget.descend(depth, list.length);
  const items: Rendered[] = [];
  const places: number[] = [];
  for (let index = 0; index < list.length; index++) {
    const rendered = toRendered(list[index], shape, budget, depth + 1);
    if (rendered === undefined) continue;
    items.push(rendered);
    if (budget.lineage) places.push(index);
  }
  return withIds(items, budget.lineage?.idsOfList(list, places));
}

function renderMap(map: GoMap, shape: Shape | undefined, budget: Budget, depth: number): RenderedMap | undefined {
  const keys = Object.keys(map);
  if (keys.length === 0 && isNothing(map)) return undefined;
  budget.descend(depth, 2 * keys.length);
  const result: RenderedMap = {};
  for (const key of keys) setOwn(result, key, toRendered(map[key], shapeOfKey(shape, key), budget, depth + 1));
  return withIds(result, budget.lineage?.idsOfMap(map));
}
