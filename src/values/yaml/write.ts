import { utf8Length } from "../../host/index.js";
import { isMap, type Value, type Values } from "../value.js";
import { compareKeys } from "./key-order.js";
import { formatFloat } from "./numbers.js";
import { writeString } from "./write-string.js";

interface YamlWriteOptions {
  /** Set it to false to keep the order that maps have. */
  sortKeys?: boolean;
  /** The layout of Helm's `toYamlPretty`: lists are indented, and long lines stay whole. */
  pretty?: boolean;
  /** Leave a `<<` key unquoted, as Helm does. It is then read back as a merge, not as a key. */
  bareMergeKey?: boolean;
}

const LINE_WIDTH = 80;
/** A longer key is written after a `?`. */
const MAX_KEY_BYTES = 128;

/** Writes a value as Helm's `toYaml` does, with a final line break. Reading the text gives the value back. */
export function writeYaml(value: Value, options: YamlWriteOptions = {}): string {
  return isBlock(value) ? writeBlock(value, 0, options) : writeLeaf(value, 0, 2, options);
}

function isBlock(value: Value): value is Value[] | Values {
  if (Array.isArray(value)) return value.length > 0;
  return isMap(value) && Object.keys(value).length > 0;
}

/** Whole lines, but for the indentation of the first. */
function writeBlock(value: Value[] | Values, indent: number, options: YamlWriteOptions): string {
  const margin = " ".repeat(indent);
  if (Array.isArray(value)) return value.map((item) => writeAfter("-", item, indent, options)).join(margin);
  const entries = Object.entries(value);
  if (options.sortKeys !== false) entries.sort(([left], [right]) => compareKeys(left, right, options.pretty === true));
  return entries.map(([key, item]) => writeEntry(key, item, indent, options)).join(margin);
}

function writeEntry(key: string, value: Value, indent: number, options: YamlWriteOptions): string {
  if (/[\n\r\x85\u2028\u2029]/.test(key) || utf8Length(key) > MAX_KEY_BYTES) {
    return writeAfter("?", key, indent, options) + " ".repeat(indent) + writeAfter(":", value, indent, options);
  }
  const isMerge = key === "<<" && !options.bareMergeKey;
  const name = isMerge ? '"<<"' : writeString(key, { column: 0, indent, width: Infinity, allowsTabs: false });
  if (!isBlock(value)) return `${name}: ${writeLeaf(value, indent + name.length + 2, indent + 2, options)}`;
  const inner = Array.isArray(value) && !options.pretty ? indent : indent + 2;
  return `${name}:\n${" ".repeat(inner)}${writeBlock(value, inner, options)}`;
}

function writeAfter(indicator: string, value: Value, indent: number, options: YamlWriteOptions): string {
  const inner = indent + 2;
  return `${indicator} ${isBlock(value) ? writeBlock(value, inner, options) : writeLeaf(value, inner, inner, options)}`;
}

function writeLeaf(value: Value, column: number, indent: number, { pretty = false }: YamlWriteOptions): string {
  if (typeof value === "string") {
    const written = writeString(value, { column, indent, width: pretty ? Infinity : LINE_WIDTH, allowsTabs: pretty });
    return "\n\u2028\u2029".includes(written.slice(-1)) ? written : `${written}\n`;
  }
  if (typeof value === "number") {
    const isInteger = Number.isInteger(value) && value > -(2 ** 63) && value < 2 ** 64;
    return `${isInteger ? value : formatFloat(value)}\n`;
  }
  if (typeof value === "object" && value !== null) return Array.isArray(value) ? "[]\n" : "{}\n";
  return `${value}\n`;
}
