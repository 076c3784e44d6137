import { MAX_NESTING } from "../values/json.js";
import type { Value } from "../values/value.js";
import { TemplateFailure } from "./failure.js";
import type { Lineage } from "./typed/lineage.js";

/** A step is about one action, one function call, one value visited or 16 characters copied. */
const BASE_STEPS = 8_000_000;
/** A large input brings more steps with it, up to a limit. */
const STEPS_PER_VALUE = 100;
const MAX_PAYING_VALUES = 200_000;
const MAX_TEXT_LENGTH = 16 * 1024 * 1024;
const MAX_LIST_LENGTH = 1_000_000;
/**
 * How deep `template`, `include` and `tpl` may call each other. Helm stops `include` at the same depth; see
 * `recursionMaxNums` in https://github.com/helm/helm/blob/v4.1.1/pkg/engine/engine.go.
 */
export const MAX_CALL_DEPTH = 1000;

/** Throwing and catching an error takes as long as this many steps. */
export const ERROR_COST = 500;

export function exceed(message: string, offset?: number): never {
  throw new TemplateFailure(message, "limit-exceeded", offset);
}

export function checkTextLength(length: number): void {
  if (length > MAX_TEXT_LENGTH) exceed(`a text is longer than ${MAX_TEXT_LENGTH} characters`);
}

export function checkListLength(length: number): void {
  if (length > MAX_LIST_LENGTH) exceed(`a list or an output has more than ${MAX_LIST_LENGTH} items`);
}

function countValues(input: Value): number {
  const values = [input];
  for (const value of values) {
    if (typeof value !== "object" || value === null) continue;
    for (const item of Object.values(value)) if (values.push(item) >= MAX_PAYING_VALUES) return MAX_PAYING_VALUES;
  }
  return values.length;
}

/** The work that one rendering may still do. Memory is paid for in steps too, before it is taken. */
export class Budget {
  /** Set while the items of the input have ids, which whatever copies or renders them must pass on. */
  lineage: Lineage | undefined;
  private left = BASE_STEPS;
  private readonly input: Value;
  private extra: number | undefined;

  constructor(input: Value) {
    this.input = input;
  }

  spend(steps: number): void {
    this.left -= steps;
    if (this.left < 0) this.extend();
  }

  /** Nearly every run ends within the base, so the input is measured only when that is used up. */
  private extend(): void {
    if (this.extra === undefined) {
      this.extra = STEPS_PER_VALUE * countValues(this.input);
      this.left += this.extra;
    }
    if (this.left < 0) exceed(`the template takes more than ${BASE_STEPS + this.extra} steps`);
  }

  spendOnText(length: number): void {
    checkTextLength(length);
    this.spend(length >> 4);
  }

  /** Pays for copying or scanning a list without looking inside its items. */
  spendOnList(length: number): void {
    checkListLength(length);
    // Appending to a list in a dict copies it each time, and must still work for 10,000 items.
    this.spend(length >> (length <= 12_000 ? 3 : 1));
  }

  /** Pays for entering a list or map in a walk over a value, which may hold itself or share parts many times. */
  descend(depth: number, size: number): void {
    if (depth > MAX_NESTING) exceed(`a value holds itself, or nests more than ${MAX_NESTING} deep`);
    this.spend(size + 8);
  }
}
