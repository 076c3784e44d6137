import { join } from "node:path";
import { withoutReservedKeys } from "../../../conversion/fields.js";
import type { OpenPackage } from "../../../definitions/package.js";
import { CozyschemaError } from "../../../errors/errors.js";
import { canonicalJson, stringifyJson } from "../../../values/json.js";
import { expandPattern, formatPattern } from "../../../values/path-pattern.js";
import type { Values } from "../../../values/value.js";
import { type HelmTemplateSettings, renderChart, type Rendering } from "../chart/helm.js";
import type { CheckFinding } from "../finding.js";
import { withoutNulls } from "../../convert/values/merge.js";
import { explore } from "../generate/explore.js";
import type { PlainValues } from "../generate/plain-values.js";
import { Random } from "../generate/random.js";
import type { Progress } from "../progress.js";
import { shrinkSlowly } from "../round-trip/shrink.js";
import type { OldPackage } from "./old-package.js";
import { type NamedSample, type ReleaseValues, releaseOf } from "./releases.js";
import { type Render, RenderComparison, shortened, type RenderVerdict } from "./render-comparison.js";
import { reportUncompared } from "./uncompared.js";

/** Inputs are compared side by side in groups of this size. */
const GROUP_SIZE = 8;
/** One fault often shows in every input, and shrinking is slow, so the proof stops at these counts. */
const MAX_DIFFERENCES_SHRUNK = 3;
const MAX_DIFFERING_INPUTS = 8;
const MAX_SHRINKING_TRIES = 60;

export interface ManifestSummary {
  against: string;
  /** How many inputs both charts were given, and the old one rendered. */
  compared: number;
  /** How many inputs the old chart or the migration refused. */
  refused: number;
  /** Whether the schema allows no more inputs than were tried. */
  isExhausted: boolean;
  /** What no compared input has: whole fields, and then enum members and switch positions, as `field=value`. */
  untried: string[];
  /** The parts of the manifests that differ between any two renders. */
  random: string[];
}

export interface ProofOptions {
  pkg: OpenPackage;
  old: OldPackage;
  /** The folders of copies that Helm can render. */
  charts: { old: string; current: string };
  settings: HelmTemplateSettings;
  plain: PlainValues;
  seed: number;
  /** The most generated inputs to try. */
  renders: number;
  progress: Progress;
}

/** A release that the old chart renders. */
export interface ProofInput extends ReleaseValues {
  values: Values;
  /** Absent for generated values. */
  sample: NamedSample | undefined;
  renderOld: Render;
}

/** Renders the old chart with old values and the new chart with the migrated ones. */
export class ManifestProof {
  readonly findings: CheckFinding[] = [];
  readonly inputs: ProofInput[] = [];
  /** Why each input that is not compared was refused, the plainest input first. */
  readonly refusals: string[] = [];
  readonly #refusedByChart: Values[] = [];
  readonly #comparison = new RenderComparison();
  readonly #random = new Set<string>();
  readonly #reportedPlaces = new Set<string>();
  readonly #reportedInputs = new Set<string>();

  constructor(private readonly options: ProofOptions) {}

  async run(samples: readonly NamedSample[]): Promise<ManifestSummary> {
    const { old, plain, seed, renders, progress } = this.options;
    progress.expect(renders);
    for (const sample of samples) await this.#addSample(sample);
    const known = this.inputs
      .filter(({ sample }) => sample?.version === old.converter.storageVersion)
      .map(({ values }) => withoutReservedKeys(values));
    const tryValues = async (values: Values): Promise<string | undefined> => {
      const input = await this.#generatedInput(values);
      progress.advance(1);
      if ("refusal" in input) this.refusals.push(input.refusal);
      else this.inputs.push(input);
      return "refusal" in input ? input.refusal : undefined;
    };
    const coverage = await explore({ plain, known, tryValues, random: new Random(seed), maxTries: renders });
    const compared = await this.#compareAll();
    const refusedFields = coverage.unset.filter((field) =>
      this.#refusedByChart.some((values) => expandPattern(field, values).length > 0),
    );
    if (compared > 0) this.findings.push(...(await reportUncompared(refusedFields, this.options)));
    return {
      against: old.ref,
      compared,
      refused: this.refusals.length,
      isExhausted: coverage.isExhausted,
      untried: [
        ...coverage.unset.map(formatPattern),
        ...coverage.untried.map(({ path, value }) => `${formatPattern(path)}=${stringifyJson(value)}`),
      ],
      random: [...this.#random].sort(),
    };
  }

  async #addSample(sample: NamedSample): Promise<void> {
    const { old, pkg } = this.options;
    const place = { rule: "manifests", location: { file: sample.file } } as const;
    const release = tryRelease(() => releaseOf(sample, old, pkg));
    if ("refusal" in release) {
      this.findings.push({ ...place, severity: "error", message: `${sample.label} ${release.refusal}` });
      return;
    }
    const input = await this.#rendered({ ...release, values: sample.values, sample });
    if (!("refusal" in input)) {
      this.inputs.push(input);
      return;
    }
    this.refusals.push(input.refusal);
    const message = `the chart at ${old.ref} does not render ${sample.label}, so there is nothing to compare`;
    this.findings.push({ ...place, severity: "warning", message, details: input.refusal.split("\n") });
  }

  async #generatedInput(values: Values): Promise<ProofInput | { refusal: string }> {
    const { old, pkg, plain } = this.options;
    // To Helm, a null is no value but an order to delete a default, so the schema has no say about it.
    const [error] = plain.schema.admit(withoutNulls(values)).errors;
    if (error) return { refusal: `the schema refuses it: ${error.field}: ${error.message}` };
    const release = tryRelease(() => releaseOf({ version: old.converter.storageVersion, values }, old, pkg));
    if ("refusal" in release) return { refusal: `it ${release.refusal}` };
    if (release.hasDeclaredLoss) return { refusal: "it sets a field whose loss is declared" };
    return this.#rendered({ ...release, values, sample: undefined });
  }

  async #rendered(input: Omit<ProofInput, "renderOld">): Promise<ProofInput | { refusal: string }> {
    const render = (): Promise<Rendering> =>
      renderChart(this.options.charts.old, input.oldValues, this.options.settings);
    const first = await render();
    if ("failure" in first) {
      this.#refusedByChart.push(input.values);
      return { refusal: first.failure };
    }
    // The first comparison takes this render, and later ones make their own.
    const unused = [first];
    return { ...input, renderOld: async () => unused.pop() ?? render() };
  }

  /** Gives how many inputs it compared. */
  async #compareAll(): Promise<number> {
    const { progress } = this.options;
    progress.expect(this.inputs.length);
    let compared = 0;
    let differing = 0;
    while (compared < this.inputs.length) {
      const group = this.inputs.slice(compared, compared + GROUP_SIZE);
      if (differing >= MAX_DIFFERING_INPUTS && group.every(({ sample }) => sample === undefined)) break;
      const results = await Promise.all(
        group.map(async (input) => ({ input, verdict: await this.#compare(input, { isTentative: true }) })),
      );
      for (const { input, verdict } of results) {
        if (await this.#report(input, verdict)) differing++;
      }
      compared += group.length;
      progress.advance(group.length);
    }
    return compared;
  }

  async #compare(input: ProofInput, options?: { isTentative: boolean }): Promise<RenderVerdict> {
    const renderNew = (): Promise<Rendering> =>
      renderChart(this.options.charts.current, input.newValues, this.options.settings);
    const verdict = await this.#comparison.compare(input.renderOld, renderNew, options);
    for (const place of "random" in verdict ? verdict.random : []) this.#random.add(place);
    return verdict;
  }

  /** Confirms a tentative verdict, and reports it if it shows something new. Says whether the input differs. */
  async #report(input: ProofInput, tentative: RenderVerdict): Promise<boolean> {
    if (faultsInVerdict(tentative).length === 0) return false;
    const isNew = (fault: string): boolean => !this.#reportedPlaces.has(fault);
    const hasRoom = this.#reportedInputs.size < MAX_DIFFERENCES_SHRUNK;
    if (input.sample === undefined && !(hasRoom && faultsInVerdict(tentative).some(isNew))) return true;

    const verdict = await this.#compare(input);
    const sought = faultsInVerdict(verdict).find((fault) => input.sample !== undefined || isNew(fault));
    if (sought === undefined) return faultsInVerdict(verdict).length > 0;
    const shown = (input.sample ? undefined : await this.#shrink(input, sought)) ?? { input, verdict };
    for (const fault of faultsInVerdict(shown.verdict)) this.#reportedPlaces.add(fault);
    const key = canonicalJson(shown.input.values);
    if (input.sample === undefined && this.#reportedInputs.has(key)) return true;
    if (input.sample === undefined) this.#reportedInputs.add(key);
    this.findings.push(this.#findingOf(shown.input, shown.verdict));
    return true;
  }

  async #shrink(input: ProofInput, sought: string): Promise<{ input: ProofInput; verdict: RenderVerdict } | undefined> {
    let smallest = input;
    await shrinkSlowly(input.values, {
      root: this.options.plain.schema.root,
      maxTries: MAX_SHRINKING_TRIES,
      stillFails: async (values) => {
        const smaller = await this.#generatedInput(values);
        if ("refusal" in smaller) return false;
        const fails = faultsInVerdict(await this.#compare(smaller, { isTentative: true })).includes(sought);
        if (fails) smallest = smaller;
        return fails;
      },
    });
    const verdict = smallest === input ? undefined : await this.#compare(smallest);
    return verdict && faultsInVerdict(verdict).includes(sought) ? { input: smallest, verdict } : undefined;
  }

  #findingOf({ sample, values }: ProofInput, verdict: RenderVerdict): CheckFinding {
    const { pkg, old } = this.options;
    const setsNothing = Object.keys(values).length === 0;
    const label = sample?.label ?? (setsNothing ? "a release that sets nothing" : "generated values");
    const fails = "failure" in verdict;
    const differences = verdict.kind === "different" ? verdict.details : [];
    return {
      severity: "error",
      rule: "manifests",
      location: { file: sample?.file ?? join(pkg.dir, "values.yaml") },
      message: fails
        ? `the chart no longer renders ${label} once migrated`
        : `the manifests for ${label} differ from those at ${old.ref}`,
      ...(sample === undefined && !setsNothing && { input: values }),
      details: fails ? shortened(verdict.failure.split("\n")) : differences,
    };
  }
}

/** What a verdict holds against the new chart. Two inputs that show the same fault give the same text. */
function faultsInVerdict(verdict: RenderVerdict): string[] {
  if (verdict.kind === "different") return verdict.places;
  return verdict.kind === "new-fails" ? [verdict.failure.split("\n", 1).join()] : [];
}

function tryRelease(work: () => ReleaseValues): ReleaseValues | { refusal: string } {
  try {
    return work();
  } catch (error) {
    if (!(error instanceof CozyschemaError)) throw error;
    return { refusal: `does not migrate: ${error.detail}` };
  }
}
