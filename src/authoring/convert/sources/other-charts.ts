// Charts share keys such as `resources`, so in a folder that serves several, a file's keys do not say whose it is.

import { isMap } from "../../../values/value.js";
import type { DraftFile, DocumentPlace } from "../draft.js";
import { type Identity, isHelmRelease, namesChart, namesNoChart } from "../identity.js";
import { fileNameOf, type InputFile } from "../input.js";
import type { Workspace } from "../workspace.js";
import { argoSourcesOf, isSourceOfChart } from "./argo-application.js";
import { isReleaseOfChart } from "./helm-release.js";

/** Whether a path has the chart's name as a folder, or as in `shop.yaml`, `shop-values.yaml` and `values.shop.yaml`. */
export function isNamedAfterChart({ path }: InputFile, { names }: Identity): boolean {
  const stem = fileNameOf(path).replace(/\.\w+$/, "");
  const parts = [...path.split(/[\\/]/).slice(0, -1), stem.replace(/^values[-_.]|[-_.]values$/, "")];
  return parts.some((part) => names.includes(part));
}

/** Whether the files install another chart, or have one. */
export function hasOtherCharts(workspace: Workspace): boolean {
  const { identity } = workspace.job;
  const isOtherName = ({ string }: DocumentPlace): boolean => string !== undefined && !namesChart(string, identity);
  const isOtherSource = (source: DocumentPlace): boolean =>
    (source.at("chart").string !== undefined || isMap(source.at("helm").value)) && !isSourceOfChart(source, identity);
  const isOtherRelease = (object: DocumentPlace): boolean =>
    isHelmRelease(object.value) && !namesNoChart(object.value) && !isReleaseOfChart(object, workspace);
  return (
    workspace.files.flatMap(chartNamesIn).some(isOtherName) ||
    workspace.objects.some((object) => isOtherRelease(object) || argoSourcesOf(object).some(isOtherSource))
  );
}

/** Where a Chart.yaml, a helmfile or a kustomization names charts. */
function chartNamesIn({ input, filled }: DraftFile): DocumentPlace[] {
  return filled.flatMap((top) => [
    ...(fileNameOf(input.absolutePath) === "Chart.yaml" ? [top.at("name")] : []),
    ...top.at("releases").items.map((release) => release.at("chart")),
    ...top.at("helmCharts").items.map((item) => item.at("name")),
  ]);
}
