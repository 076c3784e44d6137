import type { Converter } from "../conversion/types.js";
import { descendants } from "../schema/node.js";
import { type CozyschemaError, redactedMessage, ValidationError } from "../errors/errors.js";
import { isMap, type Value } from "../values/value.js";

/** A part of a field's path between dots and brackets. A short number in brackets is an index, and is passed over. */
const WORD = /\[\d{1,3}\]|[^.[\]]+/g;

/**
 * Makes the paths of converted values fit for events and logs. A conversion can turn a value into a key, as when a list
 * of tokens becomes a map. So a path keeps only the names that a schema has, and those that are keys in the stored values:
 * `spec.tokens.s3cret.ttl` becomes `spec.tokens.*.ttl`.
 */
export function fieldMasker(converter: Converter, storedValues: Value | undefined): (field: string) => string {
  const nodes = converter.versions.flatMap(({ compiled }) => [...descendants(compiled.root)]);
  const names = ["spec", ...nodes.flatMap(({ node }) => [...node.properties.keys()]), ...keysIn(storedValues)];
  const harmless = new Set(names.flatMap((name) => name.match(WORD) ?? []));
  return (field) => field.replace(WORD, (word) => (word.startsWith("[") || harmless.has(word) ? word : "*"));
}

/** The message of a failed conversion, with no values in it. */
export function maskedMessage(error: CozyschemaError, converter: Converter, storedValues: Value | undefined): string {
  if (!(error instanceof ValidationError)) return redactedMessage(error);
  const mask = fieldMasker(converter, storedValues);
  const subject = error.detail.slice(0, error.detail.indexOf(": "));
  const errors = error.errors.map((each) => ({ ...each, field: mask(each.field) }));
  return new ValidationError(subject, errors, error.location).message;
}

function keysIn(value: Value | undefined): string[] {
  if (Array.isArray(value)) return value.flatMap(keysIn);
  return isMap(value) ? Object.entries(value).flatMap(([key, part]) => [key, ...keysIn(part)]) : [];
}
