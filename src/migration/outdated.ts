import type { Converter } from "../conversion/types.js";
import { converterOfRevision, revisionOf } from "../definitions/history.js";
import type { Definition } from "../definitions/types.js";
import { versionFields } from "../definitions/version-source.js";
import { storedOf } from "../releases/stored.js";
import { differences } from "../values/differences.js";
import { unlessRefused } from "../errors/errors.js";
import { mapAt, valueAt } from "../values/path.js";
import { filterKeys, isEqual, type Values } from "../values/value.js";
import { originOf } from "./record/fields.js";
import { conversionOf, type EarlierForm, earlierForms } from "./record/originals.js";
import type { ConversionRecord } from "./record/record.js";

/** How the revision in service disagrees with the one that converted a release. */
export interface Disagreement {
  /** The top-level fields that it would convert differently. */
  fields: string[];
  /** What to convert again, or why that is not possible. */
  originals: EarlierForm | Exclude<ConversionRecord["originals"], object>;
}

/** Whether a release was converted by a conversion that has been mended since. */
export function findDisagreement(definition: Definition, release: Values): Disagreement | undefined {
  const conversion = conversionOf(release);
  if (conversion === undefined) return undefined;
  // Only an earlier migration's record can name another revision, and this is cheaper than looking.
  const isSoleMigration = typeof conversion.originals === "string" || !hasEarlierRecord(conversion.originals.patch);
  if (isSoleMigration && conversion.revision === revisionOf(definition)) return undefined;

  const originals = earlierForms(release).findLast(({ version }) => hasVersion(definition.converter, version));
  if (originals !== undefined) {
    const fields = fieldsRedoneDifferently(definition, { release, conversion, originals });
    if (fields.length > 0) return { fields, originals };
  }
  const earliest = originals?.release ?? release;
  const record = conversionOf(earliest);
  if (typeof record?.originals !== "string") return undefined;
  const fields = disputedFields(definition, earliest).filter((field) => originOf(field, record, earliest) !== "own");
  return fields.length > 0 ? { fields, originals: record.originals } : undefined;
}

function hasEarlierRecord(patch: readonly { path: readonly unknown[] }[]): boolean {
  return patch.some(({ path }) => path[0] === "conversion");
}

function fieldsRedoneDifferently(
  definition: Definition,
  { release, conversion, originals }: { release: Values; conversion: ConversionRecord; originals: EarlierForm },
): string[] {
  const { converter } = definition;
  const { to } = conversion;
  const stored = storedOf(release);
  // Originals that are no longer valid, as under a tightened schema, still show where the conversions part.
  const redone = unlessRefused(() => converter.read(storedOf(originals.release), to));
  const present = unlessRefused(() => converter.read(stored, to));
  if (redone === undefined || present === undefined) return [];

  // A field that the recorded revision reads just as the redone values have it was converted rightly. It differs only
  // because a later revision has changed its default.
  const asRecorded = unlessRefused(() => converterOfRevision(definition, conversion.revision)?.read(stored, to));
  const paths = differences(present, redone).filter(
    (path) => asRecorded === undefined || !isEqual(valueAt(asRecorded, ...path), valueAt(redone, ...path)),
  );
  return [...new Set(paths.map(([field]) => String(field)))];
}

/**
 * For a release that has no originals: the top-level fields that its revision and the one in service convert
 * differently, starting from what the release was to a client of the version that it came from.
 */
export function disputedFields(definition: Definition, release: Values): string[] {
  const conversion = conversionOf(release);
  if (conversion === undefined || conversion.revision === revisionOf(definition)) return [];
  const { converter } = definition;
  const recorded = converterOfRevision(definition, conversion.revision);
  if (recorded === undefined || convertAlike(recorded, converter)) return [];

  const { from, to } = conversion;
  const paths = unlessRefused(() => {
    const spec = recorded.read(storedOf(release), from);
    const withNewDefaults = converter.project(recorded.project(spec, { from, to }), { from: to, to });
    return differences(withNewDefaults, converter.project(spec, { from, to }));
  });
  return [...new Set(paths?.map(([field]) => String(field)))];
}

/** Whether every conversion of `earlier` is still written as it was. */
function convertAlike(earlier: Converter, later: Converter): boolean {
  const conversionIn = ({ versions }: Converter, name: string): Values => {
    const version = versions.find((one) => one.name === name);
    return filterKeys(version && mapAt(versionFields(version), "conversion"), (key) => key !== "target");
  };
  return earlier.versions.every(({ name, target }) => {
    return target === undefined || isEqual(conversionIn(earlier, name), conversionIn(later, name));
  });
}

export function hasVersion({ versions }: Converter, name: string): boolean {
  return versions.some((version) => version.name === name);
}
