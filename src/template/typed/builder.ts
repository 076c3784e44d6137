import { collectIds, idsOf, type ItemId, withIds } from "../../values/item-ids.js";
import { type Shape, shapeOfKey } from "../../values/shape.js";
import { setOwn } from "../../values/value.js";
import { resolveScalar } from "../../values/yaml/index.js";
import { TemplateFailure } from "../failure.js";
import { toUnicode } from "../go/bytes.js";
import { describeGoType, isGoMap, isNil, type GoMap } from "../go/value.js";
import type { Budget } from "../limits.js";
import { EMPTY_PARENT, type Rendered, type RenderedMap } from "../types.js";
import { duplicateKey } from "./written-keys.js";
import { coerceScalar, toRendered } from "./coerce.js";
import { fillText, trimPlain, type Piece } from "./fill-text.js";
import { NOTHING, type Slot } from "./fragment.js";
import { OpenItems } from "./lineage.js";
import { EMPTY_LITERAL } from "./outline.js";
import type { EntryPlan, ItemPlan, OutputPlan, ScalarPlan, Siblings } from "./plan.js";

/** A map that is being built. */
interface MapDraft {
  map: RenderedMap;
  shape: Shape | undefined;
  depth: number;
  /** The keys that came from data, each with the place of its action. */
  dataKeys: Map<string, number> | undefined;
  spreads: { source: GoMap; offset: number }[] | undefined;
  ids: [string, ItemId | undefined][] | undefined;
}

/** Puts the slots of one output into its plan. */
export class Builder {
  private readonly slots: Slot[];
  private readonly budget: Budget;
  private readonly openItems: OpenItems | undefined;
  /** The index in `slots` of the first slot of the block that is being built. A plan counts from there. */
  private base = 0;

  constructor(slots: Slot[], budget: Budget) {
    this.slots = slots;
    this.budget = budget;
    this.openItems = budget.lineage && new OpenItems();
  }

  build(plan: OutputPlan, shape: Shape | undefined, depth: number): Rendered | undefined {
    switch (plan.kind) {
      case "constant":
        return shape?.type === "string" && plan.spelling !== undefined
          ? plan.spelling
          : coerceScalar(plan.value, shape);
      case "slot":
        return toRendered(this.slot(plan.index).value, shape, this.budget, depth);
      case "void":
        return this.void(plan, shape, depth);
      case "text":
        return this.text(plan, shape, depth);
      case "map":
        return this.map(plan.runs, shape, depth);
      case "list":
        return this.list(plan.runs, shape, depth);
    }
  }

  private slot(index: number): Slot {
    const slot = this.slots[this.base + index] ?? NOTHING;
    this.openItems?.use(slot.iteration);
    return slot;
  }

  /**
   * The value of a key or dash that the parser saw nothing after: the slot that stood there as a comment, if any did.
   */
  private void(plan: ScalarPlan & { kind: "void" }, shape: Shape | undefined, depth: number): Rendered | undefined {
    const slots = plan.below.map((index) => this.slot(index));
    for (const index of plan.level) {
      const slot = this.slot(index);
      if (Array.isArray(slot.value) || slot.isNothing) slots.push(slot);
    }
    const slot = slots.find(({ value }) => !isNil(value)) ?? slots[0];
    if (slot === undefined && shape?.type === "object" && shape.properties.size > 0) return EMPTY_PARENT;
    if (slot === undefined || (slot === EMPTY_LITERAL && shape?.type !== "string" && !plan.hasTag)) return null;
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

  private list(runs: Siblings<ItemPlan>[], shape: Shape | undefined, depth: number): Rendered[] {
    const list: Rendered[] = [];
    const ids: [number, ItemId | undefined][] | undefined = this.openItems && [];
    const outer = this.base;
    for (const { base, members } of runs) {
      this.budget.descend(depth, members.length);
      this.base = outer + base;
      for (const item of members) {
        if (item.kind === "spread") {
          const spread = toRendered(this.slot(item.index).value, shape, this.budget, depth);
          if (!Array.isArray(spread)) continue;
          for (const [index, value] of spread.entries()) {
            ids?.push([list.length, idsOf(spread)?.get(index)]);
            list.push(value);
          }
        } else {
          this.openItems?.open();
          const value = this.build(item, shape?.items, depth + 1);
          const id = this.openItems?.close();
          if (value === undefined) continue;
          ids?.push([list.length, id]);
          list.push(value);
        }
      }
    }
    this.base = outer;
    return withIds(list, ids && collectIds(ids));
  }

  private map(runs: Siblings<EntryPlan>[], shape: Shape | undefined, depth: number): RenderedMap {
    const draft: MapDraft = {
      map: {},
      shape,
      depth,
      dataKeys: undefined,
      spreads: undefined,
      ids: this.openItems && [],
    };
    const outer = this.base;
    for (const { base, members } of runs) {
      this.budget.descend(depth, members.length);
      this.base = outer + base;
      for (const entry of members) {
        if (entry.kind === "own") this.addOwn(entry, draft);
        else if (entry.kind === "data") this.addData(entry, draft);
        else this.addSpread(this.slot(entry.index), draft);
      }
    }
    this.base = outer;
    return withIds(draft.map, draft.ids && collectIds(draft.ids));
  }

  private addOwn(entry: EntryPlan & { kind: "own" }, { map, shape, depth, dataKeys }: MapDraft): void {
    // YAML reads the key `on` as `true`. If the schema has a field `on`, that is what was meant.
    const key = entry.key !== entry.spelling && shape?.properties.has(entry.spelling) ? entry.spelling : entry.key;
    if (dataKeys?.has(key)) throw duplicateKey(key, dataKeys.get(key));
    setOwn(map, key, this.build(entry.value, shapeOfKey(shape, key), depth + 1));
  }

  private addData(entry: EntryPlan & { kind: "data" }, draft: MapDraft): void {
    this.openItems?.open();
    const slot = this.slot(entry.index);
    const key = this.key(entry.key, slot);
    const value = this.build(
      entry.value,
      key === undefined ? undefined : shapeOfKey(draft.shape, key),
      draft.depth + 1,
    );
    const id = this.openItems?.close();
    if (key === undefined && value === undefined) return;
    if (key === undefined)
      throw new TemplateFailure("the key of this entry is missing", "template-failed", slot.offset);
    if (Object.hasOwn(draft.map, key)) throw duplicateKey(key, slot.offset);
    draft.dataKeys ??= new Map();
    draft.dataKeys.set(key, slot.offset);
    setOwn(draft.map, key, value);
    draft.ids?.push([key, id]);
  }

  /** As in Helm, a serialized map may override or be overridden, though not by the same action in a loop. */
  private addSpread({ value: source, offset, isNothing }: Slot, draft: MapDraft): void {
    if (source === null || isNothing) return;
    if (!isGoMap(source))
      throw new TemplateFailure(`"<<" takes a map, not ${describeGoType(source)}`, "template-failed", offset);
    const { map, shape, depth, dataKeys } = draft;
    const spreads = (draft.spreads ??= []);
    const isFresh = spreads.length === 0 && dataKeys === undefined;
    for (const key of Object.keys(source)) {
      this.budget.spend(2);
      if (!isFresh && Object.hasOwn(map, key)) {
        this.budget.spend(spreads.length);
        const isRepeated = spreads.some((earlier) => earlier.offset === offset && Object.hasOwn(earlier.source, key));
        if (isRepeated || dataKeys?.has(key)) throw duplicateKey(key, offset);
      }
      setOwn(map, key, toRendered(source[key], shapeOfKey(shape, key), this.budget, depth + 1));
    }
    for (const [key, id] of this.budget.lineage?.idsOfMap(source) ?? []) draft.ids?.push([String(key), id]);
    spreads.push({ source, offset });
  }

  private key(plan: ScalarPlan, slot: Slot): string | undefined {
    const key = this.build(plan, undefined, 0);
    if (key === undefined || key === null) return undefined;
    if (typeof key !== "object") return String(key);
    throw new TemplateFailure("a list or map cannot be a key", "template-failed", slot.offset);
  }
}
