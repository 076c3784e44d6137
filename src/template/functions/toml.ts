import { smolToml } from "../../host/index.js";
import { hex } from "../../go/quote.js";
import { narrowInteger, setOwn } from "../../values/value.js";
import { fail, TemplateFailure } from "../failure.js";
import { formatFloatVerb } from "../go/format-scalar.js";
import { float, floatOf, integerOf, isGoMap, isNil, isString, sortedKeys, Struct, textOf } from "../go/value.js";
import type { GoMap, GoValue } from "../go/value.js";
import { checkTextLength, ERROR_COST } from "../limits.js";
import type { TemplateRun } from "../run/run.js";
import { parseTime } from "../time/parse.js";
import { Time } from "../time/time.js";
import { isAbsent, standInMap } from "../typed/absence.js";
import { define, derived, type Builtins } from "./builtin.js";

const ESCAPES: Record<string, string> = { '"': '"', "\\": "\\", "\b": "b", "\t": "t", "\n": "n", "\f": "f", "\r": "r" };
const quote = (text: string): string =>
  `"${text.replace(/["\\]|[^ -~\x80-\uffff]/g, (char) => `\\${ESCAPES[char] ?? `u${hex(char.charCodeAt(0), 4)}`}`)}"`;
const writeKey = (key: string): string => (/^[\w-]+$/.test(key) ? key : quote(key));

const isTableList = (value: GoValue): value is GoMap[] =>
  Array.isArray(value) && value.length > 0 && value.every(isGoMap);
const isTable = (value: GoValue): value is GoMap | GoMap[] => isGoMap(value) || isTableList(value);

/** TOML has no null, and a table's plain values come before its tables. */
function keysOf(map: GoMap, run: TemplateRun, depth: number): string[] {
  const keys = sortedKeys(map).filter((key) => !isAbsent(map[key]));
  run.descend(
    depth,
    keys.reduce((steps, key) => steps + 8 + depth + key.length, 0),
  );
  return [...keys.filter((key) => !isTable(map[key])), ...keys.filter((key) => isTable(map[key]))];
}

function writeInline(value: GoValue, run: TemplateRun, depth: number): string {
  if (isNil(value)) fail("toml: cannot encode array with nil element");
  if (value instanceof Time) return value.toJson();
  if (isString(value) || value instanceof Struct) {
    const text = isString(value) ? textOf(value) : value.toString();
    run.spend(text.length);
    return quote(text);
  }
  if (isGoMap(value)) {
    const pairs = keysOf(value, run, depth).map(
      (key) => `${writeKey(key)} = ${writeInline(value[key], run, depth + 1)}`,
    );
    return `{${pairs.join(", ")}}`;
  }
  if (Array.isArray(value)) {
    run.descend(depth, 4 * value.length);
    return `[${value.map((item) => writeInline(item, run, depth + 1)).join(", ")}]`;
  }
  const real = floatOf(value);
  if (real === undefined) return String(integerOf(value) ?? value === true);
  const text = formatFloatVerb(real, { verb: "g", flags: "" })?.toLowerCase().replace("+inf", "inf") ?? "";
  return /^-?\d+$/.test(text) ? `${text}.0` : text;
}

/** The layout is that of the library that Helm uses: https://github.com/BurntSushi/toml/blob/v1.6.0/encode.go */
function writeToml(root: GoValue, run: TemplateRun): string {
  if (isTableList(root)) fail("toml: top-level values must be Go maps or structs");
  if (!isGoMap(root)) return writeInline(root, run, 0);
  let text = "";
  const writeTable = (map: GoMap, path: string[]): void => {
    const margin = "  ".repeat(path.length);
    for (const key of keysOf(map, run, path.length)) {
      const value = map[key];
      const inner = [...path, writeKey(key)];
      if (!isTable(value)) text += `${margin}${writeKey(key)} = ${writeInline(value, run, path.length)}\n`;
      for (const table of isTable(value) ? [value].flat() : []) {
        const isListItem = table !== value;
        const gap = text !== "" && (path.length === 0 || isListItem) ? "\n" : "";
        const header = isListItem ? `[[${inner.join(".")}]]` : `[${inner.join(".")}]`;
        text += `${gap}${margin}${header}\n`;
        writeTable(table, inner);
      }
      checkTextLength(text.length);
    }
  };
  writeTable(root, []);
  return text;
}

function fromParsed(value: unknown, run: TemplateRun, depth: number): GoValue {
  if (typeof value === "string" || typeof value === "boolean") return value;
  if (typeof value === "bigint") return narrowInteger(value);
  if (typeof value === "number") return float(value);
  if (value instanceof Date) {
    const text = value.toISOString();
    return ["2006-01-02T15:04:05Z07:00", "2006-01-02T15:04:05", "2006-01-02", "15:04:05"]
      .map((layout) => parseTime(layout, text))
      .find(Boolean);
  }
  run.descend(depth, 0);
  if (Array.isArray(value)) return value.map((item) => fromParsed(item, run, depth + 1));
  const map: GoMap = {};
  for (const [key, item] of Object.entries(value ?? {})) setOwn(map, key, fromParsed(item, run, depth + 1));
  return map;
}

function readToml(text: string, run: TemplateRun): GoValue {
  const { parse, TomlError } = smolToml();
  run.spend(50 + 2 * text.length);
  try {
    return fromParsed(parse(text, { integersAsBigInt: true }), run, 0);
  } catch (error) {
    if (!(error instanceof TomlError)) throw error;
    run.spend(ERROR_COST);
    return { Error: `toml: line ${error.line}: not valid TOML` };
  }
}

export const toml: Builtins = {
  mustToToml: derived(define(["any"], writeToml)),
  toToml: derived(
    define(["any"], (value, run) => {
      if (isNil(value)) fail("cannot write nil");
      try {
        return writeToml(value, run);
      } catch (error) {
        run.spend(ERROR_COST);
        // Helm returns the error as the result.
        if (error instanceof TemplateFailure && error.code === "template-failed") return error.message;
        throw error;
      }
    }),
  ),
  fromToml: derived(define(["string"], readToml), 0, standInMap),
};
