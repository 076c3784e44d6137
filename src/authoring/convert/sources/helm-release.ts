import { PLATFORM_VALUES, preservedOf, withStored } from "../../../releases/stored.js";
import { mapAt, valueAt } from "../../../values/path.js";
import { isEqual, isMap, type Values } from "../../../values/value.js";
import type { DraftFile, DocumentPlace } from "../draft.js";
import { isReleaseOf } from "../identity.js";
import type { ReleasePlan } from "../plan.js";
import { type ConvertedStack, convertStack } from "../values/convert-stack.js";
import { mergeLayers } from "../values/merge.js";
import type { ValuesConversion } from "../values/migrate-values.js";
import { formatSetPath, parseSetPath } from "../../../values/set-syntax.js";
import { convertSettings, type Setting, UNKNOWN_VALUE, withSettings } from "../values/settings.js";
import type { Workspace } from "../workspace.js";
import type { KustomizePatch } from "./kustomize.js";
import { readPatch, valuesFromOf, type ValuesPatch } from "./patches.js";
import { conversionFor, layersOfFile, mergedReport, planLayers, unlessHeldBack, valuesAt } from "./stack-of-places.js";
import { holdBackForUnseen, type Unseen } from "./unseen-values.js";
import type { ValuesSources } from "./values-from.js";

/** Where the values of a HelmRelease are, besides its own `spec.values`. */
interface ReleaseParts {
  /** The layers that `valuesFrom` gives. There is another list for each ConfigMap that an overlay brings of its own. */
  lower: DocumentPlace[][];
  /** The entries of `valuesFrom` that have a `targetPath`. */
  targets: { place: DocumentPlace; setting: Setting }[];
  /** The entries whose content is not among the files. */
  unseen: Unseen[];
  /** Each sequence of patches to the values. The first is empty. */
  chains: ValuesPatch[][];
  unreadable: { place: DocumentPlace; reason: string }[];
}

export interface ReleaseContext {
  sources: ValuesSources;
  chains: KustomizePatch[][];
}

export function isReleaseOfChart(release: DocumentPlace, workspace: Workspace): boolean {
  return isReleaseOf(release.value, workspace.job.identity, ociSourceOf(release, workspace)?.at("url").string);
}

/** The `spec` of the OCIRepository that a release's `chartRef` names. */
function ociSourceOf(release: DocumentPlace, workspace: Workspace): DocumentPlace | undefined {
  const reference = release.at("spec", "chartRef");
  if (reference.at("kind").string !== "OCIRepository") return undefined;
  const isSource = (object: DocumentPlace): boolean =>
    object.at("kind").string === "OCIRepository" &&
    object.at("metadata", "name").string === reference.at("name").string;
  return workspace.objects.find(isSource)?.at("spec");
}

function chartPinOf({ owner, workspace }: ReleasePlan): DocumentPlace | undefined {
  const ref = ociSourceOf(owner, workspace)?.at("ref");
  const places = [owner.at("spec", "chart", "spec", "version"), ref?.at("semver"), ref?.at("tag")];
  return places.find((place) => place?.value !== undefined);
}

/** Finds all that gives a release values, and counts it as part of the plan. */
export function gatherParts(plan: ReleasePlan, { sources, chains }: ReleaseContext): ReleaseParts {
  const parts: ReleaseParts = { lower: [[]], targets: [], unseen: [], chains: [], unreadable: [] };
  for (const entry of plan.owner.at("spec", "valuesFrom").items) {
    const targetPath = entry.at("targetPath");
    if (targetPath.string) {
      const path = parseSetPath(targetPath.string);
      if (path) parts.targets.push({ place: targetPath, setting: { path, value: UNKNOWN_VALUE } });
      else parts.unreadable.push({ place: targetPath, reason: "its targetPath is not a path" });
    } else if (entry.at("kind").string !== PLATFORM_VALUES.kind || entry.at("name").string !== PLATFORM_VALUES.name) {
      const files = sources.of(entry, plan.owner).map(({ file }) => file);
      addValuesFrom(parts, entry, files);
    }
  }

  for (const chain of chains) {
    const patches = chain.map(readPatch);
    // The earlier patches of a chain are each the last of a shorter one.
    const last = patches.at(-1);
    const { body, entry } = chain.at(-1) ?? { body: undefined, entry: plan.owner };
    if (typeof last === "string") parts.unreadable.push({ place: body ?? entry, reason: last });
    if (chain.length === 0 || typeof last === "object") {
      parts.chains.push(patches.filter((patch) => typeof patch === "object"));
    }
    if (body) plan.workspace.claim(body);
    // Such a patch holds the release back, and what it adds must stay as it is with the rest.
    const added = (body ? valuesFromOf(body) : []).flatMap((each) => sources.of(each, plan.owner));
    for (const layer of added.flatMap(({ file }) => (file ? layersOfFile(file) : []))) plan.include(layer);
  }
  for (const place of [...parts.lower.flat(), ...parts.chains.flat().map((patch) => patch.place)]) plan.include(place);
  return parts;
}

/** Adds what one entry of `valuesFrom` may mean. The first file goes on every list of layers, and each other starts one. */
function addValuesFrom(parts: ReleaseParts, entry: DocumentPlace, files: readonly (DraftFile | undefined)[]): void {
  const [first, ...others] = files.flatMap((file) => (file ? [layersOfFile(file)] : []));
  const name = `the ${entry.at("kind").string} ${entry.at("name").string} of its valuesFrom`;
  if (first === undefined || files.includes(undefined)) parts.unseen.push({ entry, name });
  const [usual = []] = parts.lower;
  const extended = parts.lower.map((layers) => [...layers, ...(first ?? [])]);
  parts.lower = [...extended, ...others.map((own) => [...usual, ...own])];
}

/** Plans a HelmRelease of the chart, with its `valuesFrom` and the patches of its overlays. */
export function planRelease(plan: ReleasePlan, context: ReleaseContext): void {
  const inline = plan.owner.at("spec", "values");
  plan.workspace.claim(plan.owner);
  plan.include(inline);
  plan.chartPin = chartPinOf(plan);
  const parts = gatherParts(plan, context);
  const [own] = valuesAt([inline]) ?? [];
  const lower = valuesAt(parts.lower.flat());
  if (own === undefined || lower === undefined) return;

  const variants = parts.chains.map((chain) => patchedBy(chain, own, plan));
  const all = [...lower, ...variants.filter(isMap), withSettings({}, settingsOf(parts))];
  const conversion = releaseConversion(all, plan, [...parts.lower.flat(), inline]);
  if (conversion === undefined) return;
  if (conversion.from !== conversion.to) holdBackIfIncomplete(plan, parts, { own, conversion });
  for (const layers of plan.isHeldBack ? [] : parts.lower) planOverlays(plan, { parts, layers, own }, conversion);
}

function settingsOf({ targets }: ReleaseParts): Setting[] {
  return targets.map(({ setting }) => setting);
}

function patchedBy(chain: readonly ValuesPatch[], own: Values, plan: ReleasePlan): Values | undefined {
  let values = own;
  for (const patch of chain) {
    const next = patch.apply(values);
    if (next === undefined) {
      plan.holdBack(patch.place, "this patch does not apply, or does more than to add, replace and remove values");
      return undefined;
    }
    values = next;
  }
  return values;
}

/** To the controller, a release with no `_version` is of the legacy version. Nothing stamps a standalone chart's. */
function releaseConversion(
  layers: readonly Values[],
  plan: ReleasePlan,
  places: readonly DocumentPlace[],
): ValuesConversion | undefined {
  const { job } = plan.workspace;
  const report = mergedReport(places, plan);
  const values = mergeLayers(layers);
  if (job.identity.form === "standalone" || (values._version ?? job.from) !== undefined) {
    return conversionFor(layers, plan, report);
  }
  const from = report.catching([], () => job.converter.storedVersion({ values }));
  return from === undefined ? undefined : { ...job, isSparse: true, from };
}

function holdBackIfIncomplete(
  plan: ReleasePlan,
  parts: ReleaseParts,
  { own, conversion }: { own: Values; conversion: ValuesConversion },
): void {
  for (const { place, reason } of parts.unreadable) plan.holdBack(place, reason);
  const [layers = []] = parts.lower;
  const below = mergeLayers([...(valuesAt(layers) ?? []), own]);
  holdBackForUnseen(plan, parts.unseen, below, conversion);
  for (const { place, setting } of parts.targets) {
    const [moved] = unlessHeldBack(plan, place, () => convertSettings(below, [setting], conversion))?.settings ?? [];
    if (!plan.isHeldBack || moved === undefined || isEqual([...moved.path], [...setting.path])) continue;
    const detail = `targetPath ${place.string} names the shape of ${conversion.from}, and must change with the rest`;
    place.report.add("warning", [], detail);
  }
}

/** Converts the release as it is written and as each overlay has it. A patch becomes the difference between two of them. */
function planOverlays(
  plan: ReleasePlan,
  { parts, layers, own }: { parts: ReleaseParts; layers: DocumentPlace[]; own: Values },
  conversion: ValuesConversion,
): void {
  const inline = plan.owner.at("spec", "values");
  const isStored = conversion.identity.form === "application";
  const mayBePartial = parts.chains.length > 1 || parts.unseen.length > 0;
  const convert = (chain: readonly ValuesPatch[]): ConvertedStack | undefined => {
    const report = mergedReport([...layers, inline, ...chain.map(({ place }) => place)], plan);
    const stack = report.catching([], () => ({
      layers: [...(valuesAt(layers) ?? []), patchedBy(chain, own, plan) ?? {}],
      settings: settingsOf(parts),
      preserved: isStored ? preservedOf(mapAt(plan.owner.value) ?? {}) : undefined,
    }));
    return stack && convertStack(stack, conversion, { report, isStored, isStamped: isStored, mayBePartial });
  };

  const base = convert([]);
  if (base === undefined) return;
  planLayers(plan, [...layers, inline], base.layers);
  for (const [index, { place }] of parts.targets.entries()) {
    plan.change(place, formatSetPath(base.settings[index]?.path ?? []));
  }
  if (isStored) planPreserved(plan, base.preserved);

  for (const chain of parts.chains) {
    const patch = chain.at(-1);
    const earlier = chain.slice(0, -1);
    if (patch === undefined) continue;
    const overlay = convert(chain);
    const top = overlay?.layers.at(-1);
    const withoutPatch = earlier.length === 0 ? base : convert(earlier);
    const below = withoutPatch?.layers.at(-1);
    if (overlay === undefined || top === undefined || below === undefined) continue;
    if (!isEqual(pathsOf(overlay), pathsOf(base))) {
      plan.holdBack(patch.place, "with this patch, a targetPath would have to name another item of a list");
    }
    const old = patchedBy(earlier, own, plan) ?? {};
    patch.rewrite({ old, below: below.values, goal: top.values, moves: top.moves }, plan);
  }
}

function pathsOf({ settings }: ConvertedStack): string[] {
  return settings.map(({ path }) => formatSetPath(path));
}

function planPreserved(plan: ReleasePlan, preserved: Values | undefined): void {
  const release = mapAt(plan.owner.value) ?? {};
  if (isEqual(preserved, preservedOf(release))) return;
  const annotations = valueAt(
    withStored(release, { values: {}, ...(preserved && { preserved }) }),
    "metadata",
    "annotations",
  );
  plan.change(plan.owner.at("metadata", "annotations"), annotations);
}
