// `split` and `join`: one string on one side, and the fields that it is made of on the other.

import { formatPattern } from "../../values/path-pattern.js";
import type { Value } from "../../values/value.js";
import { InexactValue, type Layout } from "./rule.js";

/**
 * Cuts from the right, so the first field gets what is left over: by `{repository}:{tag}`, `host:5000/app:v1` has the
 * tag `v1`. Gives nothing for a string that does not follow the layout.
 */
function cutByLayout(text: string, { texts }: Layout): string[] | undefined {
  const [head = "", ...separators] = texts;
  const tail = separators.pop() ?? "";
  if (text.length < head.length + tail.length || !text.startsWith(head) || !text.endsWith(tail)) return undefined;
  let rest = text.slice(head.length, text.length - tail.length);
  const parts: string[] = [];
  for (const separator of separators.reverse()) {
    const start = rest.lastIndexOf(separator);
    if (start < 0) return undefined;
    parts.unshift(rest.slice(start + separator.length));
    rest = rest.slice(0, start);
  }
  return [rest, ...parts];
}

/** An empty string is how many charts say "not set", so it sets no field. */
export function splitText(value: Value | undefined, layout: Layout): Value[] {
  if (value === null || value === "") return [];
  const parts = typeof value === "string" ? cutByLayout(value, layout) : undefined;
  if (parts === undefined) throw new InexactValue(`does not have the form ${describeLayout(layout)}`);
  return parts;
}

export function joinText(values: readonly (Value | undefined)[], layout: Layout): string {
  const parts = values.flatMap((value) => (value === undefined || typeof value === "object" ? [] : [String(value)]));
  if (parts.length < values.length) throw new InexactValue(`is set, but not all of ${describeLayout(layout)} is`);
  const text = layout.texts.map((between, index) => between + (parts[index] ?? "")).join("");
  if (cutByLayout(text, layout)?.every((part, index) => part === parts[index])) return text;
  throw new InexactValue(
    `cannot be joined as ${describeLayout(layout)}: a later part holds the text that divides them`,
  );
}

function describeLayout({ fields, texts }: Layout): string {
  const names = fields.map((field) => `{${formatPattern(field)}}`);
  return JSON.stringify(texts.map((between, index) => between + (names[index] ?? "")).join(""));
}
