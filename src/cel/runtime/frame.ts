import { CostLimitError, type EvaluationError } from "../errors.js";
import type { Datum } from "./value.js";

/** The state of one evaluation: its variables, by the slots that they were given, and what it has spent. */
export class Frame {
  /** A variable that has no value holds the error that reading it gives. */
  readonly slots: (Datum | EvaluationError)[] = [];
  cost = 0;

  constructor(readonly limit: number) {}

  charge(cost: number): void {
    this.cost += cost;
    if (this.cost > this.limit) throw new CostLimitError("operation cancelled: actual cost limit exceeded");
  }
}

/** A compiled expression. */
export type Evaluator = (frame: Frame) => Datum;
