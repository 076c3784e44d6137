import { generationOf } from "../apimachinery/metadata.js";
import { revisionOf } from "../definitions/history.js";
import type { Definition } from "../definitions/types.js";
import { memoize } from "../host/memoize.js";
import { type Chart, goalOf } from "../releases/chart-version.js";
import { describeSource, sourceOf } from "../releases/charts/source.js";
import { stringAt } from "../values/path.js";
import type { Values } from "../values/value.js";
import { verdictsCountFrom } from "./controls.js";
import { readRecord, type UpgradeRecord } from "./record/record.js";
import type { LastWrite } from "./reverts.js";
import { countedVersion } from "./state.js";
import { type Standing, standingOf } from "./summary.js";
import { type Verdict, verdictOn } from "./verdict.js";

/**
 * Failures count only while they are at least one in this many, so that a few broken releases do not pause a large
 * fleet. With `maxFailures` at 3, a kind pauses when 3 of its latest 12 verdicts are failures.
 */
const VERDICTS_PER_FAILURE = 4;

/** The releases of a kind nearly always have one source, and need not each hold a copy of its name. */
const internSource = memoize(100, (text) => ({ text }));

/** All that a migrator remembers about one release, beside the copy that its watch holds. */
export class TrackedRelease {
  readonly uid: string | undefined;
  /** Until the release has had its turn, this goes by its stamp alone. */
  standing: Standing;
  /** The chart that it was last judged against. It has none until it has had its turn. */
  chart: Chart | undefined;
  source = "";
  /** Its last migration, with the verdict as soon as that has been seen. */
  upgrade: UpgradeRecord | undefined;
  verdict: Verdict | undefined;
  lastWrite: LastWrite | undefined;
  /** Writes that have failed in a row, and why the last one was refused. */
  failedWrites = 0;
  refusal: string | undefined;
  readonly #definition: Definition;
  #generation = 0;

  constructor(definition: Definition, release: Values) {
    this.#definition = definition;
    this.uid = stringAt(release, "metadata", "uid");
    this.update(release);
    const isAtGoal = countedVersion(definition.converter, release) === goalOf(definition);
    this.standing = {
      ...standingOf(definition, release, { kind: "current" }),
      state: isAtGoal ? "current" : "pending",
    };
  }

  /** Whether the watch has yet to show our last write. */
  get isWatchBehind(): boolean {
    return this.lastWrite !== undefined && this.#generation < this.lastWrite.generation;
  }

  /** Whether it takes a place in the window. */
  get awaitsVerdict(): boolean {
    return this.upgrade?.cause === "forward" && this.verdict === "awaiting";
  }

  /**
   * The verdict, if it counts towards widening the window or pausing the kind. It does for a forward migration by the
   * revision in service since the last pause, unless the release was failing for reasons of its own.
   */
  get countedVerdict(): UpgradeRecord["verdict"] {
    const { upgrade } = this;
    if (upgrade?.cause !== "forward" || upgrade.revision !== revisionOf(this.#definition)) return undefined;
    if (upgrade.at <= verdictsCountFrom(this.#definition)) return undefined;
    return upgrade.verdict === "failed" && upgrade.isExcused ? undefined : upgrade.verdict;
  }

  /** The verdict that has been seen on the migration that `release` records, which may be a later one than we know. */
  verdictFor(release: Values): Verdict | undefined {
    return readRecord(release).upgrade?.at === this.upgrade?.at ? this.verdict : undefined;
  }

  /** Takes in a later form from the watch. */
  update(release: Values): void {
    const { upgrade } = readRecord(release);
    const isInRecordedVersion = upgrade?.to === countedVersion(this.#definition.converter, release);
    const known = upgrade?.at === this.upgrade?.at ? this.upgrade : upgrade;
    this.verdict = isInRecordedVersion ? verdictOn(release, upgrade, known?.verdict) : undefined;
    this.upgrade = isInRecordedVersion && known ? withVerdict(known, this.verdict, release) : undefined;
    this.#generation = generationOf(release);
    this.source = internSource(describeSource(sourceOf(this.#definition, release))).text;
  }
}

function withVerdict(upgrade: UpgradeRecord, verdict: Verdict | undefined, release: Values): UpgradeRecord {
  if (verdict === upgrade.verdict || (verdict !== "ready" && verdict !== "failed")) return upgrade;
  const isEditedSince = verdict === "failed" && generationOf(release) > upgrade.generation;
  return { ...upgrade, verdict, judgedAt: Date.now(), ...(isEditedSince && { isExcused: true }) };
}

/** The keys of the releases that have failed, if those are `maxFailures` of the latest verdicts. */
export function findFailures(releases: ReadonlyMap<string, TrackedRelease>, maxFailures: number): string[] | undefined {
  const judgedAt = ({ upgrade }: TrackedRelease): number => upgrade?.judgedAt ?? 0;
  const latest = [...releases]
    .filter(([, release]) => release.countedVerdict !== undefined)
    .sort(([, left], [, right]) => judgedAt(left) - judgedAt(right))
    .slice(-VERDICTS_PER_FAILURE * maxFailures);
  const failed = latest.filter(([, release]) => release.countedVerdict === "failed").map(([key]) => key);
  return failed.length >= maxFailures ? failed : undefined;
}
