import { stringifyJson } from "../../values/json.js";
import type { Value } from "../../values/value.js";
import { unicodeEscape } from "../show.js";

/** What could end a comment's line, drive a terminal or reorder the text on screen. */
const UNPRINTABLE = /[\p{Cc}\u2028\u2029\u202a-\u202e\u2066-\u2069\ufeff]/gu;

function escapeUnprintable(text: string): string {
  return text.replace(UNPRINTABLE, unicodeEscape);
}

export function literal(value: Value): string {
  return escapeUnprintable(stringifyJson(value));
}

export function propertyName(key: string): string {
  return /^[A-Za-z_$][\w$]*$/.test(key) ? key : literal(key);
}

/** `vm-instance` becomes `VmInstance`. What an identifier cannot hold is left out. */
export function pascalCase(text: string): string {
  const words = text.split(/[^A-Za-z0-9]+/);
  return words.map((word) => word.charAt(0).toUpperCase() + word.slice(1)).join("");
}

export function printableLines(text: string): string[] {
  return text.split(/\r?\n/).map((line) => escapeUnprintable(line.replaceAll("\t", "  ")));
}

/** The lines of a doc comment, or none if there is nothing to say. */
export function comment(...paragraphs: (string | undefined)[]): string[] {
  const lines = paragraphs
    .flatMap((paragraph) => (paragraph?.trim() ? printableLines(paragraph.trim()) : []))
    // The compiler takes `@ts-ignore` and its like for orders, even in a comment.
    .map((line) => line.replaceAll("*/", "*\\/").replaceAll("@ts-", "\\@ts-"));
  if (lines.length <= 1) return lines.map((line) => `/** ${line} */`);
  return ["/**", ...lines.map((line) => ` * ${line}`.trimEnd()), " */"];
}
