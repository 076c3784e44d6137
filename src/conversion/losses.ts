import type { Path } from "../values/path.js";
import { expandPattern } from "../values/path-pattern.js";
import type { Value } from "../values/value.js";
import type { Loss } from "./types.js";

/** The paths of all that `values` holds at the place that a loss names. */
export function pathsOfLoss(loss: Loss, values: Value): Path[] {
  return expandPattern(loss.pattern, values);
}
