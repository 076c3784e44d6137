import { hex } from "../../go/quote.js";
import { compareStrings, isMap, type Value } from "../../values/value.js";

interface JsonLayout {
  isIndented: boolean;
  escapesHtml: boolean;
}

/**
 * JSON as Go writes it: keys sorted, and more characters escaped than JavaScript does.
 * https://pkg.go.dev/encoding/json#Marshal
 */
export function writeGoJson(value: Value, layout: JsonLayout): string {
  const escaped = layout.escapesHtml ? /[<>&\u2028\u2029]/g : /[\u2028\u2029]/g;
  const text = write(value, layout.isIndented ? "\n" : "").replace(
    escaped,
    (char) => `\\u${hex(char.charCodeAt(0), 4)}`,
  );
  // JavaScript has written each stray byte as a surrogate.
  return text.includes("\\udc")
    ? text.replace(/(\\\\)|\\udc../g, (_, backslash?: string) => backslash ?? "\\ufffd")
    : text;
}

function write(value: Value, margin: string): string {
  if (typeof value === "bigint") return value.toString();
  if (typeof value !== "object" || value === null) return Object.is(value, -0) ? "-0" : JSON.stringify(value);
  const inner = margin && `${margin}  `;
  const items = isMap(value)
    ? Object.entries(value)
        .sort(([left], [right]) => compareStrings(left, right))
        .map(([key, item]) => `${JSON.stringify(key)}:${margin && " "}${write(item, inner)}`)
    : value.map((item) => write(item, inner));
  const body = items.length === 0 ? "" : inner + items.join(`,${inner}`) + margin;
  return isMap(value) ? `{${body}}` : `[${body}]`;
}
