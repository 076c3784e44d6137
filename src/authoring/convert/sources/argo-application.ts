import { stringifyJson } from "../../../values/json.js";
import { mapAt, stringAt } from "../../../values/path.js";
import { isEqual, type Value } from "../../../values/value.js";
import type { DraftFile, DocumentPlace } from "../draft.js";
import { groupOf, type Identity, namesChart } from "../identity.js";
import { resolveFrom } from "../input.js";
import type { ReleasePlan } from "../plan.js";
import { convertStack } from "../values/convert-stack.js";
import { mergeLayers } from "../values/merge.js";
import { formatSetPath, parseSetPath, parseSetValue } from "../../../values/set-syntax.js";
import { convertSettings, type Setting, UNKNOWN_VALUE, withSettings } from "../values/settings.js";
import type { Workspace } from "../workspace.js";
import type { KustomizePatch } from "./kustomize.js";
import { conversionFor, layersOfFile, mergedReport, planLayers, unlessHeldBack, valuesAt } from "./stack-of-places.js";
import { holdBackForChartFiles, holdBackForUnseen, type Unseen } from "./unseen-values.js";

// Argo CD lays `valueFiles`, then `valuesObject` or else `values`, then `parameters` over the chart's defaults:
// https://argo-cd.readthedocs.io/en/stable/user-guide/helm/#helm-value-precedence

/** The sources of an Argo CD Application. Any other object has none. */
export function argoSourcesOf(object: DocumentPlace): DocumentPlace[] {
  if (object.at("kind").string !== "Application" || groupOf(object.value) !== "argoproj.io") return [];
  const sources = [object.at("spec", "source"), ...object.at("spec", "sources").items];
  return sources.filter(({ value }) => value !== undefined);
}

export function isSourceOfChart(source: DocumentPlace, identity: Identity): boolean {
  const [chart, path, url] = ["chart", "path", "repoURL"].map((field) => source.at(field).string);
  const isWholeArtifact = url?.startsWith("oci://") && (path ?? ".") === ".";
  return namesChart(chart ?? (isWholeArtifact ? url : path), identity);
}

interface ValueFiles {
  layers: DocumentPlace[];
  unseen: Unseen[];
  /** The entries that name a file inside the chart, other than its values.yaml. */
  ofChart: Unseen[];
}

/** Counts the source's `valueFiles` as part of the plan. It gives their layers, and the entries that it cannot find. */
export function gatherValueFiles(plan: ReleasePlan, source: DocumentPlace): ValueFiles {
  const found: ValueFiles = { layers: [], unseen: [], ofChart: [] };
  for (const entry of source.at("helm", "valueFiles").items) {
    const name = entry.string ?? "";
    const isInRepository = name.startsWith("$") || name.startsWith("/");
    const isRemote = name.includes("://");
    // The chart's own files come with it, in its own shape.
    if (!isInRepository && !isRemote && (source.at("chart").string !== undefined || name === "values.yaml")) {
      if (name !== "values.yaml") found.ofChart.push({ entry, name });
      continue;
    }
    const inRepository = isInRepository ? name.replace(/^\$[^/]*/, "") : `${source.at("path").string ?? ""}/${name}`;
    const file = isRemote ? undefined : findInRepository(resolveFrom("", inRepository), source, plan.workspace);
    if (file) found.layers.push(...layersOfFile(file));
    else if (source.at("helm", "ignoreMissingValueFiles").value !== true) found.unseen.push({ entry, name });
  }
  for (const layer of found.layers) plan.include(layer);
  return found;
}

/** The repository's root is some folder above the Application. Failing that, one file whose path ends so will do. */
function findInRepository(path: string, { input }: DocumentPlace, workspace: Workspace): DraftFile | undefined {
  const folders = input.absolutePath.split("/").slice(0, -1);
  for (let depth = folders.length; depth > 0; depth--) {
    const file = workspace.fileAt(folders.slice(0, depth).join("/") + path);
    if (file) return file;
  }
  const matches = workspace.files.filter((file) => file.input.absolutePath.endsWith(path));
  return matches.length === 1 ? matches[0] : undefined;
}

interface ArgoParameter {
  place: DocumentPlace;
  setting: Setting;
}

/** Plans one source of an Application, which is the plan's owner. */
export function planArgoSource(plan: ReleasePlan, source: DocumentPlace, chains: readonly KustomizePatch[][]): void {
  plan.workspace.claim(source);
  // In a Git repository, the revision is not the chart's version.
  if (source.at("chart").string !== undefined || source.at("repoURL").string?.startsWith("oci://")) {
    plan.chartPin = source.at("targetRevision");
  }
  const helm = source.at("helm");
  const files = gatherValueFiles(plan, source);
  const inline = inlineLayers(plan, helm);
  const places = [...files.layers, ...inline];
  const layers = valuesAt(places);
  if (layers === undefined || plan.isHeldBack) return;

  const all = parametersOf(plan, helm);
  const stamp = all.find(({ setting }) => setting.path[0] === "_version");
  const parameters = all.filter((parameter) => parameter !== stamp);
  const settings = parameters.map(({ setting }) => setting);
  const report = mergedReport(places, plan);
  const allSettings = all.map(({ setting }) => setting);
  const conversion = conversionFor([...layers, withSettings({}, allSettings)], plan, report);
  if (conversion === undefined) return;
  if (conversion.from !== conversion.to) {
    holdBackForUnseen(plan, files.unseen, mergeLayers(layers), conversion);
    holdBackForChartFiles(plan, files.ofChart, withSettings(mergeLayers(layers), settings), conversion);
    holdBackForPatches(plan, chains);
    if (settings.length > 0)
      unlessHeldBack(plan, helm, () => convertSettings(mergeLayers(layers), settings, conversion));
  }
  if (plan.isHeldBack) return;

  const isStamped = conversion.identity.form === "application" && stamp === undefined;
  const mayBePartial = files.unseen.length > 0;
  const converted = convertStack({ layers, settings }, conversion, { report, isStamped, mayBePartial });
  if (converted === undefined) return;
  planLayers(plan, places, converted.layers);
  if (stamp) plan.change(stamp.place.at("value"), conversion.to);
  for (const [index, parameter] of parameters.entries()) {
    planParameter(plan, parameter, converted.settings[index] ?? parameter.setting);
  }
}

function inlineLayers(plan: ReleasePlan, helm: DocumentPlace): DocumentPlace[] {
  const object = helm.at("valuesObject");
  const text = helm.at("values");
  let places = [object];
  if (text.value !== undefined && object.value !== undefined) {
    text.report.add("warning", [], "not converted: Argo CD ignores values beside valuesObject");
  } else if (text.string !== undefined) {
    const file = plan.workspace.open(text);
    if (file) places = layersOfFile(file);
    else plan.holdBack(text, "its values are not YAML");
  }
  for (const place of places) plan.include(place);
  return places;
}

function parametersOf(plan: ReleasePlan, helm: DocumentPlace): ArgoParameter[] {
  const valueOf = (place: DocumentPlace): Value => {
    const text = place.at("value").value ?? "";
    return typeof text === "string" && place.at("forceString").value !== true ? parseSetValue(text) : text;
  };
  const given = [
    ...helm.at("parameters").items.map((place) => ({ place, value: valueOf(place) })),
    ...helm.at("fileParameters").items.map((place) => ({ place, value: UNKNOWN_VALUE })),
  ];
  return given.flatMap(({ place, value }) => {
    const path = parseSetPath(place.at("name").string ?? "");
    if (path === undefined) plan.holdBack(place, "the name of this parameter is not a path");
    return path ? [{ place, setting: { path, value } }] : [];
  });
}

function holdBackForPatches(plan: ReleasePlan, chains: readonly KustomizePatch[][]): void {
  for (const { body, entry } of chains.flatMap((chain) => chain.slice(-1))) {
    if (body !== undefined && !changesHelmSource(body)) continue;
    if (body) plan.workspace.claim(body);
    plan.holdBack(body ?? entry, "a patch of an Application's values cannot be converted; move them to valueFiles");
  }
}

function changesHelmSource(patch: DocumentPlace): boolean {
  const pointers = patch.items.map(({ value }) => stringAt(value, "path") ?? "");
  if (pointers.some((pointer) => /^\/spec(\/sources?(\/[\d-]+)?(\/helm(\/.*)?)?)?$/.test(pointer))) return true;
  return mapAt(patch.value, "spec", "source", "helm") !== undefined || patch.at("spec", "sources").value !== undefined;
}

function planParameter(plan: ReleasePlan, { place, setting: old }: ArgoParameter, { path, value }: Setting): void {
  if (!isEqual([...path], [...old.path])) plan.change(place.at("name"), formatSetPath(path));
  if (isEqual(value, old.value)) return;
  const text = Array.isArray(value) ? `{${value.map(textOf).join(",")}}` : textOf(value);
  const isTyped = isEqual(parseSetValue(text), value);
  if (!isTyped && typeof value !== "string") {
    return plan.holdBack(place, "a parameter cannot give the converted value; move it to valuesObject");
  }
  plan.change(place.at("value"), text);
  if (!isTyped) plan.change(place.at("forceString"), true);
  else if (typeof value !== "string") plan.change(place.at("forceString"), undefined);
}

function textOf(value: Value): string {
  return typeof value === "string" ? value : stringifyJson(value);
}
