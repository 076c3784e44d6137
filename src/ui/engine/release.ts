import type { Converter, Stored, StoredRelease } from "../../conversion/types.js";
import type { OpenPackage } from "../../definitions/package-source.js";
import { storedOf } from "../../releases/stored.js";
import { differences } from "../../values/differences.js";
import { CozyschemaError, type FieldError, unlessRefused, ValidationError } from "../../errors/errors.js";
import { valueAt } from "../../values/path.js";
import { formatPattern } from "../../values/path-pattern.js";
import { setOwn, type Values } from "../../values/value.js";
import { invalidFieldProblems, readInput, unknownFieldProblems } from "./input.js";
import { collecting, openTexts } from "./open.js";
import { paneOf, sortedYamlOf } from "./texts.js";
import {
  type Files,
  INPUT,
  type TextProblem,
  type ReleaseOutcome,
  type ReleaseState,
  type ReleaseStep,
} from "./types.js";

interface StepResult {
  stored: StoredRelease;
  notes: string[];
}

/** Takes one step with a release, as the server or the migration controller would, and shows all that it changes. */
export function release({ files, step }: { files: Files; step: ReleaseStep }): ReleaseOutcome {
  const problems: TextProblem[] = [];
  const state = collecting(problems, () => {
    const pkg = openTexts(files);
    const stepped = take(step, pkg, problems);
    return stepped && stateOf(pkg.converter, stepped, step.kind === "open" ? stepped.stored : step.on);
  });
  return state ? { problems, state } : { problems };
}

function take(step: ReleaseStep, pkg: OpenPackage, problems: TextProblem[]): StepResult | undefined {
  const { converter } = pkg;
  if (step.kind === "migrate") {
    const { stored, setAside, waitsFor } = converter.migrate(step.on, step.to);
    if (waitsFor !== undefined) throw new CozyschemaError("blocked", waitsFor);
    return {
      stored: replacing(step.on, stored),
      notes: setAside.map((field) => `${step.to} cannot express ${field}, so it is kept aside.`),
    };
  }
  const input = readInput(step.text, INPUT, pkg);
  if (step.kind === "open") {
    if (input.document.kind === "HelmRelease") {
      const stored = storedOf(input.document);
      const noVersion = `This release has no _version, so it is read as ${converter.storedVersion(stored)}.`;
      return { stored, notes: input.statedVersion === undefined ? [noVersion] : [] };
    }
    const version = input.statedVersion ?? step.version;
    return { stored: { values: { ...input.values, ...(version !== undefined && { _version: version }) } }, notes: [] };
  }

  const version = converter.version(step.version);
  problems.push(...unknownFieldProblems(input, version, pkg));
  try {
    // The chart decides the stored version, and an edit does not change the chart.
    const storeAs = converter.storedVersion(step.on);
    const { stored, warnings } = converter.write({
      spec: input.spec,
      version: version.name,
      previous: step.on,
      storeAs,
    });
    return { stored: replacing(step.on, stored), notes: warnings };
  } catch (error) {
    if (!(error instanceof ValidationError)) throw error;
    problems.push(...invalidFieldProblems(input, version, error.errors));
    return undefined;
  }
}

/** A step changes a release's values, and leaves its `valuesFrom` as it is. */
function replacing({ valuesFrom }: StoredRelease, stored: Stored): StoredRelease {
  return { ...stored, ...(valuesFrom && { valuesFrom }) };
}

function stateOf(converter: Converter, { stored, notes }: StepResult, before: Stored): ReleaseState {
  const pane = (show: (stored: Stored) => string): ReleaseState["values"] =>
    paneOf(show(stored), before === stored ? undefined : unlessRefused(() => show(before)));
  return {
    stored,
    storedVersion: converter.storedVersion(stored),
    views: converter.versions.map(({ name }) => ({
      version: name,
      pane: pane((one) => sortedYamlOf(converter.read(one, name))),
    })),
    values: pane(({ values }) => sortedYamlOf(values)),
    keptAside: pane((one) => keptAsideText(converter, one)),
    chart: pane((one) => sortedYamlOf(converter.chartValues(one))),
    notes,
  };
}

/** The preserved data is a patch, made for programs. This shows its effect: what each version would lose without it. */
function keptAsideText(converter: Converter, stored: Stored): string {
  if (stored.preserved === undefined) return "";
  const byVersion: Values = {};
  for (const { name } of converter.versions) {
    const whole = converter.read(stored, name);
    const bare = converter.read({ ...stored, preserved: undefined }, name);
    const fields: Values = {};
    for (const path of differences(whole, bare)) setOwn(fields, formatPattern(path), valueAt(whole, ...path) ?? null);
    if (Object.keys(fields).length > 0) byVersion[name] = fields;
  }
  return sortedYamlOf(byVersion);
}

export interface Submission {
  files: Files;
  version: string;
  spec: Values;
  /** The spec that is being updated, if this is no create. */
  stored: Values | undefined;
}

/** The server's answer to a form's spec. It knows more than the form does: the rules of the storage version, too. */
export function submit({ files, version, spec, stored }: Submission): { errors: FieldError[]; warnings: string[] } {
  const { converter, crdFile } = openTexts(files);
  if (crdFile !== undefined) return { errors: [], warnings: [] };
  try {
    const previous = stored && { values: { ...stored, _version: version } };
    return { errors: [], warnings: converter.write({ spec, version, previous }).warnings };
  } catch (error) {
    if (!(error instanceof CozyschemaError)) throw error;
    const whole = { field: "spec", reason: "FieldValueInvalid", message: error.message };
    return { errors: error instanceof ValidationError ? [...error.errors] : [whole], warnings: [] };
  }
}
