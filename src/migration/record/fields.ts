import { withoutReservedKeys } from "../../conversion/fields.js";
import type { Converter } from "../../conversion/types.js";
import { unlessRefused } from "../../errors/errors.js";
import { stringifyJson } from "../../values/json.js";
import { mapAt, valueAt } from "../../values/path.js";
import { getOwn, type Values } from "../../values/value.js";
import { conversionOf } from "./originals.js";
import { type ConversionRecord, digestOf } from "./record.js";

/** A tenant's write does this work on the server's main thread. In larger values, every field counts as edited. */
const MAX_FOLLOWED_LENGTH = 32 * 1024;

/**
 * The digest of each top-level field of a release, as a client of its own version reads it. A write stores defaults,
 * and that must not pass for an edit of the fields that get them.
 */
export function digestsOfFields(converter: Converter, release: Values, version: string): Record<string, string> {
  const values = mapAt(release, "spec", "values") ?? {};
  if (stringifyJson(values).length > MAX_FOLLOWED_LENGTH) {
    return Object.fromEntries(Object.keys(withoutReservedKeys(values)).map((key) => [key, ""]));
  }
  const spec = unlessRefused(() => converter.read({ values }, version)) ?? {};
  return Object.fromEntries(Object.entries(spec).map(([key, value]) => [key, digestOf(value, 8)]));
}

/**
 * The record of a release's conversion, with nothing left of what has been edited since. Not even a digest stays, so
 * that a password that was rotated does not linger. A caller that has the release's `digestsOfFields` can pass them.
 */
export function conversionAfterEdits(
  converter: Converter,
  release: Values,
  digests?: ConversionRecord["fields"],
): ConversionRecord | undefined {
  const conversion = conversionOf(release);
  if (typeof conversion?.originals !== "string") return conversion;
  const present = digests ?? digestsOfFields(converter, release, conversion.to);
  const fields = Object.entries(conversion.fields).map(([key, digest]): [string, string] => {
    return [key, getOwn(present, key) === digest ? digest : ""];
  });
  return { ...conversion, fields: Object.fromEntries(fields) };
}

/**
 * Whether a top-level field is as a conversion left it, was converted and then edited, or never came through one.
 * An absent field counts as converted, since a faulty conversion may have dropped it.
 */
export function originOf(field: string, { fields }: ConversionRecord, release: Values): "converted" | "edited" | "own" {
  const digest = getOwn(fields, field);
  if (digest !== undefined) return digest === "" ? "edited" : "converted";
  return valueAt(release, "spec", "values", field) === undefined ? "converted" : "own";
}
