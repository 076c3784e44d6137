import { CostLimitError } from "../errors.js";
import type { Datum } from "./value.js";

/** The state of one evaluation: its variables, by the slots that they were given, and what it has spent. */
export class Frame {
  readonly slots: (Datum | undefined)[] = [];
  cost = 0;

  constructor(readonly limit: number) {}

  charge(cost: number): void {
    this.cost += cost;
    if (this.cost > this.limit) throw new CostLimitError("operation cancelled: actual cost limit exceeded");
  }
}

/** A compiled expression. */
export type Evaluator = (frame: Frame) => Datum;
