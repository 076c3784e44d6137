import { TemplateFailure } from "../../../template/failure.js";
import { satisfies } from "../../../template/functions/semver.js";
import { SprigVersion } from "../../../template/functions/version.js";
import type { ReleasePlan } from "../plan.js";

/** An older chart has no guard against newer values. It ignores the keys that have moved, and takes its defaults. */
export function warnOfOldChart(plan: ReleasePlan): void {
  const { chartPin, workspace } = plan;
  const { identity, converter, to } = workspace.job;
  const { chartVersion } = identity;
  const pin = typeof chartPin?.value === "number" ? String(chartPin.value) : chartPin?.string;
  if (pin === undefined || chartVersion === undefined || to !== converter.storageVersion) return;
  if (plan.isHeldBack || !plan.hasChanges || !allowsOnlyOlder(pin, chartVersion)) return;
  const finding = `this asks for the chart ${pin}, which may ignore the converted values`;
  chartPin?.report.add("warning", [], `${finding}; change it to ${chartVersion} in the same commit`);
}

/** For the version 2.0.0, that is so of `1.4.2` and `^1.4`, but not of `>=1.4` or `2.1.0`. A branch's name does not tell. */
function allowsOnlyOlder(constraint: string, version: string): boolean {
  const [first] = /\d+(?:\.\d+){0,2}/.exec(constraint) ?? [];
  if (first === undefined) return false;
  try {
    const order = new SprigVersion(first).compare(new SprigVersion(version));
    return (order < 0 || constraint.includes("<")) && !satisfies(constraint, version);
  } catch (error) {
    if (error instanceof TemplateFailure) return false;
    throw error;
  }
}
