import { Text, type GoValue } from "../go/value.js";
import { checkListLength, checkTextLength, type Budget } from "../limits.js";
import { isNothing } from "./absence.js";
import type { Iteration } from "./lineage.js";

/** The template's own text: a text node or a string literal. Nothing else is ever read as YAML. */
export class OwnText extends Text {
  readonly isNothing = false;
  readonly text: string;
  /** Where it starts in the template. */
  readonly offset: number;
  /** Whether the template has these very characters there, so that a place in one is a place in the other. */
  readonly isVerbatim: boolean;
  private cost: number | undefined;

  constructor(text: string, offset: number, isVerbatim = false) {
    super();
    this.text = text;
    this.offset = offset;
    this.isVerbatim = isVerbatim;
  }

  /** The steps that reading it as YAML takes, which grow with the nodes that it may start. */
  get parseCost(): number {
    if (this.cost === undefined) {
      this.cost = this.text.length >> 3;
      for (const indicator = /[-,:[{]/g; indicator.test(this.text);) this.cost += 10;
    }
    return this.cost;
  }
}

/**
 * How a value got into a text: `{{ .a }}` makes a `datum`, `toYaml` makes `yaml` and `toJson` makes `json`. `quoted` is
 * what `quote` and `printf "%q"` make.
 */
export type SlotForm = "datum" | "yaml" | "json" | "quoted";

/** A value in a text. It is written out only if something needs its characters. */
export class Slot extends Text {
  readonly form: SlotForm;
  readonly value: GoValue;
  /** The place in the template that put it there. */
  readonly offset: number;
  /** The spaces that `indent` has added after each of its line breaks. */
  margin = 0;
  /** The turn of a `range` that made it, while items have ids. */
  iteration: Iteration | undefined;
  private readonly write: (value: GoValue) => string;
  private written: string | undefined;

  constructor(form: SlotForm, value: GoValue, offset: number, write: (value: GoValue) => string) {
    super();
    this.form = form;
    this.value = value;
    this.offset = offset;
    this.write = write;
  }

  get isNothing(): boolean {
    return isNothing(this.value);
  }

  get text(): string {
    return this.textAt(this.margin);
  }

  textAt(margin: number): string {
    return indentLines((this.written ??= this.write(this.value)), margin);
  }

  indented(width: number): Slot {
    const slot = new Slot(this.form, this.value, this.offset, () => this.textAt(0));
    slot.margin = this.margin + width;
    slot.iteration = this.iteration;
    return slot;
  }

  madeIn({ lineage }: Budget): this {
    this.iteration = lineage?.iteration;
    return this;
  }
}

export type Leaf = OwnText | Slot;

/** Texts in a row. It shares its parts, so that a string which grows in a loop is not copied each time. */
export class Fragment extends Text {
  readonly parts: readonly Text[];
  readonly isNothing: boolean;
  /** Whether it is the template's own text throughout. */
  readonly isOwn: boolean;
  /** Set on what `printf` and its like make, which an author may have meant as structure or as one string. */
  isComputed = false;
  private readonly count: number;
  private readonly budget: Budget;
  private joined: string | undefined;

  /** `text` is for a fragment that keeps more of its data than Helm's string would. */
  constructor(parts: readonly Text[], budget: Budget, text?: string) {
    super();
    this.parts = parts;
    this.budget = budget;
    this.joined = text;
    this.isNothing = parts.length > 0;
    this.isOwn = true;
    this.count = 1;
    for (const part of parts) {
      this.count += part instanceof Fragment ? part.count : 1;
      this.isNothing &&= part.isNothing;
      this.isOwn &&= isOwnText(part);
    }
    checkListLength(this.count);
    budget.spend(parts.length + 8);
  }

  get text(): string {
    if (this.joined !== undefined) return this.joined;
    let text = "";
    for (const part of flatten(this.parts, this.budget, (fragment) => fragment.joined !== undefined)) {
      text += part.text;
      checkTextLength(text.length);
    }
    this.budget.spendOnText(text.length);
    this.joined = text;
    return text;
  }
}

/** Opens every fragment but those that `isKept` picks. They may nest deeper than the stack goes. */
export function flatten(
  parts: readonly Text[],
  budget: Budget,
  isKept?: (fragment: Fragment, previous: Text | undefined) => boolean,
): Text[] {
  const flat: Text[] = [];
  const pending: Text[] = [];
  let opened = 0;
  for (const first of parts) {
    for (let part: Text | undefined = first; part !== undefined; part = pending.pop()) {
      if (!(part instanceof Fragment) || isKept?.(part, flat.at(-1))) {
        flat.push(part);
      } else {
        for (const inner of part.parts.toReversed()) pending.push(inner);
        budget.spend(part.parts.length);
        opened += part.parts.length;
        checkListLength(opened);
      }
    }
  }
  return flat;
}

export function leavesOf(text: Text, budget: Budget): Leaf[] {
  return flatten([text], budget) as Leaf[]; // With every fragment opened, only these two kinds are left.
}

export const isOwnText = (value: GoValue): boolean =>
  value instanceof OwnText || (value instanceof Fragment && value.isOwn);

/** Whether this is a string from the values, which `fromYaml` and `tpl` have to read. */
export const isStringDatum = (leaf: Leaf): boolean =>
  leaf instanceof Slot && leaf.form === "datum" && typeof leaf.value === "string";

/** Whether this is a null that was printed, as by `include` or `toString`, with nothing around it. */
export function isNullText(value: GoValue): boolean {
  let part = value;
  while (part instanceof Fragment && part.parts.length === 1) [part] = part.parts;
  return part instanceof Slot && part.form === "datum" && part.value === null;
}

/** Marks the place of a slot in a text. No `OwnText` holds it, and YAML allows it nowhere. */
export const HOLE = "\0";

export function ownText(text: string, offset: number, isVerbatim = false): Text {
  return text.includes(HOLE) ? stringSlot(text, offset) : new OwnText(text, offset, isVerbatim);
}

const asString = (value: GoValue): string => (typeof value === "string" ? value : "");

export const stringSlot = (text: string | undefined, offset: number): Slot => new Slot("datum", text, offset, asString);

/** What a string function makes of a missing value: an empty string that still counts as missing. */
export const NOTHING = stringSlot(undefined, 0);

/** Adds spaces after every line break. */
export function indentLines(text: string, width: number): string {
  if (width <= 0) return text;
  let length = text.length;
  for (let i = text.indexOf("\n"); i >= 0; i = text.indexOf("\n", i + 1)) checkTextLength((length += width));
  return length === text.length ? text : text.replaceAll("\n", `\n${" ".repeat(width)}`);
}
