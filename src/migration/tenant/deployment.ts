import type { Definition } from "../../definitions/types.js";
import type { Chart } from "../../releases/chart-version.js";
import type { Values } from "../../values/value.js";
import { assess, countedVersion, type AssessmentInput } from "../state.js";
import { isSuspended } from "../verdict.js";

/** Why a release's values, as they are stored, will not be deployed. It ends the sentence "This edit is stored, but". */
export function describeUndeployed({ converter }: Definition, release: Values, chart: Chart): string | undefined {
  if (isSuspended(release)) return "it will not be deployed while the application's release is suspended";
  if (chart.kind !== "read") return undefined;
  const version = countedVersion(converter, release);
  if (chart.expects !== undefined && chart.expects !== version) {
    return `it will not be deployed while the application is stored as ${version} and its chart expects ${chart.expects}`;
  }
  const { legacyDefault = version } = converter;
  if (chart.expects !== undefined || legacyDefault === version) return undefined;
  return `it may not be deployed as written: the application is stored as ${version}, and its chart reads ${legacyDefault}`;
}

/** Whether the controller is about to move a release to its chart's version, as after the edit that frees a held one. */
export function isAboutToMatchChart(input: AssessmentInput): boolean {
  const { definition, release, chart } = input;
  if (isSuspended(release) || chart.kind !== "read") return false;
  const state = assess(input);
  return state.kind === "pending" && state.move.to === (chart.expects ?? definition.converter.legacyDefault);
}
