import { CozyschemaError } from "../../../errors/errors.js";
import { type Path, valueAt } from "../../../values/path.js";
import { isEqual, isMap, type Values } from "../../../values/value.js";
import type { DraftFile, DocumentPlace } from "../draft.js";
import type { ReleasePlan } from "../plan.js";
import { DocumentReport } from "../report.js";
import { askForVersion, chooseVersion } from "../values/choose-version.js";
import type { ConvertedLayer } from "../values/layers.js";
import type { ValuesConversion } from "../values/migrate-values.js";

/** The documents of a values file are layers, since Helm merges them. An empty file is one empty layer. */
export function layersOfFile(file: DraftFile): DocumentPlace[] {
  const { filled } = file;
  return filled.length > 0 ? filled : file.documents.slice(0, 1).map(({ top }) => top);
}

/** The values at each place. Gives nothing when it reports that one holds something else. */
export function valuesAt(places: readonly DocumentPlace[]): Values[] | undefined {
  const layers = places.map(({ value }) => value ?? {});
  if (layers.every(isMap)) return layers;
  const place = places.find(({ value }) => !isMap(value ?? {}));
  place?.report.add("error", [], 'values must be a map, with lines like "key: value"');
  return undefined;
}

/** A report on merged values. It points at the highest layer that has the most of a path. */
export function mergedReport(places: readonly DocumentPlace[], plan: ReleasePlan): DocumentReport {
  const holderOf = (path: Path): DocumentPlace | undefined =>
    places.findLast(({ value }) => valueAt(value, ...path) !== undefined) ??
    (path.length > 0 ? holderOf(path.slice(0, -1)) : places.at(-1));
  return new DocumentReport(plan.workspace.remarks, (path) => {
    const { document, path: prefix } = holderOf(path) ?? plan.owner;
    return document.locate([...prefix, ...path]);
  });
}

/** The conversion for some layers. Where their version is open, it asks for `--from` or holds the plan back. */
export function conversionFor(
  layers: readonly Values[],
  plan: ReleasePlan,
  report: DocumentReport,
): ValuesConversion | undefined {
  const job = { ...plan.workspace.job, isSparse: true };
  const choice = chooseVersion(layers, job, report);
  if (choice.kind === "known") return { ...job, from: choice.version };
  if (choice.kind === "failed") return undefined;
  if (!plan.owner.input.isFound) askForVersion(choice.reason, plan.owner.input.path);
  plan.holdBack(plan.owner, choice.reason);
  return undefined;
}

/** A place that is empty or absent stays so if it has nothing to hold. */
export function planLayers(
  plan: ReleasePlan,
  places: readonly DocumentPlace[],
  layers: readonly ConvertedLayer[],
): void {
  for (const [index, { values, moves }] of layers.entries()) {
    const place = places[index];
    if (place && (isMap(place.value) || !isEqual(values, {}))) plan.change(place, values, moves);
  }
}

/** Runs a step whose failure is no mistake of the user's, so that it holds a release back instead of being an error. */
export function unlessHeldBack<T>(plan: ReleasePlan, place: DocumentPlace, step: () => T): T | undefined {
  try {
    return step();
  } catch (error) {
    if (!(error instanceof CozyschemaError) || error.code === "usage") throw error;
    plan.holdBack(place, error.message);
    return undefined;
  }
}
