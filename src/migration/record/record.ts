import { hash } from "../../host/index.js";
import { storedOf } from "../../releases/stored.js";
import { withAnnotation } from "../../apimachinery/annotations.js";
import { unlessRefused } from "../../errors/errors.js";
import { canonicalJson, parseDeepJson, stringifyJson } from "../../values/json.js";
import { stringAt } from "../../values/path.js";
import { memoize } from "../../host/memoize.js";
import { getOwn, isMap, type Value, type Values } from "../../values/value.js";
import { isOriginalsPatch, type OriginalsPatch } from "./patch.js";

/** On a HelmRelease. The application API does not show it. */
export const RECORD_ANNOTATION = "cozystack.io/migration";
const FORMAT = 1;
/** One reconcile reads a release's record several times, and at most 64 run at once. */
const MAX_REMEMBERED = 64;

/** What a release remembers of its migration. */
export type MigrationRecord = { conversion?: ConversionRecord; upgrade?: UpgradeRecord };

/** How the values came to be in the version that they are stored in. */
export type ConversionRecord = {
  /** The ApplicationDefinitionRevision that converted them. */
  revision: string;
  from: string;
  to: string;
  /** The digest of each top-level field as the conversion left it. It is empty for one that has been edited since. */
  fields: Record<string, string>;
  /** The way back to what the release held before, or why there is none. */
  originals: Originals | "edited" | "written" | "too-large";
};

/** The patch applies only to stored values and preserved data that have this digest. */
export type Originals = { digest: string; patch: OriginalsPatch };

/** The last write that changed a release's version, and how Flux's Helm upgrade of it went. */
export type UpgradeRecord = {
  cause: "forward" | "back" | "edit";
  from: string;
  to: string;
  revision: string;
  /** The release's generation after the write. */
  generation: number;
  /** In milliseconds since 1970, as is `judgedAt`. */
  at: number;
  /** A failure says nothing about the migration: the release was failing before, or has been edited since. */
  isExcused?: boolean;
  /** Kept here because Flux forgets a failure while it retries, and a later edit may fail for reasons of its own. */
  verdict?: "ready" | "failed";
  judgedAt?: number;
};

/** A record that cannot be read is the same as none: the release then migrates as one that has no originals. */
export function readRecord(release: Values): Readonly<MigrationRecord> {
  const text = stringAt(release, "metadata", "annotations", RECORD_ANNOTATION);
  return text === undefined ? {} : parseRecord(text);
}

const parseRecord = memoize(MAX_REMEMBERED, (text): MigrationRecord => {
  const record = unlessRefused(() => parseDeepJson(text));
  if (!isMap(record) || record.format !== FORMAT) return {};
  const { conversion, upgrade } = record;
  return { ...(isConversion(conversion) && { conversion }), ...(isUpgrade(upgrade) && { upgrade }) };
});

/** A copy of the release with this record, or with none if it is empty. */
export function withRecord(
  release: Values,
  { conversion, upgrade }: { conversion?: ConversionRecord | undefined; upgrade?: UpgradeRecord | undefined },
): Values {
  const record = { format: FORMAT, ...(conversion && { conversion }), ...(upgrade && { upgrade }) };
  return withAnnotation(release, RECORD_ANNOTATION, (conversion ?? upgrade) && stringifyJson(record));
}

/** Covers the preserved data too, since an edit through another version may change nothing else. */
export function digestOfStored(release: Values): string {
  const { values, preserved = null } = storedOf(release);
  return digestOf([values, preserved], 22);
}

export function digestOf(value: Value, length: number): string {
  return hash("sha256", canonicalJson(value), "base64url").slice(0, length);
}

export function isConversion(value: Value | undefined): value is ConversionRecord {
  if (!isMap(value) || !hasTexts(value, "revision", "from", "to")) return false;
  const { fields, originals } = value;
  if (!isMap(fields) || !hasTexts(fields, ...Object.keys(fields))) return false;
  if (isMap(originals)) return hasTexts(originals, "digest") && isOriginalsPatch(originals.patch);
  return originals === "edited" || originals === "written" || originals === "too-large";
}

function isUpgrade(value: Value | undefined): value is UpgradeRecord {
  if (!isMap(value) || !hasTexts(value, "from", "to", "revision")) return false;
  const { cause, generation, at, verdict = "ready", judgedAt = 0 } = value;
  return (
    (cause === "forward" || cause === "back" || cause === "edit") &&
    (verdict === "ready" || verdict === "failed") &&
    [generation, at, judgedAt].every((number) => typeof number === "number")
  );
}

function hasTexts(map: Values, ...keys: string[]): boolean {
  return keys.every((key) => typeof getOwn(map, key) === "string");
}
