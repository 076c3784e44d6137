import type { DocumentPlace } from "../draft.js";
import type { ReleasePlan } from "../plan.js";
import { convertStack } from "../values/convert-stack.js";
import { pathOf } from "./kustomize.js";
import { conversionFor, layersOfFile, mergedReport, planLayers, valuesAt } from "./stack-of-places.js";

// An item of a kustomization's `helmCharts`: https://kubectl.docs.kubernetes.io/references/kustomize/kustomization/helmcharts/

/** Counts the item's values as part of the plan, and gives them with the lowest first. */
export function gatherInflatedValues(plan: ReleasePlan): DocumentPlace[] {
  const { owner: item, workspace } = plan;
  const layersAt = (reference: DocumentPlace): DocumentPlace[] => {
    if (reference.string === undefined) return [];
    const file = workspace.fileAt(pathOf(reference));
    if (file === undefined) plan.holdBack(reference, `${reference.string} is not among the files`);
    return file ? layersOfFile(file) : [];
  };
  const additional = item.at("additionalValuesFiles").items.flatMap(layersAt);
  const places = [...layersAt(item.at("valuesFile")), item.at("valuesInline"), ...additional];
  for (const place of places) plan.include(place);
  return places;
}

/** Plans an item that inflates the chart. */
export function planInflatedChart(plan: ReleasePlan): void {
  plan.workspace.claim(plan.owner);
  plan.chartPin = plan.owner.at("version");
  const places = gatherInflatedValues(plan);
  const mode = plan.owner.at("valuesMerge");
  if ((mode.string ?? "override") !== "override") plan.holdBack(mode, "only valuesMerge: override is converted");
  const layers = valuesAt(places);
  const report = mergedReport(places, plan);
  const conversion = layers && !plan.isHeldBack ? conversionFor(layers, plan, report) : undefined;
  if (layers === undefined || conversion === undefined) return;
  const isStamped = conversion.identity.form === "application";
  planLayers(plan, places, convertStack({ layers }, conversion, { report, isStamped })?.layers ?? []);
}
