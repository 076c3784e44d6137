import type { SchemaNode } from "../../schema/types.js";
import { unlessRefused } from "../../errors/errors.js";
import { parseJson, stringifyJson } from "../../values/json.js";
import { listAt } from "../../values/path.js";
import type { Value } from "../../values/value.js";

const INTEGER = /^-?(0|[1-9]\d*)$/;
const NUMBER = /^-?(0|[1-9]\d*)(\.\d+)?([eE][-+]?\d+)?$/;

export function scalarText(value: Value): string {
  return typeof value === "string" ? value : stringifyJson(value);
}

/** What a user's text means in a field. Text that is not of the field's type stays text, for the validator to refuse. */
export function scalarOf(text: string, node: SchemaNode): Value {
  const listed = listAt(node.source, "enum").find((value) => value !== null && scalarText(value) === text);
  if (listed !== undefined) return listed;
  const asJson = (): Value => unlessRefused(() => parseJson(text)) ?? text;
  switch (node.type) {
    case "boolean":
      return text === "true" || text === "false" ? asJson() : text;
    case "integer":
    case "number":
      return NUMBER.test(text.trim()) ? asJson() : text;
    case "int-or-string":
      return INTEGER.test(text) ? asJson() : text;
    default:
      return text;
  }
}
