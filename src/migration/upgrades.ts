import { listAt, stringAt, valueAt } from "../values/path.js";
import type { Value, Values } from "../values/value.js";
import { generationOf } from "./reverts.js";

/** The reasons that helm-controller gives when Helm ran and failed, or had to be undone. */
const FAILURE = /^(Upgrade|Install|Test)Failed$|^(Rollback|Uninstall)(Succeeded|Failed)$|^RetriesExceeded$/;
/** Failures count only while they are at least one in this many, so that a fleet's few sick releases do not. */
const WINDOW_PER_FAILURE = 4;

/** Follows what Flux makes of the releases that were just migrated. */
export class Upgrades {
  readonly #maxFailures: number;
  /** The generation that we wrote, for each release that Flux has yet to report on. */
  readonly #awaited = new Map<string, number>();
  readonly #verdicts: { key: string; hasFailed: boolean }[] = [];

  constructor(maxFailures: number) {
    this.#maxFailures = maxFailures;
  }

  recordWrite(key: string, release: Values): void {
    if (this.#maxFailures > 0) this.#awaited.set(key, generationOf(release));
  }

  /** Whether a report on a generation of a release could be the one that is missing. */
  awaits(key: string, reportedGeneration: number): boolean {
    const generation = this.#awaited.get(key);
    return generation !== undefined && reportedGeneration >= generation;
  }

  /** Takes in a release, or that it is gone. Gives the keys of the failed ones when they become too many. */
  observe(key: string, release: Values | undefined): string[] | undefined {
    const generation = this.#awaited.get(key);
    if (generation === undefined) return undefined;
    const hasFailed = release && verdictOn(release, generation);
    if (release === undefined || hasFailed !== undefined) this.#awaited.delete(key);
    if (hasFailed === undefined) return undefined;

    this.#verdicts.push({ key, hasFailed });
    if (this.#verdicts.length > WINDOW_PER_FAILURE * this.#maxFailures) this.#verdicts.shift();
    const failed = this.#verdicts.filter((verdict) => verdict.hasFailed).map((verdict) => verdict.key);
    return failed.length >= this.#maxFailures ? failed : undefined;
  }
}

/** The latest generation of a release that Flux has said anything about. */
export function reportedGenerationOf(release: Values): number {
  return listAt(release, "status", "conditions").reduce<number>(
    (latest, condition) => Math.max(latest, observedBy(condition, release)),
    0,
  );
}

function observedBy(condition: Value, release: Values): number {
  return Number(valueAt(condition, "observedGeneration") ?? valueAt(release, "status", "observedGeneration")) || 0;
}

/** Whether the upgrade failed. An older failure says nothing: until it is migrated, the guard fails every release. */
function verdictOn(release: Values, generation: number): boolean | undefined {
  for (const condition of listAt(release, "status", "conditions")) {
    if (observedBy(condition, release) < generation) continue;
    const [type, status, reason = ""] = ["type", "status", "reason"].map((field) => stringAt(condition, field));
    if ((type === "Ready" || type === "Released") && status === "False" && FAILURE.test(reason)) return true;
    if (type === "Ready" && status === "True") return false;
  }
  return undefined;
}
