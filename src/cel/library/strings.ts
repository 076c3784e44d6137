// CEL's own functions on strings, and those of https://github.com/google/cel-go/blob/v0.26.0/ext/strings.go.

import { itemSizeOf, scanCost, doubleScanCost, type SizeEstimate } from "../cost/model.js";
import { fail } from "../errors.js";
import { List } from "../runtime/collections.js";
import { trimSpace } from "../../go/space.js";
import { countCharacters } from "../../go/bytes.js";
import { sizeOf, typeNameOf } from "../runtime/value.js";
import { BOOL, INT, listOf, STRING } from "../types.js";
import { method, type Overload } from "./overload.js";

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

function estimateReplace(
  text: SizeEstimate,
  old: SizeEstimate,
  replacement: SizeEstimate,
): { cost: number; size: number } {
  const shortest = old.literal === undefined ? 0 : old.size;
  let { size } = text;
  if (shortest === 0) size += (size + 1) * replacement.size;
  else if (replacement.size > shortest) size = Math.ceil(size / shortest) * replacement.size;
  return { cost: doubleScanCost(text.size), size };
}

function estimateSplit(text: SizeEstimate, _: SizeEstimate, limit?: SizeEstimate): { cost: number; size: number } {
  const size = typeof limit?.literal === "bigint" ? Number(BigInt.asUintN(64, limit.literal)) : text.size;
  return { cost: doubleScanCost(text.size), size };
}

function estimateJoin(list: SizeEstimate, separator?: SizeEstimate): { cost: number; size: number } {
  const size = list.size * itemSizeOf(list) + Math.max(list.size - 1, 0) * (separator?.size ?? 0);
  return { cost: scanCost(size), size };
}

function chargeJoin(list: List, separator = ""): number {
  return doubleScanCost(list.items().reduce<number>((sum, item) => sum + sizeOf(item) + separator.length, 0));
}

export function strings(): Overload[] {
  const texts = listOf(STRING);
  const affix = { cost: (_: number, size: number) => scanCost(size) };
  const copying = { cost: scanCost, size: (size: number) => size };
  const replacing = { cost: doubleScanCost, estimate: estimateReplace };
  const splitting = { cost: doubleScanCost, estimate: estimateSplit };
  const joining = { charge: chargeJoin, estimate: estimateJoin };
  return [
    method("contains", [[STRING, STRING], BOOL], (text, part) => text.includes(part), {
      cost: (text, part) => scanCost(text) * scanCost(part),
    }),
    method("startsWith", [[STRING, STRING], BOOL], (text, part) => text.startsWith(part), affix),
    method("endsWith", [[STRING, STRING], BOOL], (text, part) => text.endsWith(part), affix),
    method("charAt", [[STRING, INT], STRING], (text, index) => {
      const [character = ""] = text.slice(unitOffset(text, index));
      return character;
    }),
    ...(["indexOf", "lastIndexOf"] as const).flatMap((name) => [
      method(name, [[STRING, STRING], INT], (text, part) => characterIndex(text, text[name](part)), { cost: scanCost }),
      method(name, [[STRING, STRING, INT], INT], (text, part, from) => locate(name, text, part, from), {
        cost: scanCost,
      }),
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
