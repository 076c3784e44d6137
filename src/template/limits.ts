import { MAX_NESTING } from "../values/json.js";
import { Failure } from "./failure.js";

/** A step is about one action, one function call, one value visited or 16 characters copied. */
const MAX_STEPS = 8_000_000;
const MAX_TEXT_LENGTH = 16 * 1024 * 1024;
const MAX_LIST_LENGTH = 1_000_000;
/** How deep `template`, `include` and `tpl` may call each other. Helm stops `include` at the same depth. */
export const MAX_CALL_DEPTH = 1000;

/** Throwing and catching an error takes as long as this many steps. */
export const ERROR_COST = 500;

export function exceed(message: string, offset?: number): never {
  throw new Failure(message, "limit-exceeded", offset);
}

export function checkTextLength(length: number): void {
  if (length > MAX_TEXT_LENGTH) exceed(`a text is longer than ${MAX_TEXT_LENGTH} characters`);
}

export function checkListLength(length: number): void {
  if (length > MAX_LIST_LENGTH) exceed(`a list or an output has more than ${MAX_LIST_LENGTH} items`);
}

/** The work that one rendering may still do. Memory is paid for in steps too, before it is taken. */
export class Budget {
  private left = MAX_STEPS;

  spend(steps: number): void {
    if ((this.left -= steps) < 0) exceed(`the template takes more than ${MAX_STEPS} steps`);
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
