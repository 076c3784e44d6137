import { LRUCache } from "lru-cache";
import { generationOf } from "../../apimachinery/metadata.js";
import type { Definition } from "../../definitions/types.js";
import { hash } from "../../host/index.js";
import { goalOf } from "../../releases/chart-version.js";
import { mapAt, stringAt } from "../../values/path.js";
import type { Values } from "../../values/value.js";
import { assess, countedVersion, findChartAhead, type MigrationState, type AssessmentInput } from "../state.js";
import { isSuspended } from "../verdict.js";
import { describeUndeployed } from "./deployment.js";

const MAX_REMEMBERED = 20_000;
/** The state that is shown for a release which is too large to convert on the main thread. */
const NOT_ASSESSED: MigrationState = {
  kind: "waiting",
  cause: "chart-unknown",
  reason: "if it is blocked or held, its events say why",
};

interface ConditionText {
  reason: "Blocked" | "Held" | "Waiting" | "Suspended";
  message: string;
}

/** Telling a blocked release from a waiting one takes a conversion, which a list should not repeat. */
const knownTexts = new WeakMap<Definition, LRUCache<string, { text: ConditionText | undefined }>>();

/** Tells a tenant what keeps an application from being migrated or deployed, and what that means for an edit. */
export function migratedCondition(
  input: AssessmentInput,
  fitsMainThread: (release: Values) => boolean,
): Values | undefined {
  const { release } = input;
  const finding = conditionTextOf(input, fitsMainThread);
  if (finding === undefined) return undefined;
  // Nobody has noted when it began, and the time must not change from one read to the next.
  const lastTransitionTime = stringAt(release, "metadata", "creationTimestamp") ?? "";
  return {
    type: "Migrated",
    status: "False",
    ...finding,
    observedGeneration: generationOf(release),
    lastTransitionTime,
  };
}

function conditionTextOf(
  input: AssessmentInput,
  fitsMainThread: (release: Values) => boolean,
): ConditionText | undefined {
  const { definition, release, chart } = input;
  const { converter } = definition;
  if (isSuspended(release) && converter.versions.length > 1) {
    const message = "Its release is suspended. An edit is stored, but not deployed until an operator resumes it.";
    return { reason: "Suspended", message };
  }
  const isAtGoal = countedVersion(converter, release) === goalOf(definition);
  if (isAtGoal && findChartAhead(definition, chart) === undefined) return undefined;

  // With `max` instead, each definition would take the memory for all of its entries at once.
  const known = knownTexts.get(definition) ?? new LRUCache({ maxSize: MAX_REMEMBERED, sizeCalculation: () => 1 });
  knownTexts.set(definition, known);
  const { uid, generation, labels, annotations } = mapAt(release, "metadata") ?? {};
  const key = hash("sha256", JSON.stringify([uid, generation, labels, annotations, chart]), "base64url");
  const remembered = known.get(key);
  if (remembered !== undefined) return remembered.text;

  const obstacle = describeUndeployed(definition, release, chart);
  const state = isAtGoal || fitsMainThread(release) ? assess(input) : NOT_ASSESSED;
  const text = describeState(state, { goal: goalOf(definition), obstacle });
  known.set(key, { text });
  return text;
}

function describeState(
  state: MigrationState,
  { goal, obstacle }: { goal: string; obstacle: string | undefined },
): ConditionText | undefined {
  const effect = obstacle === undefined ? "An edit is deployed as usual." : `An edit is stored, but ${obstacle}.`;
  switch (state.kind) {
    case "blocked": {
      const advice = "What runs stays as it is, and an edit may be refused unless it puts that right.";
      return { reason: "Blocked", message: `It cannot be migrated to ${goal}: ${state.reason}. ${advice}` };
    }
    case "held": {
      const { from, to, setAside } = state.move;
      const finding = `It cannot go back to ${to}, which cannot express ${setAside.join(", ")}.`;
      return { reason: "Held", message: `${finding} Change that through ${from}. ${effect}` };
    }
    case "pending":
    case "paused": {
      const when = state.kind === "paused" ? "when its operator lets it" : "in its turn";
      const edit = "What runs stays as it is. An edit of the spec migrates it at once, and is then deployed.";
      return { reason: "Waiting", message: `It will be migrated ${when}. ${edit}` };
    }
    case "waiting": {
      const isChartAhead = state.cause === "chart-ahead" || state.cause === "pinned";
      const finding = isChartAhead ? "Its chart is ahead of it" : `It is not in ${goal} yet: ${state.reason}`;
      return { reason: "Waiting", message: `${finding}. ${effect}` };
    }
    default:
      return undefined;
  }
}
