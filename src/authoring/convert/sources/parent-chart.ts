// Which chart a values file belongs to, by the Chart.yaml near it: this one, an umbrella chart over it, or another.

import { isMap } from "../../../values/value.js";
import type { DocumentPlace, DraftFile } from "../draft.js";
import { fileNameOf, folderOf } from "../input.js";
import type { ConvertJob } from "../job.js";
import type { Workspace } from "../workspace.js";

function chartIn(folder: string, workspace: Workspace): DocumentPlace | undefined {
  const metadata = workspace.fileAt(`${folder}/Chart.yaml`)?.filled[0];
  return isMap(metadata?.value) ? metadata : undefined;
}

/** The Chart.yaml in a file's folder, or above it for a file in `ci/`. */
export function chartBeside({ input }: DraftFile, workspace: Workspace): DocumentPlace | undefined {
  const folder = folderOf(input.absolutePath);
  return chartIn(fileNameOf(folder) === "ci" ? folderOf(folder) : folder, workspace);
}

/** An umbrella chart may keep values further down, as in `env/prod.yaml`. The nearest Chart.yaml counts. */
export function dependenciesAbove({ input }: DraftFile, workspace: Workspace): Map<string, DocumentPlace> {
  let folder = folderOf(input.absolutePath);
  while (folder !== "" && chartIn(folder, workspace) === undefined) folder = folderOf(folder);
  return dependenciesIn(chartIn(folder, workspace), workspace.job);
}

/** Where a Chart.yaml depends on the chart, by the key of its values: the alias, or else the name. */
export function dependenciesIn(
  parent: DocumentPlace | undefined,
  { identity }: ConvertJob,
): Map<string, DocumentPlace> {
  const own = parent?.at("dependencies").items.filter((each) => identity.names.includes(each.at("name").string ?? ""));
  return new Map(own?.map((each) => [each.at("alias").string ?? each.at("name").string ?? "", each]));
}

/** Whether a Chart.yaml is the chart's. An umbrella chart often has the name of the one that it wraps. */
export function isOwnChart(metadata: DocumentPlace, job: ConvertJob): boolean {
  return job.identity.names.includes(metadata.at("name").string ?? "") && dependenciesIn(metadata, job).size === 0;
}
