import { diffLines } from "diff";
import { formatPath, type Path, valueAt } from "../../../values/path.js";
import type { Values } from "../../../values/value.js";
import { type ReleaseSettings, renderChart } from "../chart/helm.js";
import type { CheckFinding } from "../finding.js";
import { compareRenders, objectsOf, type RenderDifference } from "./compare-renders.js";
import { show } from "../../show.js";

/**
 * How often each chart is rendered before a difference counts as real. Go walks a map of two keys in the same order
 * seven times in eight, so a few renders are not enough to see that an order is down to chance.
 */
const MOST_RENDERS = 24;
const RENDERS_AT_ONCE = 2;
const MOST_LINES_SHOWN = 40;

/** One release, as the old chart gets it and as the new one does after migration. */
export interface Release {
  file: string;
  label: string;
  oldValues: Values;
  newValues: Values;
}

/** Compares what two charts make of the same releases. */
export class ManifestComparison {
  /** Places where a real change has been confirmed, which need not be confirmed for each release. */
  readonly #confirmed = new Set<string>();
  /** Places that are down to chance, which are listed only once. */
  readonly #random = new Set<string>();

  constructor(
    private readonly charts: { old: string; current: string },
    private readonly settings: ReleaseSettings,
    private readonly ref: string,
  ) {}

  async compare({ file, label, oldValues, newValues }: Release): Promise<CheckFinding[]> {
    const finding = (severity: CheckFinding["severity"], message: string, details: string[]): CheckFinding => {
      return { severity, rule: "manifests", location: { file }, message, details };
    };
    const old: Values[] = [];
    const current: Values[] = [];
    let found: RenderDifference[];
    do {
      const rounds = Array.from({ length: old.length === 0 ? 1 : RENDERS_AT_ONCE }, () =>
        Promise.all([
          renderChart(this.charts.old, oldValues, this.settings),
          renderChart(this.charts.current, newValues, this.settings),
        ]),
      );
      for (const [before, after] of await Promise.all(rounds)) {
        if ("failure" in before) {
          const message = `the chart at ${this.ref} does not render ${label}, so there is nothing to compare`;
          return [finding("warning", message, before.failure.split("\n"))];
        }
        if ("failure" in after) {
          return [finding("error", `the chart no longer renders ${label} once migrated`, after.failure.split("\n"))];
        }
        old.push(objectsOf(before.manifests));
        current.push(objectsOf(after.manifests));
      }
      found = compareRenders(old, current);
    } while (
      old.length < MOST_RENDERS &&
      found.some(({ path, isReal }) => isReal && !this.#confirmed.has(placeOf(path)))
    );

    const real = found.filter(({ isReal }) => isReal).map(({ path }) => path);
    const random = found
      .filter(({ isReal }) => !isReal)
      .map(({ path }) => placeOf(path))
      .filter((place) => !this.#random.has(place));
    for (const place of random) this.#random.add(place);
    for (const path of real) this.#confirmed.add(placeOf(path));
    const changes = real.flatMap((path) => describe(path, old[0], current[0]));
    return [
      finding("error", `the manifests for ${label} differ from those at ${this.ref}`, shortened(changes)),
      finding(
        "warning",
        `these parts differ between any two renders of ${label}, and are not counted as change`,
        shortened(random),
      ),
    ].filter(({ details = [] }) => details.length > 0);
  }
}

function placeOf([object, ...path]: Path): string {
  return `${object} ${formatPath(path)}`.trim();
}

function describe(path: Path, old: Values | undefined, current: Values | undefined): string[] {
  const [before, after] = [valueAt(old, ...path), valueAt(current, ...path)];
  const place = placeOf(path);
  if (path.length === 1 || (place.startsWith("Secret/") && path[1] !== "metadata")) {
    return [`${place} is ${before === undefined ? "added" : after === undefined ? "removed" : "changed"}`];
  }
  if (typeof before !== "string" || typeof after !== "string" || !before.includes("\n")) {
    return [`${place}: ${show(before)} becomes ${show(after)}`];
  }
  const lines = diffLines(before, after).flatMap(({ added, removed, value }) =>
    added || removed
      ? value
          .trimEnd()
          .split("\n")
          .map((line) => `  ${added ? "+" : "-"} ${line}`)
      : [],
  );
  return [`${place}:`, ...lines];
}

function shortened(lines: string[]): string[] {
  const more = lines.length - MOST_LINES_SHOWN;
  return more > 0 ? [...lines.slice(0, MOST_LINES_SHOWN), `and ${more} more lines`] : lines;
}
