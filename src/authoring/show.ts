import { stringifyJson } from "../values/json.js";
import type { Value } from "../values/value.js";

const MAX_SHOWN_LENGTH = 160;

/** A value on one short line of a report. */
export function show(value: Value | undefined): string {
  const text = value === undefined ? "nothing" : stringifyJson(value);
  return text.length > MAX_SHOWN_LENGTH ? `${text.slice(0, MAX_SHOWN_LENGTH)}...` : text;
}

/** A character as JSON, YAML and TypeScript escape it between double quotes. */
export function unicodeEscape(character: string): string {
  return `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`;
}
