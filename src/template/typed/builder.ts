import type { Shape } from "../../values/shape.js";
import { setOwn } from "../../values/value.js";
import { resolveScalar } from "../../values/yaml/index.js";
import { Failure } from "../failure.js";
import { toUnicode } from "../go/bytes.js";
import { describe, isGoMap, isNil } from "../go/value.js";
import type { Budget } from "../limits.js";
import type { Rendered, RenderedMap } from "../types.js";
import { duplicateKey } from "./claims.js";
import { coerceScalar, shapeOfKey, toRendered } from "./coerce.js";
import { fillText, trimPlain, type Piece } from "./fill-text.js";
import { NOTHING, type Slot } from "./fragment.js";
import { EMPTY_LITERAL } from "./outline.js";
import type { EntryPlan, Plan, ScalarPlan } from "./plan.js";

/** Puts the slots of one output into its plan. */
export class Builder {
  private readonly slots: Slot[];
  private readonly budget: Budget;

  constructor(slots: Slot[], budget: Budget) {
    this.slots = slots;
    this.budget = budget;
  }

  build(plan: Plan, shape: Shape | undefined, depth: number): Rendered | undefined {
    switch (plan.kind) {
      case "constant":
        return shape?.type === "string" && plan.spelling !== undefined
          ? plan.spelling
          : coerceScalar(plan.value, shape);
      case "slot":
        return toRendered(this.slot(plan.index).value, shape, this.budget, depth);
      case "void":
        return this.void(plan.indexes, shape, depth);
      case "text":
        return this.text(plan, shape, depth);
      case "map":
        return this.map(plan.entries, shape, depth);
      case "list":
        return this.list(plan, shape, depth);
    }
  }

  private slot(index: number): Slot {
    return this.slots[index] ?? NOTHING;
  }

  private void(indexes: number[], shape: Shape | undefined, depth: number): Rendered | undefined {
    const slots = indexes
      .filter((index) => index >= 0 || Array.isArray(this.slot(~index).value) || this.slot(~index).isNothing)
      .map((index) => this.slot(index < 0 ? ~index : index));
    const slot = slots.find(({ value }) => !isNil(value)) ?? slots[0];
    if (slot === undefined || (slot === EMPTY_LITERAL && shape?.type !== "string")) return null;
    return toRendered(slot.value, shape, this.budget, depth);
  }

  private text(plan: ScalarPlan & { kind: "text" }, shape: Shape | undefined, depth: number): Rendered | undefined {
    const { style, tag } = plan.node;
    let pieces = plan.pieces.map((piece): Piece => {
      return typeof piece === "string" ? piece : { slot: this.slot(piece.index), stripped: piece.stripped };
    });
    if (style === "plain") {
      pieces = trimPlain(pieces);
      const [only] = pieces;
      if (pieces.length === 1 && typeof only === "object") {
        const value = toRendered(only.slot.value, tag === undefined ? shape : undefined, this.budget, depth);
        if (tag === undefined || value === undefined || typeof value === "object") return value;
        pieces = [String(value)];
      }
    }
    const text = fillText(pieces, style, this.budget);
    if (typeof text !== "string") return text;
    return coerceScalar(tag === undefined ? toUnicode(text) : resolveScalar({ ...plan.node, text }), shape);
  }

  private list({ items }: Plan & { kind: "list" }, shape: Shape | undefined, depth: number): Rendered[] {
    this.budget.descend(depth, items.length);
    const list: Rendered[] = [];
    for (const item of items) {
      if (item.kind === "spread") {
        const spread = toRendered(this.slot(item.index).value, shape, this.budget, depth);
        if (Array.isArray(spread)) for (const value of spread) list.push(value);
      } else {
        const value = this.build(item, shape?.items, depth + 1);
        if (value !== undefined) list.push(value);
      }
    }
    return list;
  }

  private map(entries: EntryPlan[], shape: Shape | undefined, depth: number): RenderedMap {
    this.budget.descend(depth, entries.length);
    const map: RenderedMap = {};
    /** The slot that gave each key from data. It is needed only where a key comes again. */
    let origins: Map<string, Slot> | undefined;
    for (const entry of entries) {
      if (entry.kind === "own") {
        const key = entry.key !== entry.spelling && shape?.properties.has(entry.spelling) ? entry.spelling : entry.key;
        const origin = origins?.get(key);
        if (origin !== undefined && !isGoMap(origin.value)) throw duplicateKey(key, origin.offset);
        setOwn(map, key, this.build(entry.value, shapeOfKey(shape, key), depth + 1));
        continue;
      }
      const slot = this.slot(entry.index);
      if (entry.kind === "data") {
        const key = this.key(entry.key, slot);
        const value = this.build(entry.value, key === undefined ? undefined : shapeOfKey(shape, key), depth + 1);
        if (key === undefined && value === undefined) continue;
        if (key === undefined) throw new Failure("the key of this entry is missing", "template-failed", slot.offset);
        if (Object.hasOwn(map, key)) throw duplicateKey(key, slot.offset);
        (origins ??= new Map()).set(key, slot);
        setOwn(map, key, value);
        continue;
      }
      if (isNil(slot.value) || slot.isNothing) continue;
      if (!isGoMap(slot.value))
        throw new Failure(`"<<" takes a map, not ${describe(slot.value)}`, "template-failed", slot.offset);
      const tracks = origins !== undefined || entries.some((other) => other !== entry && other.kind !== "own");
      for (const key of Object.keys(slot.value)) {
        this.budget.spend(2);
        // As in Helm, a serialized map may override or be overridden, though not by the same action in a loop.
        const origin = origins?.get(key);
        if (origin && (!isGoMap(origin.value) || origin.offset === slot.offset)) throw duplicateKey(key, slot.offset);
        if (tracks) (origins ??= new Map()).set(key, slot);
        setOwn(map, key, toRendered(slot.value[key], shapeOfKey(shape, key), this.budget, depth + 1));
      }
    }
    return map;
  }

  private key(plan: ScalarPlan, slot: Slot): string | undefined {
    const key = this.build(plan, undefined, 0);
    if (key === undefined || key === null) return undefined;
    if (typeof key !== "object") return String(key);
    throw new Failure("a list or map cannot be a key", "template-failed", slot.offset);
  }
}
