import { isEqual, type Values } from "../values/value.js";
import { isUndoneBy } from "./rules/reversible.js";
import { InexactValue } from "./rules/rule.js";
import { applyTransfer } from "./rules/transfer.js";
import type { Step } from "./step.js";
import type { Version } from "./types.js";
import type { VersionTree } from "./version-tree.js";

/** Converts values if it can tell that nothing need be kept aside for them, and otherwise gives nothing. */
export type DirectConversion = (values: Values) => Values | undefined;

/**
 * The short way between two versions of a CRD. `Specs` converts each object there and back to find what it must keep
 * aside. Where there are only rules, a look at the values can show that there is nothing, which is several times quicker.
 * The result is the one that `Specs` would give, and may share parts with the input.
 */
export function directConversion(tree: VersionTree, from: Version, to: Version): DirectConversion {
  const pairs = tree.steps(from, to).map((step) => ({ step, back: tree.step(step.result, step.source) }));
  if (pairs.some(({ step, back }) => step.hasTemplate || back.hasTemplate)) return () => undefined;
  const steps = pairs.map(({ step, back }) => directStep(step, back));
  return (values) => {
    let current = from.compiled.isNormalized(values) ? values : undefined;
    for (const step of steps) current &&= step(current);
    return current;
  };
}

function directStep(step: Step, back: Step): DirectConversion {
  const { rules } = (step.source.target === step.result.name ? step.source : step.result).conversion;
  // Each direction has one transfer for each rule, in opposite orders, and then those that give scalars their types.
  const stages = step.transfers.slice(0, rules.length).map((transfer, index) => {
    const rule = rules[transfer.rule];
    const inverse = back.transfers[rules.length - 1 - index];
    const isSafe = rule && inverse && isUndoneBy(transfer, inverse, rule);
    return { transfer, isSafe };
  });
  const isFinished = finishTest(step, rules.length);
  const isFinishedBack = finishTest(back, rules.length);

  return (values) => {
    let edited = values;
    try {
      for (const { transfer, isSafe } of stages) {
        if (!isSafe?.(edited)) return undefined;
        edited = applyTransfer(transfer, edited);
      }
      return isFinished(edited) && isFinishedBack(values) && step.result.compiled.isNormalized(edited)
        ? edited
        : undefined;
    } catch (error) {
      // The conversion through `Specs` meets the same value, and reports it with its place.
      if (error instanceof InexactValue) return undefined;
      throw error;
    }
  };
}

/** A test that all which a step does after its rules would change nothing. */
function finishTest(step: Step, ruleCount: number): (values: Values) => boolean {
  const retypings = step.transfers.slice(ruleCount);
  return (values) =>
    retypings.every((transfer) => isEqual(applyTransfer(transfer, values), values)) &&
    isEqual(step.carryOver(values), values);
}
