// What `key`, `values`, `unit` and `separator` do to a value that is moved, in each direction.

import { coerceScalar } from "../../template/typed/coerce.js";
import { collectIds, withIds } from "../../values/item-ids.js";
import { canonicalJson } from "../../values/json.js";
import { listAt } from "../../values/path.js";
import { didYouMean } from "../../errors/did-you-mean.js";
import { convertUnit, type Unit } from "../../apimachinery/units.js";
import { compareStrings, getOwn, type Value, type Values } from "../../values/value.js";
import { ANY_FIELD, describeType, type Field, fieldOfType, isContainer } from "./field.js";
import { entryOf, listToMap, mapToList } from "./keyed.js";
import { type Codec, InexactValue, type Refuse, type Reshaping } from "./rule.js";

const UNCHANGED: Codec = { convert: (value) => value, reshape: (field) => field };

/** The two directions of a `move`, whose source `name` has the shape `field`. */
export function codecsOf(
  reshaping: Reshaping | undefined,
  source: { name: string; field: Field },
  refuse: Refuse,
): [forward: Codec, back: Codec] {
  if (reshaping === undefined) return [UNCHANGED, UNCHANGED];
  const { name, field } = source;
  const needs = (what: string): never => refuse(reshaping.kind, `needs ${what}, but ${name} is ${describeType(field)}`);
  switch (reshaping.kind) {
    case "key":
      if (!isContainer(field)) needs("a map or a list");
      checkKey(reshaping, source, refuse);
      return field.type === "object"
        ? [mapToList(reshaping), listToMap(reshaping, { isBack: true })]
        : [listToMap(reshaping, { isBack: false }), mapToList(reshaping)];
    case "separator": {
      const toList = splitCodec(reshaping.separator);
      const toText = joinCodec(reshaping.separator);
      if (field.type === "array" && !isContainer(field.items ?? ANY_FIELD)) return [toText, toList];
      return isContainer(field) ? needs("a string or a list of scalars") : [toList, toText];
    }
    case "unit":
      if (isContainer(field) || field.type === "boolean") needs("a number or a string");
      return [scaling(reshaping.from, reshaping.to), scaling(reshaping.to, reshaping.from)];
    case "values":
      if (isContainer(field)) needs(`a scalar (such as ${name}${field.type === "array" ? "[]" : ".*"})`);
      checkMembers(Object.keys(reshaping.values), source, (problem) => refuse("values", problem));
      checkMembers(Object.values(reshaping.back).map(asMapKey), source, (problem) => refuse("back", problem));
      return [lookingUp(reshaping.values), lookingBack(reshaping, field)];
  }
}

function checkKey(
  { key, value }: Reshaping & { kind: "key" },
  { name, field }: { name: string; field: Field },
  refuse: Refuse,
): void {
  if (field.type === "array") {
    const { properties, keepsUnknown } = field.items ?? ANY_FIELD;
    for (const [option, wanted] of Object.entries({ key, value })) {
      if (wanted === undefined || keepsUnknown || properties.has(wanted)) continue;
      refuse(option, `names no field of the items of ${name}${didYouMean(wanted, properties.keys())}`);
    }
    return;
  }
  if (value !== undefined) return;
  const entry = entryOf(field);
  if (entry.type !== undefined && entry.type !== "object") {
    refuse("key", `has no place, as an entry of ${name} is ${describeType(entry)}; name a field for it with "value"`);
  }
}

/** Refuses a value that the field can never have, which is most likely a typo. */
export function checkMembers(
  texts: readonly string[],
  { name, field }: { name: string; field: Field },
  refuse: (problem: string) => never,
): void {
  const listed = listAt(field.source, "enum").map(asMapKey);
  const members = listed.length === 0 && field.type === "boolean" ? ["true", "false"] : listed;
  const stray = texts.find((text) => members.length > 0 && text !== "null" && !members.includes(text));
  if (stray !== undefined) refuse(`has ${JSON.stringify(stray)}, which ${name} cannot be${didYouMean(stray, members)}`);
}

/** A value as the key of a map in a rule: `true` and `"true"` are one. */
export function asMapKey(value: Value): string {
  return typeof value === "object" ? canonicalJson(value) : String(value);
}

function lookingUp(values: Values): Codec {
  return {
    convert(value) {
      const mapped = getOwn(values, asMapKey(value));
      return mapped === undefined ? value : mapped;
    },
    reshape: () => ANY_FIELD,
  };
}

/** An exact entry of `back` comes first, then the reverse of `values`, then the longest pattern of `back` that fits. */
function lookingBack({ values, back }: Reshaping & { kind: "values" }, field: Field): Codec {
  const exact = new Map<string, Value>();
  for (const [old, current] of Object.entries(values)) {
    if (current !== null) exact.set(asMapKey(current), valueOfKey(old, field));
  }
  for (const [current, old] of Object.entries(back)) exact.set(current, old);
  // A cluster sorts the keys of a map, so their order must not count.
  const patterns = Object.keys(back)
    .filter((pattern) => pattern.includes("*"))
    .sort((left, right) => right.length - left.length || compareStrings(left, right));
  return {
    convert(value) {
      const text = asMapKey(value);
      const mapped = exact.get(exact.has(text) ? text : (patterns.find((each) => fitsGlob(text, each)) ?? text));
      return mapped === undefined ? value : mapped;
    },
    reshape: () => ANY_FIELD,
  };
}

/**
 * A key of `values` is always text. Where the schema leaves the type open, `false` must still come back as a boolean,
 * since a chart takes the string "false" for true. The field's enum or default may show that it holds strings.
 */
function valueOfKey(key: string, field: Field): Value {
  if (field.type !== undefined && field.type !== "int-or-string") return key;
  const member = listAt(field.source, "enum").find((each) => asMapKey(each) === key);
  if (member !== undefined) return member;
  const number = coerceScalar(key, fieldOfType("integer"));
  if (field.type === "int-or-string") return number;
  if (typeof field.source.default === "string") return key;
  return key === "true" || key === "false" ? key === "true" : number;
}

function fitsGlob(text: string, pattern: string): boolean {
  const [head = "", ...parts] = pattern.split("*");
  const tail = parts.pop() ?? "";
  let position = head.length;
  for (const part of parts) {
    const start = text.indexOf(part, position);
    if (start < 0) return false;
    position = start + part.length;
  }
  return text.startsWith(head) && text.endsWith(tail) && position <= text.length - tail.length;
}

function scaling(from: Unit, to: Unit): Codec {
  return {
    convert(value) {
      const converted = convertUnit(value, from, to);
      if (converted !== undefined) return converted;
      const isReadable = convertUnit(value, from, from) !== undefined;
      throw new InexactValue(isReadable ? `has no exact form as ${describeUnit(to)}` : `is not ${describeUnit(from)}`);
    },
    reshape: () => fieldOfType(to === "duration" || to === "quantity" ? "string" : "number"),
  };
}

function describeUnit(unit: Unit): string {
  return unit === "duration" || unit === "quantity" ? `a ${unit}` : `a number of ${unit}`;
}

function splitAtSeparator(text: string, separator: string): string[] {
  return text
    .split(separator)
    .map((part) => part.trim())
    .filter((part) => part !== "");
}

function splitCodec(separator: string): Codec {
  return {
    convert(text) {
      if (typeof text === "object") throw new InexactValue("is not a string");
      // A part is its own key, so one that takes another's place does not get that one's hidden fields.
      const parts = splitAtSeparator(String(text), separator);
      return withIds(parts, collectIds(parts.entries()));
    },
    reshape: () => fieldOfType("array", { items: fieldOfType("string") }),
  };
}

function joinCodec(separator: string): Codec {
  return {
    convert(list) {
      if (!Array.isArray(list)) throw new InexactValue("is not a list");
      const text = list.map(asMapKey).join(separator);
      const parts = splitAtSeparator(text, separator);
      const index = list.findIndex((item, i) => typeof item === "object" || String(item) !== parts[i]);
      if (index < 0) return text;
      throw new InexactValue(`is empty, has blanks around it or holds ${JSON.stringify(separator)}`, index);
    },
    reshape: () => fieldOfType("string"),
    followInside: () => [],
  };
}
