import { itemSizeOf, scan, scanTwice, type Extent } from "../cost/model.js";
import { fail } from "../errors.js";
import { List } from "../runtime/collections.js";
import { countCharacters, sizeOf, typeNameOf } from "../runtime/value.js";
import { BOOL, INT, listOf, STRING } from "../types.js";
import { method, type Overload } from "./overload.js";

const SPACE = /[\t-\r \x85\xa0\u1680\u2000-\u200a\u2028\u2029\u202f\u205f\u3000]/;

/** Removes what Go takes for white space, which differs a little from JavaScript's. */
export function trimSpace(text: string): string {
  let [start, end] = [0, text.length];
  while (start < end && SPACE.test(text.charAt(start))) start++;
  while (start < end && SPACE.test(text.charAt(end - 1))) end--;
  return text.slice(start, end);
}

/** CEL counts code points and JavaScript counts UTF-16 units. The end of the text is a valid place. */
function unitOffset(text: string, index: bigint): number {
  const count = countCharacters(text);
  if (index < 0n || index > count) fail(`index out of range: ${index}`);
  return count === text.length ? Number(index) : [...text].slice(0, Number(index)).join("").length;
}

function characterIndex(text: string, offset: number): bigint {
  return BigInt(offset < 0 ? -1 : countCharacters(text.slice(0, offset)));
}

function locate(direction: "indexOf" | "lastIndexOf", text: string, part: string, from: bigint): bigint {
  if (part === "") return from;
  if (from >= countCharacters(text)) return -1n;
  return characterIndex(text, text[direction](part, unitOffset(text, from)));
}

function substring(text: string, start: bigint, end: bigint): string {
  if (start > end) fail(`invalid substring range. start: ${start}, end: ${end}`);
  return text.slice(unitOffset(text, start), unitOffset(text, end));
}

/** At most `limit` parts, the last of which is the rest. A negative limit is none. */
function split(text: string, separator: string, limit = -1n): string[] {
  const parts = separator === "" ? [...text] : text.split(separator);
  if (limit < 0n || limit >= parts.length) return parts;
  const kept = Number(limit) - 1;
  return limit === 0n ? [] : [...parts.slice(0, kept), parts.slice(kept).join(separator)];
}

function replace(text: string, old: string, replacement: string, limit = -1n): string {
  const parts = old === "" ? ["", ...text, ""] : text.split(old);
  if (limit < 0n || limit >= parts.length - 1) return parts.join(replacement);
  const count = Number(limit);
  return [...parts.slice(0, count), parts.slice(count).join(old)].join(replacement);
}

function join(list: List, separator = ""): string {
  const parts = list
    .items()
    .map((item) => (typeof item === "string" ? item : fail(`join: invalid input: ${typeNameOf(item)}`)));
  return parts.join(separator);
}

function estimateReplace(text: Extent, old: Extent, replacement: Extent): { cost: number; size: number } {
  const shortest = old.literal === undefined ? 0 : old.size;
  let { size } = text;
  if (shortest === 0) size += (size + 1) * replacement.size;
  else if (replacement.size > shortest) size = Math.ceil(size / shortest) * replacement.size;
  return { cost: scanTwice(text.size), size };
}

function estimateSplit(text: Extent, _: Extent, limit?: Extent): { cost: number; size: number } {
  const size = typeof limit?.literal === "bigint" ? Number(BigInt.asUintN(64, limit.literal)) : text.size;
  return { cost: scanTwice(text.size), size };
}

function estimateJoin(list: Extent, separator?: Extent): { cost: number; size: number } {
  const size = list.size * itemSizeOf(list) + Math.max(list.size - 1, 0) * (separator?.size ?? 0);
  return { cost: scan(size), size };
}

function chargeJoin(list: List, separator = ""): number {
  return scanTwice(list.items().reduce<number>((sum, item) => sum + sizeOf(item) + separator.length, 0));
}

export function strings(): Overload[] {
  const texts = listOf(STRING);
  const affix = { cost: (_: number, size: number) => scan(size) };
  const copying = { cost: scan, size: (size: number) => size };
  const replacing = { cost: scanTwice, estimate: estimateReplace };
  const splitting = { cost: scanTwice, estimate: estimateSplit };
  const joining = { charge: chargeJoin, estimate: estimateJoin };
  return [
    method("contains", [[STRING, STRING], BOOL], (text, part) => text.includes(part), {
      cost: (text, part) => scan(text) * scan(part),
    }),
    method("startsWith", [[STRING, STRING], BOOL], (text, part) => text.startsWith(part), affix),
    method("endsWith", [[STRING, STRING], BOOL], (text, part) => text.endsWith(part), affix),
    method("charAt", [[STRING, INT], STRING], (text, index) => {
      const [character = ""] = text.slice(unitOffset(text, index));
      return character;
    }),
    ...(["indexOf", "lastIndexOf"] as const).flatMap((name) => [
      method(name, [[STRING, STRING], INT], (text, part) => characterIndex(text, text[name](part)), { cost: scan }),
      method(name, [[STRING, STRING, INT], INT], (text, part, from) => locate(name, text, part, from), { cost: scan }),
    ]),
    method("lowerAscii", [[STRING], STRING], (text) => text.replace(/[A-Z]+/g, (run) => run.toLowerCase()), copying),
    method("upperAscii", [[STRING], STRING], (text) => text.replace(/[a-z]+/g, (run) => run.toUpperCase()), copying),
    method("trim", [[STRING], STRING], trimSpace, copying),
    method("substring", [[STRING, INT], STRING], (text, start) => text.slice(unitOffset(text, start)), copying),
    method("substring", [[STRING, INT, INT], STRING], substring, copying),
    method("replace", [[STRING, STRING, STRING], STRING], replace, replacing),
    method("replace", [[STRING, STRING, STRING, INT], STRING], replace, replacing),
    method("split", [[STRING, STRING], texts], (...args) => List.of(split(...args)), splitting),
    method("split", [[STRING, STRING, INT], texts], (...args) => List.of(split(...args)), splitting),
    method("join", [[texts], STRING], join, joining),
    method("join", [[texts, STRING], STRING], join, joining),
  ];
}
