import type { Values } from "../../../values/value.js";
import type { Rendering } from "../chart/helm.js";
import { compareRenders, renderedObjects } from "./compare-renders.js";
import { describeChange, nameManifestPath } from "./describe-change.js";

/** How often each chart is rendered before a difference counts as real. Chance then fakes one in about 4^12 tries. */
const RENDERS_TO_CONFIRM = 12;
/** Enough to see what is plainly random, at a place where a real difference has been confirmed before. */
const RENDERS_TO_RECOGNIZE = 3;
const MAX_LINES_SHOWN = 40;

/** Renders one chart with one set of values. It is called as often as it takes to tell chance from change. */
export type Render = () => Promise<Rendering>;

/** `places` and `random` name parts of the manifests and quote no value. `details` and `failure` may quote values. */
export type RenderVerdict =
  | { kind: "same"; random: string[] }
  | { kind: "different"; places: string[]; details: string[]; random: string[] }
  | { kind: "old-fails"; failure: string }
  | { kind: "new-fails"; failure: string };

/** Compares what two charts render. Use one for all the releases of a pair of charts, as it learns from each. */
export class RenderComparison {
  readonly #confirmed = new Set<string>();

  /** `isTentative` saves renders, at the price that chance may pass for a difference. The verdict "same" is as sure. */
  async compare(renderOld: Render, renderNew: Render, { isTentative = false } = {}): Promise<RenderVerdict> {
    const old: Values[] = [];
    const current: Values[] = [];
    for (;;) {
      // The charts take turns, so that a clock in the output does not look like a change.
      const before = await renderOld();
      if ("failure" in before) return { kind: "old-fails", failure: before.failure };
      const after = await renderNew();
      if ("failure" in after) return { kind: "new-fails", failure: after.failure };
      if (old.length === 0 && before.manifests === after.manifests) return { kind: "same", random: [] };
      old.push(renderedObjects(before.manifests));
      current.push(renderedObjects(after.manifests));

      const found = compareRenders(old, current);
      const random = found.filter(({ isReal }) => !isReal).map(({ path }) => nameManifestPath(path));
      const paths = found.filter(({ isReal }) => isReal).map(({ path }) => path);
      if (paths.length === 0) return { kind: "same", random };

      const places = paths.map(nameManifestPath);
      const wasConfirmed = places.every((place) => this.#confirmed.has(place));
      const needed = isTentative || wasConfirmed ? RENDERS_TO_RECOGNIZE : RENDERS_TO_CONFIRM;
      if (old.length < needed) continue;
      if (!isTentative) for (const place of places) this.#confirmed.add(place);
      const details = shortened(paths.flatMap((path) => describeChange(path, { old, current })));
      return { kind: "different", places, details, random };
    }
  }
}

export function shortened(lines: readonly string[]): string[] {
  const more = lines.length - MAX_LINES_SHOWN;
  return more > 0 ? [...lines.slice(0, MAX_LINES_SHOWN), `and ${more} more lines`] : [...lines];
}
