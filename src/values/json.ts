import { CozyschemaError, locateOffset } from "../errors/errors.js";
import { compareStrings, isMap, narrowInteger, setOwn, type Value, type Values } from "./value.js";

/** How deep lists and maps may nest in anything that we read. Every walk over a value may recurse this far. */
export const MAX_NESTING = 200;

/** An integer of 16 digits may be past 2^53, where `JSON.parse` rounds. */
const LONG_INTEGER = /(?:^|[:,[])\s*-?\d{16}/;
/** The tokens of valid JSON that carry data or nesting. A string is matched by its opening quote alone. */
const TOKEN = /["[\]{}]|true|false|null|-?\d[\d.eE+-]*/g;
/** Text that needs no escape. Testing for it is much quicker than a call of `JSON.stringify`. */
const PLAIN_TEXT = /^[ !#-[\]-~]*$/;

/** Parses JSON, keeping integers exact to 64 bits. Errors give a place and never quote the text. */
export function parseJson(text: string, file?: string): Value {
  const value = parseRounding(text, file);
  const mayBeRounded = largestNumberIn(value, file, 0) > Number.MAX_SAFE_INTEGER;
  return mayBeRounded && LONG_INTEGER.test(text) ? reparseExactly(text) : value;
}

/** As `parseJson` with no limit on nesting, for a list of stored objects that one deep object must not spoil. */
export function parseDeepJson(text: string): Value {
  const value = parseRounding(text, undefined);
  return LONG_INTEGER.test(text) ? reparseExactly(text) : value;
}

function parseRounding(text: string, file: string | undefined): Value {
  try {
    return JSON.parse(text) as Value; // JSON.parse makes nothing else.
  } catch (error) {
    // Searching takes several more parses, which is too much to spend on a request's body.
    const offset = statedOffset(error) ?? (file === undefined ? undefined : findFault(text));
    const place = offset === undefined ? {} : locateOffset(text, offset);
    throw new CozyschemaError("syntax", "not valid JSON", { location: { file, ...place } });
  }
}

function statedOffset(error: unknown): number | undefined {
  const digits = / JSON at position (\d+)(?: \(line \d+ column \d+\))?$/.exec(String(error))?.[1];
  return digits === undefined ? undefined : Number(digits);
}

/** V8 gives no position for some faults, such as `[1,]`. The fault is where the longest start that could go on ends. */
function findFault(text: string): number {
  let good = 0;
  let bad = text.length + 1;
  while (bad - good > 1) {
    const length = (good + bad) >>> 1;
    if (couldGoOn(text.slice(0, length))) good = length;
    else bad = length;
  }
  return good;
}

function couldGoOn(start: string): boolean {
  try {
    JSON.parse(start);
    return true;
  } catch (error) {
    return statedOffset(error) === start.length || String(error).endsWith("Unexpected end of JSON input");
  }
}

/** Refuses what `parseJson` would, in a value that came through `parseDeepJson`. */
export function assertFiniteAndShallow(value: Value | undefined, file?: string, depth = 0): void {
  largestNumberIn(value, file, depth);
}

/** The largest size of a number in a value, which it refuses if one is infinite or the value nests too deep. */
function largestNumberIn(value: Value | undefined, file: string | undefined, depth: number): number {
  if (typeof value === "number") {
    if (Number.isFinite(value)) return Math.abs(value);
    throw new CozyschemaError("syntax", "a number is too large", { location: { file } });
  }
  if (typeof value !== "object" || value === null) return 0;
  if (depth >= MAX_NESTING) {
    throw new CozyschemaError("limit-exceeded", `values nest more than ${MAX_NESTING} deep`, { location: { file } });
  }
  let largest = 0;
  if (Array.isArray(value))
    for (const item of value) largest = Math.max(largest, largestNumberIn(item, file, depth + 1));
  else for (const key in value) largest = Math.max(largest, largestNumberIn(value[key], file, depth + 1));
  return largest;
}

/** Reads text that is known to be valid JSON, so commas and colons need no attention. */
function reparseExactly(text: string): Value {
  let offset = 0;
  const read = (): Value | undefined => {
    TOKEN.lastIndex = offset;
    const token = TOKEN.exec(text)?.[0] ?? "]";
    offset = TOKEN.lastIndex;
    if (token === "]" || token === "}") return undefined;
    if (token === "[") {
      const list: Value[] = [];
      for (let item = read(); item !== undefined; item = read()) list.push(item);
      return list;
    }
    if (token === "{") {
      const map: Values = {};
      for (let key = read(); typeof key === "string"; key = read()) setOwn(map, key, read() ?? null);
      return map;
    }
    if (token === '"') {
      const start = offset - 1;
      while (text[offset] !== '"') offset += text[offset] === "\\" ? 2 : 1;
      return JSON.parse(text.slice(start, ++offset)) as string; // It is a quoted string.
    }
    return /^-?\d{16,20}$/.test(token) ? parseInteger(token) : (JSON.parse(token) as Value);
  };
  return read() ?? null;
}

function parseInteger(digits: string): number | bigint {
  const exact = BigInt(digits);
  return exact >= -(2n ** 63n) && exact < 2n ** 64n ? narrowInteger(exact) : Number(digits);
}

/** Writes JSON with every digit of a `bigint`. With `indent`, the layout is that of `JSON.stringify`. */
export function stringifyJson(value: Value, indent = 0): string {
  try {
    return JSON.stringify(value, null, indent);
  } catch {
    return writeExactly(value, " ".repeat(indent), "");
  }
}

function writeExactly(value: Value, pad: string, margin: string): string {
  if (typeof value !== "object" || value === null) return writeScalar(value);
  const inner = margin + pad;
  const colon = pad === "" ? ":" : ": ";
  const parts = isMap(value)
    ? Object.entries(value).map(([key, item]) => writeScalar(key) + colon + writeExactly(item, pad, inner))
    : value.map((item) => writeExactly(item, pad, inner));
  const isFlat = pad === "" || parts.length === 0;
  const body = isFlat ? parts.join(",") : `\n${inner}${parts.join(`,\n${inner}`)}\n${margin}`;
  return isMap(value) ? `{${body}}` : `[${body}]`;
}

/** Compact JSON with sorted keys: equal values give equal text. Stored digests are made of it, so it cannot change. */
export function canonicalJson(value: Value): string {
  if (typeof value !== "object" || value === null) return writeScalar(value);
  let body = "";
  if (Array.isArray(value)) {
    for (const item of value) body += (body === "" ? "" : ",") + canonicalJson(item);
    return `[${body}]`;
  }
  for (const key of Object.keys(value).sort(compareStrings)) {
    body += `${body === "" ? "" : ","}${writeScalar(key)}:${canonicalJson(value[key] ?? null)}`;
  }
  return `{${body}}`;
}

function writeScalar(value: Exclude<Value, object>): string {
  if (typeof value === "string" && PLAIN_TEXT.test(value)) return `"${value}"`;
  return typeof value === "bigint" ? value.toString() : JSON.stringify(value);
}
