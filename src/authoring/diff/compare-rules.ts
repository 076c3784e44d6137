import type { SchemaNode } from "../../schema/types.js";
import { canonicalJson } from "../../values/json.js";
import { listAt, stringAt } from "../../values/path.js";
import { isEqual, type Value, type Values } from "../../values/value.js";
import { show } from "../show.js";

interface RuleChange {
  /** Also true when it cannot be told, as with another pattern. */
  isTighter: boolean;
  message: string;
}

/** Whether the later value of a keyword refuses something that the earlier allows. The two differ. */
type IsTighter = (before: Value | undefined, after: Value | undefined) => boolean;

const isHigher: IsTighter = (before, after) => isNumber(after) && (!isNumber(before) || after > before);
const isLower: IsTighter = (before, after) => isNumber(after) && (!isNumber(before) || after < before);
const isLonger: IsTighter = (before, after) => isHigher(before ?? 0, after);
const isPresent: IsTighter = (_, after) => after !== undefined;

const KEYWORDS: Record<string, IsTighter> = {
  minimum: isHigher,
  maximum: isLower,
  minLength: isLonger,
  maxLength: isLower,
  minItems: isLonger,
  maxItems: isLower,
  minProperties: isLonger,
  maxProperties: isLower,
  multipleOf: (before, after) => after !== undefined && !Number.isInteger(Number(before) / Number(after)),
  pattern: isPresent,
  format: (before, after) => after !== undefined && !(before === "int32" && after === "int64"),
  allOf: (before, after) => missingFrom(before, after).length > 0,
  anyOf: (before, after) => after !== undefined && (before === undefined || missingFrom(after, before).length > 0),
  oneOf: isPresent,
  not: isPresent,
  uniqueItems: isPresent,
  "x-kubernetes-list-type": isPresent,
  "x-kubernetes-list-map-keys": (before, after) =>
    after !== undefined && (before === undefined || missingFrom(after, before).length > 0),
  "x-kubernetes-embedded-resource": isPresent,
  "x-cozystack-union": isPresent,
};

/** Compares what two schemas of one type demand of a value, leaving aside what is inside it. */
export function compareRules(before: SchemaNode, after: SchemaNode): RuleChange[] {
  const changes = [...compareEnums(before.source, after.source), ...compareCelRules(before.source, after.source)];
  const tests = { ...KEYWORDS, ...exclusiveBounds(before.source, after.source) };
  for (const [keyword, isTighter] of Object.entries(tests)) {
    const from = ruleOf(before, keyword);
    const to = ruleOf(after, keyword);
    if (isEqual(from, to)) continue;
    // "not changes from" would read as a denial.
    const message = `${keyword === "not" ? '"not"' : keyword} changes from ${show(from)} to ${show(to)}`;
    changes.push({ isTighter: isTighter(from, to), message });
  }
  if (before.nullable !== after.nullable) {
    changes.push({ isTighter: before.nullable, message: after.nullable ? "may now be null" : "may no longer be null" });
  }
  if (before.takesAnyType !== after.takesAnyType) {
    const usual = after.type === "array" ? "a list" : "an object";
    const message = after.takesAnyType ? `need no longer be ${usual}` : `must now be ${usual}`;
    changes.push({ isTighter: before.takesAnyType, message });
  }
  if (before.keepsUnknown !== after.keepsUnknown && !before.additional && !after.additional) {
    const message = `${after.keepsUnknown ? "now" : "no longer"} keeps keys that the schema does not name`;
    changes.push({ isTighter: before.keepsUnknown, message });
  }
  return changes;
}

/** A keyword's value, unless that demands nothing. */
function ruleOf({ source, type }: SchemaNode, keyword: string): Value | undefined {
  const value = source[keyword] ?? undefined;
  if (value === false || (keyword === "x-kubernetes-list-type" && value === "atomic")) return undefined;
  const restatesType = type === "int-or-string" && isEqual(value, [{ type: "integer" }, { type: "string" }]);
  return restatesType ? undefined : value;
}

/** Leaving out the bound itself tightens nothing if the bound has also moved out of the way. */
function exclusiveBounds(before: Values, after: Values): Record<string, IsTighter> {
  return {
    exclusiveMinimum: (_, isExclusive) => isExclusive === true && !isHigher(after.minimum, before.minimum),
    exclusiveMaximum: (_, isExclusive) => isExclusive === true && !isLower(after.maximum, before.maximum),
  };
}

function compareEnums(before: Values, after: Values): RuleChange[] {
  const from = listAt(before, "enum");
  const to = listAt(after, "enum");
  if (from.length === 0) return to.length === 0 ? [] : [{ isTighter: true, message: `now allows only ${show(to)}` }];
  if (to.length === 0) return [{ isTighter: false, message: "is no longer an enum" }];
  const gone = missingFrom(to, from);
  const added = missingFrom(from, to);
  return [
    ...(gone.length > 0 ? [{ isTighter: true, message: `enum loses ${show(gone)}` }] : []),
    ...(added.length > 0 ? [{ isTighter: false, message: `enum gains ${show(added)}` }] : []),
  ];
}

function compareCelRules(before: Values, after: Values): RuleChange[] {
  const rulesOf = (source: Values): string[] =>
    listAt(source, "x-kubernetes-validations").map((entry) => stringAt(entry, "rule")?.trim() ?? "");
  const from = rulesOf(before);
  const to = rulesOf(after);
  return [
    ...missingFrom(from, to).map((rule) => ({ isTighter: true, message: `gains the rule ${show(rule)}` })),
    ...missingFrom(to, from).map((rule) => ({ isTighter: false, message: `loses the rule ${show(rule)}` })),
  ];
}

/** The items of `other` that `list` lacks. */
function missingFrom(list: Value | undefined, other: Value | undefined): Value[] {
  const known = new Set(listAt(list).map(canonicalJson));
  return listAt(other).filter((item) => !known.has(canonicalJson(item)));
}

function isNumber(value: Value | undefined): value is number | bigint {
  return typeof value === "number" || typeof value === "bigint";
}
