import type { Path } from "../values/path.js";
import { isMap, type Value } from "../values/value.js";
import type { Loss } from "./types.js";

const ANY = "*";

function stepsOf(loss: Loss): string[] {
  return loss.path.replace(/\[\*?\]/g, `.${ANY}`).split(".");
}

/** Whether a path is the one that a loss names, or lies inside it. */
export function isCoveredBy(loss: Loss, path: Path): boolean {
  const steps = stepsOf(loss);
  return steps.length <= path.length && steps.every((step, i) => step === ANY || step === path[i]);
}

/** The paths of all that `values` holds at the place that a loss names. */
export function pathsOfLoss(loss: Loss, values: Value): Path[] {
  let found: { path: Path; value: Value }[] = [{ path: [], value: values }];
  for (const step of stepsOf(loss)) {
    found = found.flatMap(({ path, value }) =>
      childrenOf(value)
        .filter(([key]) => step === ANY || step === key)
        .map(([key, child]) => ({ path: [...path, key], value: child })),
    );
  }
  return found.map(({ path }) => path);
}

function childrenOf(value: Value): [string | number, Value][] {
  if (Array.isArray(value)) return [...value.entries()];
  return isMap(value) ? Object.entries(value) : [];
}
