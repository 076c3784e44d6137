import { createTwoFilesPatch } from "diff";
import type { Definition } from "../../definitions/types.js";
import { objectKey } from "../../kube/informer.js";
import { applyMove, type Move } from "../../migration/move.js";
import { earlierForms } from "../../migration/record/originals.js";
import type { Permissions } from "../../migration/state.js";
import { standingOf } from "../../migration/summary.js";
import { findUnlabelled, survey } from "../../migration/survey.js";
import { storedOf } from "../../releases/stored.js";
import { CozyschemaError, redactedMessage } from "../../errors/errors.js";
import type { Values } from "../../values/value.js";
import { writeYaml } from "../../values/yaml/index.js";
import type { ConnectedFleet } from "./kinds.js";
import type { Renderer } from "./render.js";
import type { KindReport, ReleaseReport } from "./report.js";

export interface DryRunOptions extends Permissions {
  definitions: readonly Definition[];
  /** Every kind in the cluster. A release of one of them is not unlabelled, whichever chart it uses. */
  known: readonly Definition[];
  /** Values hold passwords, so they are shown only on request. */
  diff?: boolean | undefined;
  renderer?: Renderer | undefined;
}

export async function dryRun(fleet: ConnectedFleet, options: DryRunOptions): Promise<KindReport[]> {
  const { definitions, known, setAside, redo, renderer } = options;
  const kinds = definitions.filter(({ converter }) => converter.versions.length > 1);
  const unlabelled = await findUnlabelled(fleet, { kinds, known });
  const reports: KindReport[] = [];
  for (const definition of definitions) {
    const releases: ReleaseReport[] = [];
    const toRender: { before: Values; after: Values }[] = [];
    for await (const { release, state } of survey(fleet, { definition, charts: fleet.charts, setAside, redo })) {
      const move = "move" in state ? state.move : undefined;
      releases.push({
        ...standingOf(definition, release, state),
        setAside: move?.setAside,
        noWayBack: move && findNoWayBack(definition, release, move),
        diff: move && options.diff ? diffOf(release, move) : undefined,
      });
      const staysBehind = ["blocked", "held", "waiting", "paused"].includes(state.kind);
      if (renderer && !staysBehind) toRender.push({ before: release, after: move?.result ?? release });
    }
    const renders = await renderer?.compare(definition, toRender);
    reports.push({ definition, releases, unlabelled: unlabelled.get(definition), renders });
  }
  return reports;
}

/** Why no conversion would take a release back from where it is going. Its originals do, but only until it is edited. */
function findNoWayBack(definition: Definition, release: Values, move: Move): string | undefined {
  const { from, to, isBack, result } = move;
  if (isBack || from === to) return undefined;
  let obstacle: string;
  try {
    const { setAside } = definition.converter.migrate(storedOf(result), from);
    if (setAside.length === 0) return undefined;
    obstacle = `${from} cannot express ${setAside.join(", ")}`;
  } catch (error) {
    if (!(error instanceof CozyschemaError)) throw error;
    obstacle = redactedMessage(error);
  }
  const keepsOriginals = earlierForms(applyMove(definition, release, move)).length > 0;
  return `it could not come back to ${from}${keepsOriginals ? " once it has been edited" : ""}: ${obstacle}`;
}

function diffOf(release: Values, { result, to }: Move): string {
  const key = objectKey(release);
  const before = writeYaml(storedOf(release).values);
  const after = writeYaml(storedOf(result).values);
  return createTwoFilesPatch(key, `${key} (${to})`, before, after).replace(/^=+\n/, "");
}
