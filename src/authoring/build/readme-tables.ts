import { join } from "node:path";
import { isReservedKey } from "../../conversion/fields.js";
import type { OpenPackage } from "../../definitions/package.js";
import type { SchemaNode } from "../../schema/types.js";
import { stringifyJson } from "../../values/json.js";
import { stringAt } from "../../values/path.js";
import { getOwn, isEqual } from "../../values/value.js";
import { editedFile, type GeneratedFile } from "../files/generated-file.js";
import { isQuantity } from "../types/quantity.js";

const COLUMNS = ["Name", "Description", "Type", "Value"];
/** The text under the heading "Parameters", up to the next heading of that rank or a higher one. */
const SECTION = /(?<=^## Parameters *\n)[^]*?(?=^##? |(?![^]))/m;
/** A table with those columns, with the heading right above it and the blank lines below it. */
const TABLE = /(^### .*\n+)?(^\| *Name *\| *Description *\| *Type *\| *Value *\| *(?:\n\|.*)+)(\n*)/gm;
/** What cozyvalues-gen writes for a field with no default. */
const BLANK_VALUES = ["`null`", '`""`', "`{}`", "`[]`", "`0`", "`false`"];

/** The cells of one parameter, as Markdown. */
interface ParameterRow {
  name: string;
  description: string;
  type: string;
  value: string;
}

/** The README, with the tables under "## Parameters" as the storage version has it. Nothing if there are none. */
export async function readmeFiles({ dir, converter }: OpenPackage): Promise<GeneratedFile[]> {
  const { root } = converter.version(converter.storageVersion).compiled;
  const file = await editedFile(join(dir, "README.md"), (text) => {
    const plain = text?.replaceAll("\r\n", "\n");
    const edited = plain?.replace(SECTION, (section) => withCurrentTables(section, root));
    if (edited === plain) return text;
    return text?.includes("\r\n") ? edited?.replaceAll("\n", "\r\n") : edited;
  });
  return file.before === file.after ? [] : [file];
}

/** Rows stay in their tables and their order. A new row follows the one that it follows in the schema. */
function withCurrentTables(section: string, root: SchemaNode): string {
  const written = [...section.matchAll(TABLE)].map(([, , table = ""]) => parseTable(table));
  const wanted = rowsOf(root, "");
  const tables = written.map((rows) =>
    rows.flatMap((row) => {
      const current = wanted.find(({ name }) => name === row.name);
      return current ? [updated(row, current)] : [];
    }),
  );
  for (const [index, row] of wanted.entries()) {
    if (!tables.flat().some(({ name }) => name === row.name)) insert(row, tables, wanted.slice(0, index));
  }

  let index = 0;
  return section.replace(TABLE, (whole, heading: string | undefined, _table, gap: string) => {
    const before = written[index] ?? [];
    const after = tables[index] ?? [];
    index++;
    if (isEqual(before.map(cellsOf), after.map(cellsOf))) return whole;
    return after.length === 0 ? "" : (heading ?? "") + formatTable(after) + gap;
  });
}

function insert(row: ParameterRow, tables: ParameterRow[][], earlier: readonly ParameterRow[]): void {
  // The row before it in the schema is its parent, an earlier sibling, or something inside that sibling.
  const depth = depthOf(row);
  const anchor = earlier.findLast((other) => depthOf(other) <= depth);
  const table = tables.find((rows) => rows.some(({ name }) => name === anchor?.name)) ?? tables[0] ?? [];
  let place = table.findIndex(({ name }) => name === anchor?.name) + 1;
  const followsSibling = anchor !== undefined && depthOf(anchor) === depth;
  while (followsSibling && depthOf(table[place]) > depth) place++;
  table.splice(place, 0, row);
}

function depthOf(row: ParameterRow | undefined): number {
  return row?.name.split(".").length ?? 0;
}

/** Keeps what a row says in its own way and the schema does not contradict, such as the star of `*bool`. */
function updated(written: ParameterRow, current: ParameterRow): ParameterRow {
  const isSameType = written.type.replaceAll("*", "") === current.type;
  const isSameValue = shorthandsFor(current.value).includes(written.value);
  return {
    ...current,
    type: isSameType ? written.type : current.type,
    value: isSameType && isSameValue ? written.value : current.value,
  };
}

/** What cozyvalues-gen may have written in place of a default. For a map with entries, that is `{}` too. */
function shorthandsFor(value: string): string[] {
  if (value === "") return BLANK_VALUES;
  return value.startsWith("`{") ? ["`{}`", "`null`"] : [];
}

/** A row's value is empty if the field has no default. */
function rowsOf(node: SchemaNode, prefix: string): ParameterRow[] {
  if (node.items) return rowsOf(node.items, `${prefix}[i]`);
  if (node.additional) return rowsOf(node.additional, `${prefix}[name]`);
  return [...node.properties].flatMap(([key, child]) => {
    if (prefix === "" && isReservedKey(key)) return [];
    const name = prefix === "" ? key : `${prefix}.${key}`;
    const description = oneCell(stringAt(child.source, "description") ?? "");
    return [
      { name: code(name), description, type: code(typeOf(child)), value: valueOf(child) },
      ...rowsOf(child, name),
    ];
  });
}

function typeOf(node: SchemaNode | undefined): string {
  if (node?.type === "array") return `[]${typeOf(node.items)}`;
  if (node?.additional) return `map[string]${typeOf(node.additional)}`;
  if (node?.type === "int-or-string") return isQuantity(node) ? "quantity" : "intOrString";
  if (node?.type === "string") return stringAt(node.source, "format") ?? "string";
  if (node?.type === undefined) return "any";
  return { integer: "int", boolean: "bool", number: "float64", object: "object" }[node.type];
}

function valueOf({ default: value }: SchemaNode): string {
  if (value === undefined) return "";
  if (typeof value === "string") return code(value === "" ? '""' : value);
  if (Array.isArray(value) && value.some((item) => typeof item === "object")) return "`[...]`";
  if (Array.isArray(value))
    return code(`[${value.map((item) => (typeof item === "string" ? item : stringifyJson(item))).join(", ")}]`);
  return code(stringifyJson(value));
}

function cellsOf({ name, description, type, value }: ParameterRow): string[] {
  return [name, description, type, value || code(zeroValueOf(type.replaceAll(/[`*]/g, "")))];
}

function zeroValueOf(type: string): string {
  if (type.startsWith("[]")) return "[]";
  if (type.startsWith("map[")) return "{}";
  return getOwn({ int: "0", float64: "0", bool: "false", object: "{}", any: "null" }, type) ?? '""';
}

function code(text: string): string {
  return text.includes("`") ? `\`\` ${oneCell(text)} \`\`` : `\`${oneCell(text)}\``;
}

function oneCell(text: string): string {
  return text
    .trim()
    .replace(/\s*\n\s*/g, " ")
    .replace(/(?<!\\)\|/g, "\\|");
}

/** A description may have bars that cozyvalues-gen did not escape, so it is whatever the other cells leave. */
function parseTable(table: string): ParameterRow[] {
  return table
    .split("\n")
    .slice(2)
    .map((line) => {
      const [name = "", ...rest] = line
        .trim()
        .split(/(?<!\\)\|/)
        .slice(1, -1);
      const [type = "", value = ""] = rest.splice(-2);
      return { name: name.trim(), description: oneCell(rest.join("|")), type: type.trim(), value: value.trim() };
    });
}

function formatTable(rows: readonly ParameterRow[]): string {
  const cells = rows.map(cellsOf);
  const lengthOf = (text = ""): number => [...text].length;
  const widths = COLUMNS.map((_, column) => Math.max(...[COLUMNS, ...cells].map((row) => lengthOf(row[column]))));
  const line = (row: readonly string[]): string =>
    `| ${row.map((cell, column) => cell + " ".repeat((widths[column] ?? 0) - lengthOf(cell))).join(" | ")} |`;
  return [COLUMNS, widths.map((width) => "-".repeat(width)), ...cells].map(line).join("\n");
}
