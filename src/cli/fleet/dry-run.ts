import { createTwoFilesPatch } from "diff";
import type { Definition } from "../../definitions/types.js";
import { objectKey } from "../../kube/informer.js";
import type { Move } from "../../migration/state.js";
import { standingOf } from "../../migration/summary.js";
import { findUnlabelled, survey } from "../../migration/survey.js";
import { storedOf } from "../../releases/stored.js";
import type { Values } from "../../values/value.js";
import { writeYaml } from "../../values/yaml/index.js";
import type { ConnectedFleet } from "./kinds.js";
import type { KindReport, ReleaseReport } from "./report.js";

export interface DryRunOptions {
  definitions: readonly Definition[];
  /** Every kind in the cluster. A release of one of them is not unlabelled, whichever chart it uses. */
  known: readonly Definition[];
  setAside?: boolean | undefined;
  /** Values hold passwords, so they are shown only on request. */
  diff?: boolean | undefined;
}

export async function dryRun(fleet: ConnectedFleet, options: DryRunOptions): Promise<KindReport[]> {
  const { definitions, known, setAside } = options;
  const kinds = definitions.filter(({ converter }) => converter.versions.length > 1);
  const unlabelled = await findUnlabelled(fleet, { kinds, known });
  const reports: KindReport[] = [];
  for (const definition of definitions) {
    const releases: ReleaseReport[] = [];
    for await (const { release, state } of survey(fleet, { definition, charts: fleet.charts, setAside })) {
      const move = "move" in state ? state.move : undefined;
      const diff = move && options.diff ? diffOf(release, move) : undefined;
      releases.push({ ...standingOf(definition, release, state), setAside: move?.setAside, diff });
    }
    reports.push({ definition, releases, unlabelled: unlabelled.get(definition) });
  }
  return reports;
}

function diffOf(release: Values, { stored, to }: Move): string {
  const key = objectKey(release);
  const patch = createTwoFilesPatch(
    key,
    `${key} (${to})`,
    writeYaml(storedOf(release).values),
    writeYaml(stored.values),
  );
  return patch.replace(/^=+\n/, "");
}
