import { stringAt } from "../../../values/path.js";
import { isMap, type Value } from "../../../values/value.js";
import type { DraftFile, DocumentPlace } from "../draft.js";
import { isHelmRelease, namesChart, namesNoChart } from "../identity.js";
import { fileNameOf, type InputFile } from "../input.js";
import type { ConvertJob } from "../job.js";
import { signsAgainst, signsOf } from "../values/version-signs.js";
import type { Workspace } from "../workspace.js";
import { looksLikeValues } from "./values-files.js";

const BY_HAND = "put its values into a file, convert that, and copy the result back";
const HELMFILE = `a helmfile is a template; ${BY_HAND}`;
const AS_SUBCHART = `these may be the chart's values as a subchart; ${BY_HAND}`;
/** The keys under which tools keep a chart's name. */
const CHART_KEYS = ["chart", "chartName", "chart_ref", "chartPath", "path"];

/** Names a file that is not plain YAML, if the user gave it or if it may concern the chart. */
export function warnOfTemplate(input: InputFile, workspace: Workspace): void {
  const lines = input.text.split(/\r\n?|\n/);
  const { names } = workspace.job.identity;
  const mentionsChart = (line: string): boolean => line.split(/[^\w-]+/).some((word) => names.includes(word));
  const index = /chart|helm/i.test(input.text + input.path) ? lines.findIndex(mentionsChart) : -1;
  const hasOldKey = index < 0 && hasOldTopKey(lines, workspace.job);
  if (index < 0 && !hasOldKey && input.isFound) return;
  const reason = /helmfile/i.test(input.path) ? HELMFILE : `this is a template or a program; ${BY_HAND}`;
  const message = `${input.path}:${Math.max(0, index) + 1}: not converted: ${reason}`;
  workspace.remarks.push({ severity: "warning", message });
}

/** Whether a text that cannot be parsed starts a line with a key that changes. */
function hasOldTopKey(lines: readonly string[], job: ConvertJob): boolean {
  const keys = lines.flatMap((line) => /^([\w-]+):/.exec(line)?.[1] ?? []);
  const values = Object.fromEntries(keys.map((key) => [key, null]));
  if (!looksLikeValues(values, job)) return false;
  return job.converter.versions.some(({ name }) =>
    signsOf(job.converter, { from: name, to: job.to }).some(({ pattern }) => keys.some((key) => key === pattern[0])),
  );
}

export function isHelmfile({ input, filled }: DraftFile): boolean {
  const listsCharts = (top: DocumentPlace): boolean => top.at("releases").items.some((item) => item.at("chart").string);
  return /^helmfile/i.test(fileNameOf(input.absolutePath)) || filled.some(listsCharts);
}

/** Names the first thing in a document that may concern the chart, and that no plan accounts for. Says whether there is one. */
export function warnOfLeftovers(top: DocumentPlace, workspace: Workspace): boolean {
  const finding = findLeftover(top, workspace);
  if (finding) finding.place.report.add("warning", [], `not converted: ${finding.reason}`);
  return finding !== undefined;
}

interface Leftover {
  place: DocumentPlace;
  reason: string;
}

/** The values of another chart's release may have ours inside, under the chart's name. */
export function warnOfSubchartValues(places: readonly DocumentPlace[], job: ConvertJob): void {
  const inner = places.flatMap((place) => job.identity.names.map((name) => place.at(name)));
  for (const place of inner.filter(({ value }) => isOutdated(value, job))) {
    place.report.add("warning", [], `not converted: ${AS_SUBCHART}`);
  }
}

function findLeftover(place: DocumentPlace, workspace: Workspace): Leftover | undefined {
  const { value } = place;
  if (workspace.isClaimed(place)) return undefined;
  const reason = whyItMayConcernChart(place, workspace);
  if (reason !== undefined) return { place, reason };
  const children = isMap(value) ? Object.keys(value).map((key) => place.at(key)) : place.items;
  for (const child of children) {
    const finding = findLeftover(child, workspace);
    if (finding) return finding;
  }
  return undefined;
}

function whyItMayConcernChart(place: DocumentPlace, workspace: Workspace): string | undefined {
  const { job } = workspace;
  const { value, document } = place;
  const key = String(place.path.at(-1));
  const chart = place.string ?? (key === "chart" ? stringAt(value, "name") : undefined);
  const isBesideValues =
    key !== "path" || place.document.top.at(...place.path.slice(0, -1), "helm").value !== undefined;
  if (CHART_KEYS.includes(key) && isBesideValues && namesChart(chart, job.identity)) {
    if (isHelmfile(document.file)) return HELMFILE;
    if (isHelmRelease(document.value)) return "this patches a HelmRelease that is not among the files; give both";
    return `this names the chart, in a form that convert does not know; ${BY_HAND}`;
  }
  if (job.identity.names.includes(key) && isOutdated(value, job)) {
    return AS_SUBCHART;
  }
  if (isHelmRelease(value) && namesNoChart(value) && isOutdated(place.at("spec", "values").value, job)) {
    return "this may patch a HelmRelease of the chart that is not among the files; give both";
  }
  const field = place.path.at(-2);
  const kind = stringAt(document.value, "kind");
  if ((kind === "ConfigMap" || kind === "Secret") && /values|\.ya?ml$/.test(key) && place.string !== undefined) {
    const layers = workspace.open(place, kind === "Secret" && field === "data" ? "base64" : "utf8")?.filled ?? [];
    if (layers.some((layer) => !workspace.isClaimed(layer) && isOutdated(layer.value, job))) {
      return "these may be the chart's values, but no HelmRelease among the files reads them; give both";
    }
  }
  return undefined;
}

/** Whether something reads like the chart's values, in a version other than the one to convert to. */
function isOutdated(value: Value | undefined, job: ConvertJob): boolean {
  if (!isMap(value) || !looksLikeValues(value, job) || value._version === job.to) return false;
  return job.from !== undefined || signsAgainst(value, job.converter, job.to).length > 0;
}
