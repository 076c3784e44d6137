import { isEarlier } from "../../../definitions/version-order.js";
import { CozyschemaError, unlessRefused } from "../../../errors/errors.js";
import { formatPath, type Path, valueAt, withValueAt } from "../../../values/path.js";
import { filterKeys, isEqual, type Values } from "../../../values/value.js";
import { type ConvertJob, sourceVersion } from "../job.js";
import { leafValuesOf } from "../paths.js";
import { DocumentReport } from "../report.js";
import { mergeLayers } from "./merge.js";
import { type ValuesConversion, migrateValues, ownFieldsOf } from "./migrate-values.js";
import { isPlaceholder } from "./placeholders.js";
import { signsAgainst, signsIn } from "./version-signs.js";

export type VersionChoice =
  | { kind: "known"; version: string }
  /** Nothing tells the version, and the result depends on it. */
  | { kind: "open"; reason: string }
  /** The report has the error. */
  | { kind: "failed" };

/** The version of a release's values: the one that they state, or else `--from`, or else the one that their keys show. */
export function chooseVersion(layers: readonly Values[], job: ConvertJob, report: DocumentReport): VersionChoice {
  const stamps = new Set(layers.flatMap(({ _version }) => (isPlaceholder(_version) ? [] : (_version ?? []))));
  if (stamps.size > 1) {
    report.add("error", ["_version"], "Helm merges these values, but they differ in _version");
    return { kind: "failed" };
  }
  const [stamp] = stamps;
  if (stamp !== undefined) {
    const version = sourceVersion(typeof stamp === "string" ? stamp : "(not a string)", job, report.at("_version"));
    return version === undefined ? { kind: "failed" } : { kind: "known", version };
  }

  const { converter } = job;
  const against = (name: string): ReturnType<typeof signsAgainst> =>
    layers.flatMap((layer) => signsAgainst(layer, converter, name));
  const candidates = converter.versions.map(({ name }) => name).filter((name) => against(name).length === 0);
  if (job.from !== undefined) {
    // The same command, run again, finds what it wrote the first time.
    const isDone = job.isSparse && !candidates.includes(job.from) && candidates.includes(job.to);
    return { kind: "known", version: isDone ? job.to : job.from };
  }
  const [oldest] = candidates.toSorted((left, right) => (isEarlier(converter, left, right) ? -1 : 1));
  if (oldest === undefined) {
    const signs = converter.versions.flatMap(({ name }) => against(name).slice(0, 1));
    const mix = new Set(signs.map(({ path, owner }) => `${formatPath(path)} as in ${owner}`));
    report.add("error", signs[0]?.path ?? [], `these values mix versions: they have ${[...mix].join(", and ")}`);
    return { kind: "failed" };
  }
  if (candidates.length === 1 || (job.isSparse && giveOneResult(mergeLayers(layers), candidates, job))) {
    return { kind: "known", version: oldest };
  }
  const reason = `these values have no _version and could be ${candidates.join(" or ")}, so say which with --from`;
  return { kind: "open", reason };
}

/** Whether converting some values could change them. It reports nothing, since they may not be the package's. */
export function mayChange(layers: readonly Values[], job: ConvertJob): boolean {
  const sparse = { ...job, isSparse: true };
  const choice = chooseVersion(layers, sparse, new DocumentReport([], () => ({})));
  return choice.kind !== "known" || !giveOneResult(mergeLayers(layers), [choice.version, job.to], sparse);
}

/** Stops the command, for values that the user has named. */
export function askForVersion(reason: string, file: string): never {
  throw new CozyschemaError("usage", reason, { location: { file } });
}

function giveOneResult(values: Values, candidates: readonly string[], job: ConvertJob): boolean {
  const [first, ...others] = candidates.map((from) => resultOf(values, { ...job, from }));
  return first !== undefined && others.every((other) => isEqual(other, first));
}

function resultOf(values: Values, conversion: ValuesConversion): Values | undefined {
  if (conversion.from === conversion.to) return filterKeys(values, (key) => key !== "_version");
  return unlessRefused(() => migrateValues(values, conversion).values);
}

/**
 * The fields of converted values that would mean something else in the version they came from. If `timeout` goes from
 * seconds to milliseconds, nothing in `timeout: 30000` shows that it has been converted, so it needs a `_version`.
 */
export function ambiguousFields(result: Values, conversion: ValuesConversion): Path[] {
  const { converter, from, to } = conversion;
  if (from === to) return [];
  const fields = ownFieldsOf(result, conversion);
  // Going backwards keeps the indexes of the paths that are still to come.
  const plain = signsIn(fields, converter, { from: to, to: from })
    .reverse()
    .reduce((values, path) => withValueAt(values, path, undefined), fields);
  const again = resultOf(plain, { ...conversion, isSparse: true });
  if (again === undefined) return [];
  const changed = leafValuesOf(plain).filter(({ path, value }) => !isEqual(valueAt(again, ...path), value));
  // An empty map sets nothing, since Helm merges it.
  return changed.filter(({ value }) => !isEqual(value, {})).map(({ path }) => path);
}

/** Whether converted values must say their version, since a second run would otherwise convert them again. */
export function needsStamp(result: Values, conversion: ValuesConversion): boolean {
  if (ambiguousFields(result, conversion).length > 0) return true;
  const isEvident = signsAgainst(result, conversion.converter, conversion.from).length > 0;
  return !isEvident && !isEqual(resultOf(result, conversion), result);
}
