// `cozyschema convert` in three steps. A `Workspace` reads all the files. Each release, or lone values file, then gets
// a `ReleasePlan` from the module in sources/ that knows where its tool keeps values; values/ does the converting.
// Last, the plans that nothing holds back are carried out, and whatever else may concern the chart gets a warning.

import { formatLocation } from "../../errors/errors.js";
import { formatPath, stringAt } from "../../values/path.js";
import { isMap, type Values } from "../../values/value.js";
import type { DraftFile, DocumentPlace } from "./draft.js";
import { argoSourcesOf, gatherValueFiles, isSourceOfChart, planArgoSource } from "./sources/argo-application.js";
import { warnOfOldChart } from "./sources/chart-pin.js";
import { gatherParts, isReleaseOfChart, planRelease } from "./sources/helm-release.js";
import { gatherInflatedValues, planInflatedChart } from "./sources/inflated-chart.js";
import { isKustomizationFile, kustomizationsIn, KustomizeOverlays, type KustomizePatch } from "./sources/kustomize.js";
import { isHelmfile, warnOfLeftovers, warnOfSubchartValues, warnOfTemplate } from "./sources/leftovers.js";
import { hasOtherCharts, isNamedAfterChart } from "./sources/other-charts.js";
import { planOwnObject, relabelTypedList } from "./sources/own-object.js";
import { holdBackForReplacements, replacementTargetsIn } from "./sources/replacements.js";
import { isOwnChart } from "./sources/parent-chart.js";
import { isField, planValuesFiles } from "./sources/values-files.js";
import { ValuesSources } from "./sources/values-from.js";
import { isHelmRelease, isOwnObject, namesChart, namesNoChart, nearMiss } from "./identity.js";
import { fileNameOf, folderOf, type InputFile } from "./input.js";
import type { ConvertJob } from "./job.js";
import { carryOutPlans, ReleasePlan } from "./plan.js";
import { signsAgainst } from "./values/version-signs.js";
import { Workspace } from "./workspace.js";

/** What a chart has beside its Chart.yaml that is no user's values. */
const PART_OF_CHART = /^\/(?:values\.(?:yaml|schema\.json)$|(?:api|templates|crds|cozyrds|tests)\/)/;
const TEMPLATE_ACTION = /\{\{|\{%/;

/**
 * Converts what is the package's in some files, as drafts. Each file that may concern the chart is converted, or has a
 * remark that says why not. `programs` are templates and scripts, which can only be named.
 */
export function convertAll(
  inputs: readonly InputFile[],
  job: ConvertJob,
  programs: readonly InputFile[] = [],
): Workspace {
  const isOfChart = chartFileTest(inputs, job);
  const workspace = new Workspace(
    inputs.filter((input) => !isOfChart(input)),
    job,
  );
  remarkOnUnreadable(workspace);
  for (const program of programs.filter((input) => !isOfChart(input))) warnOfTemplate(program, workspace);

  const plans = [...planObjects(workspace), ...planKustomizations(workspace)];
  const bare = workspace.files.filter((file) => mayBeValues(file, workspace));
  plans.push(...planValuesFiles(bare, workspace));
  carryOutPlans(plans);
  for (const plan of plans) warnOfOldChart(plan);
  for (const object of workspace.objects) relabelTypedList(object, job);

  for (const file of workspace.files) remarkOn(file, workspace);
  return workspace;
}

/** In a repository that serves many charts, a file that is not YAML is probably none of ours, and must not stop the rest. */
function remarkOnUnreadable(workspace: Workspace): void {
  const { unreadable, remarks, job } = workspace;
  const isMixed = unreadable.length > 0 && job.identity.form === "standalone" && hasOtherCharts(workspace);
  for (const { input, error } of unreadable) {
    const isTemplate = TEMPLATE_ACTION.test(input.text) && (input.isFound || /helmfile|\.gotmpl$/i.test(input.path));
    if (isTemplate) {
      warnOfTemplate(input, workspace);
    } else if (isMixed && input.isFound && !isNamedAfterChart(input, job.identity)) {
      const place = formatLocation(error.location ?? { file: input.path });
      remarks.push({ severity: "warning", message: `${place}: not converted: ${error.detail}` });
    } else {
      remarks.push({ severity: "error", message: error.message });
    }
  }
}

/** The chart itself may be in a folder that is converted, as it is or as a vendored subchart. */
function chartFileTest(inputs: readonly InputFile[], job: ConvertJob): (input: InputFile) => boolean {
  const chartFiles = inputs.filter(({ absolutePath }) => fileNameOf(absolutePath) === "Chart.yaml");
  const folders = new Workspace(chartFiles, job).files
    .filter(({ filled: [metadata] }) => metadata !== undefined && isOwnChart(metadata, job))
    .map(({ input }) => folderOf(input.absolutePath));
  return ({ absolutePath, isFound }) =>
    isFound &&
    folders.some((folder) => absolutePath.startsWith(folder) && PART_OF_CHART.test(absolutePath.slice(folder.length)));
}

/** The plan for another chart's release changes nothing. It keeps others from changing what that release reads. */
function planObjects(workspace: Workspace): ReleasePlan[] {
  const { identity } = workspace.job;
  const overlays = new KustomizeOverlays(workspace);
  const releases = workspace.objects.filter((object) => isHelmRelease(object.value) && !overlays.isPatch(object));
  const sources = new ValuesSources(workspace, releases);
  const unlisted = releases.filter((release) => namesNoChart(release.value));

  const plans: ReleasePlan[] = [];
  const newPlan = (owner: DocumentPlace): ReleasePlan => {
    const plan = new ReleasePlan(workspace, owner);
    plans.push(plan);
    return plan;
  };
  for (const object of workspace.objects) {
    if (isOwnObject(object.value, identity)) planOwnObject(newPlan(object), { isPatch: overlays.isPatch(object) });
    const miss = nearMiss(object.value, identity);
    if (miss && !object.at("kind").string?.endsWith("List")) {
      object.report.add("warning", [miss.field], `left alone: ${miss.reason}`);
    }
    for (const source of overlays.isPatch(object) ? [] : argoSourcesOf(object)) {
      const plan = newPlan(object);
      if (isSourceOfChart(source, identity)) {
        planArgoSource(plan, source, overlays.chainsOf(object));
        warnOfNamesake(plan);
      } else {
        warnOfSubchartValues(gatherValueFiles(plan, source).layers, workspace.job);
      }
    }
  }
  for (const release of identity.form === "crd" ? [] : releases.filter((each) => !unlisted.includes(each))) {
    const context = { sources, chains: [...overlays.chainsOf(release), ...unlistedPatchesOf(release, unlisted)] };
    const plan = newPlan(release);
    if (isReleaseOfChart(release, workspace)) {
      planRelease(plan, context);
      warnOfNamesake(plan);
    } else {
      warnOfSubchartValues(gatherParts(plan, context).lower.flat(), workspace.job);
    }
  }
  const targets = replacementTargetsIn(workspace);
  for (const plan of plans.filter(({ hasChanges }) => hasChanges)) holdBackForReplacements(plan, targets);
  return plans;
}

/** A release that names the chart may be of an umbrella chart with the same name, which has our values one key down. */
function warnOfNamesake({ parts, workspace: { job } }: ReleasePlan): void {
  if (!job.identity.names.some((name) => isField(name, job))) warnOfSubchartValues(parts, job);
}

/** A HelmRelease with no chart can only be a patch, even if we have not seen the kustomization that lists it. */
function unlistedPatchesOf(release: DocumentPlace, unlisted: readonly DocumentPlace[]): KustomizePatch[][] {
  const agrees = (other: DocumentPlace, field: string): boolean => {
    const [own, theirs] = [release, other].map(({ value }) => stringAt(value, "metadata", field));
    return own === theirs || (field === "namespace" && (own === undefined || theirs === undefined));
  };
  return unlisted
    .filter((other) => agrees(other, "name") && agrees(other, "namespace"))
    .map((body) => [{ body, entry: body }]);
}

function planKustomizations(workspace: Workspace): ReleasePlan[] {
  const items = kustomizationsIn(workspace).flatMap((top) => top.at("helmCharts").items);
  return items.flatMap((item) => {
    const plan = new ReleasePlan(workspace, item);
    if (namesChart(item.at("name").string, workspace.job.identity)) {
      planInflatedChart(plan);
      return [plan];
    }
    warnOfSubchartValues(gatherInflatedValues(plan), workspace.job);
    return plan.isHeldBack ? [] : [plan];
  });
}

function hasManifests({ filled }: DraftFile, workspace: Workspace): boolean {
  return filled.some(({ value }) => workspace.isManifest(value));
}

/** Whether a file is of a kind that holds no values at its top. */
function isStructural(file: DraftFile): boolean {
  return isKustomizationFile(file) || isHelmfile(file) || fileNameOf(file.input.absolutePath) === "Chart.yaml";
}

function mayBeValues(file: DraftFile, workspace: Workspace): boolean {
  const isClaimed = file.documents.some(({ top }) => workspace.isClaimed(top));
  return !isClaimed && !hasManifests(file, workspace) && !isStructural(file);
}

function remarkOn(file: DraftFile, workspace: Workspace): void {
  const { job } = workspace;
  const isBare = !hasManifests(file, workspace) && !isStructural(file);
  for (const { top, value, result, repeatedKeys } of file.documents) {
    const repeats = repeatedKeys.map((path) => ({
      path,
      detail: `${formatPath(path)} is repeated; only the last counts`,
    }));
    if (result !== undefined) top.report.addFaults("warning", repeats);
    if (value === null || workspace.isClaimed(top)) continue;

    const wasNamed = warnOfLeftovers(top, workspace);
    if (wasNamed || result !== undefined || workspace.isManifest(value) || isStructural(file)) continue;
    if (!isBare) top.report.add("warning", [], "left alone: it has no apiVersion and kind");
    else if (isMap(value) && hasKnownVersion(value, job)) {
      top.report.add("warning", [], "left alone: most of its keys are not fields of this package");
    }
  }
}

/** Whether `_version`, `--from` or a key of another version says what version some values are in. */
function hasKnownVersion(values: Values, job: ConvertJob): boolean {
  return (values._version ?? job.from ?? signsAgainst(values, job.converter, job.to)[0]) !== undefined;
}
