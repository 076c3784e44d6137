import { existsSync } from "node:fs";
import { join } from "node:path";
import type { OpenPackage } from "../../definitions/package.js";
import { EXPECTS_ANNOTATION } from "../../releases/chart-version.js";
import { CozyschemaError, unlessRefused } from "../../errors/errors.js";
import { mapAt } from "../../values/path.js";
import { isMap, type Value } from "../../values/value.js";
import { type LocalChart, readChart, subchartKeys } from "../chart.js";
import { editYaml } from "../files/edit-yaml.js";
import { editedFile, type GeneratedFile, isStale, wholeFile } from "../files/generated-file.js";
import { readTextFile } from "../../definitions/text-file.js";
import { parseJson } from "../../values/json.js";
import { isEarlyDraft } from "../init/helm-reading.js";
import { withoutOpenMarks } from "../init/open-objects.js";
import { type Guard, GUARD_FILE, guardFiles, guardOf } from "./guard.js";
import { valuesSchemaText } from "./values-schema.js";

/**
 * values.schema.json, the guard and the annotation in Chart.yaml. A package with no chart has none of them, and the
 * values.schema.json of a standalone one is its maintainer's.
 */
export async function chartFiles(pkg: OpenPackage, options: { guard?: boolean | undefined }): Promise<GeneratedFile[]> {
  const chart = await readChart(pkg.dir);
  if (chart === undefined) return [];
  const { dir } = pkg;
  const guard = chooseGuard(pkg, options.guard);
  const chartFile = join(dir, "Chart.yaml");
  return Promise.all([
    editedFile(chartFile, (text = "") => editYaml(text, (metadata) => annotate(metadata, guard), chartFile)),
    ...(pkg.mode === "standalone" ? [] : [valuesSchemaFile(pkg, chart, guard)]),
    ...[...(await guardFiles(chart, guard, pkg))].map(([path, text]) => wholeFile(join(dir, path), text)),
  ]);
}

async function valuesSchemaFile(
  { converter, dir }: OpenPackage,
  chart: LocalChart,
  guard: Guard | undefined,
): Promise<GeneratedFile> {
  const path = join(dir, "values.schema.json");
  const { schema } = converter.version(converter.storageVersion);
  // A file that is not JSON is replaced like any other.
  const present = (await readTextFile(path))?.text ?? "";
  const declaresDraft = isEarlyDraft(mapAt(unlessRefused(() => parseJson(present))));
  const options = { guard, subcharts: await subchartKeys(chart), declaresDraft };
  // The file that `init` read has no marks on its open objects, and Helm needs none, so it can stay as it is.
  const unmarked = await wholeFile(path, valuesSchemaText(withoutOpenMarks(schema), options));
  return isStale(unmarked) ? wholeFile(path, valuesSchemaText(schema, options)) : unmarked;
}

/** A package with one version needs no guard, but keeps one that it has. */
export function chooseGuard({ converter, dir }: OpenPackage, isWanted?: boolean): Guard | undefined {
  const isNeeded = converter.versions.length > 1;
  if (isNeeded && isWanted === false) {
    throw new CozyschemaError("usage", "--no-guard is for a package with one version; this one has several");
  }
  const hasGuard = existsSync(join(dir, GUARD_FILE));
  return (isWanted ?? (isNeeded || hasGuard)) ? guardOf(converter) : undefined;
}

function annotate(metadata: Value, guard: Guard | undefined): Value {
  if (!isMap(metadata)) return metadata;
  const annotations = mapAt(metadata, "annotations") ?? {};
  if (guard) return { ...metadata, annotations: { ...annotations, [EXPECTS_ANNOTATION]: guard.version } };
  if (annotations[EXPECTS_ANNOTATION] === undefined) return metadata;
  delete annotations[EXPECTS_ANNOTATION];
  if (Object.keys(annotations).length === 0) delete metadata.annotations;
  return metadata;
}
