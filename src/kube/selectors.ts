import { isLabelKey, isLabelValue } from "../apimachinery/names.js";
import { listAt, mapAt, stringAt } from "../values/path.js";
import { getOwn, type Value, type Values } from "../values/value.js";
import { badRequest } from "./errors.js";

export interface LabelRequirement {
  key: string;
  operator: "=" | "!=" | "in" | "notin" | "exists" | "!" | ">" | "<";
  /** None for `exists` and `!`, any number for `in` and `notin`, and otherwise one. */
  values: readonly string[];
}

export interface FieldRequirement {
  field: string;
  operator: "=" | "!=";
  value: string;
}

/** Every requirement must hold, so an empty selector matches everything. */
export type LabelSelector = readonly LabelRequirement[];
export type FieldSelector = readonly FieldRequirement[];

const LABEL_TOKEN = /==|!=|[=!(),<>]|[^=!(),<> \t\r\n]+/g;
const EXPRESSION_OPERATORS: Readonly<Record<string, LabelRequirement["operator"]>> = {
  In: "in",
  NotIn: "notin",
  Exists: "exists",
  DoesNotExist: "!",
};

/** Parses text such as `tier in (a,b),!legacy`. Here and below, a bad selector is a `KubeError` with code 400. */
export function parseLabelSelector(text = ""): LabelSelector {
  const terms: string[][] = [];
  let term: string[] = [];
  let isInSet = false;
  for (const token of text.match(LABEL_TOKEN) ?? []) {
    if (terms.length === 0) terms.push(term);
    if (token === "(" || token === ")") isInSet = token === "(";
    if (token === "," && !isInSet) terms.push((term = []));
    else term.push(token);
  }
  return terms.map((tokens) => checked(parseLabelTerm(tokens)));
}

function parseLabelTerm(tokens: string[]): LabelRequirement {
  const [key = "", operator, ...rest] = tokens;
  if (operator === undefined) return { key, operator: "exists", values: [] };
  if (key === "!" && rest.length === 0) return { key: operator, operator: "!", values: [] };
  if ((operator === "in" || operator === "notin") && rest[0] === "(" && rest.at(-1) === ")") {
    const inside = rest.slice(1, -1);
    const members = inside.join(" ").split(",");
    // Kubernetes reads commas in pairs, and fails if a whole pair comes last: it takes `(a,)` and refuses `(a,,)`. See
    // `parseIdentifiersList` in https://github.com/kubernetes/apimachinery/blob/v0.35.0/pkg/labels/selector.go
    const trailingCommas = inside.length - 1 - inside.findLastIndex((token) => token !== ",");
    if (trailingCommas === 0 || trailingCommas % 2 === 1) {
      return { key, operator, values: [...new Set(members.map((member) => member.trim()))] };
    }
  }
  const single = operator === "==" ? "=" : operator;
  if ((single === "=" || single === "!=" || single === ">" || single === "<") && rest.length <= 1) {
    return { key, operator: single, values: [rest[0] ?? ""] };
  }
  throw badRequest(`invalid label selector: cannot parse ${JSON.stringify(tokens.join(" "))}`);
}

/** Reads the `matchLabels` and `matchExpressions` of a selector in an object. */
export function labelSelectorOf(selector: Values | undefined): LabelSelector {
  const labels = Object.entries(mapAt(selector, "matchLabels") ?? {});
  return [
    ...labels.map(([key, value]) => checked({ key, operator: "=", values: [asLabelValue(value)] })),
    ...listAt(selector, "matchExpressions").map(readExpression),
  ];
}

function readExpression(expression: Value): LabelRequirement {
  const name = stringAt(expression, "operator") ?? "";
  const operator = getOwn(EXPRESSION_OPERATORS, name);
  if (operator === undefined) {
    throw badRequest(`invalid label selector: ${JSON.stringify(name)} is not In, NotIn, Exists or DoesNotExist`);
  }
  const values = listAt(expression, "values").map(asLabelValue);
  const needsValues = operator === "in" || operator === "notin";
  if (needsValues !== values.length > 0) {
    throw badRequest(`invalid label selector: ${name} ${needsValues ? "needs" : "takes no"} values`);
  }
  return checked({ key: stringAt(expression, "key") ?? "", operator, values });
}

function asLabelValue(value: Value): string {
  if (typeof value === "string") return value;
  throw badRequest("invalid label selector: a label value must be a string");
}

function checked(requirement: LabelRequirement): LabelRequirement {
  const { key, operator, values } = requirement;
  if (!isLabelKey(key)) throw badRequest(`invalid label selector: ${JSON.stringify(key)} is not a label key`);
  for (const value of values) {
    if (!isLabelValue(value)) throw badRequest(`invalid label selector: ${JSON.stringify(value)} is not a label value`);
    if ((operator === ">" || operator === "<") && integerOf(value) === undefined) {
      throw badRequest(`invalid label selector: ${key}${operator} needs an integer`);
    }
  }
  return requirement;
}

function integerOf(text: string | undefined): bigint | undefined {
  return text !== undefined && /^\d+$/.test(text) && BigInt(text) < 2n ** 63n ? BigInt(text) : undefined;
}

export function matchesLabels(selector: LabelSelector, labels: Readonly<Record<string, string>>): boolean {
  return selector.every(({ key, operator, values }) => {
    const value = getOwn(labels, key);
    if (operator === "exists" || operator === "!") return (value !== undefined) === (operator === "exists");
    if (operator === ">" || operator === "<") {
      const actual = integerOf(value);
      const bound = integerOf(values[0]);
      return actual !== undefined && bound !== undefined && (operator === ">" ? actual > bound : actual < bound);
    }
    return (value !== undefined && values.includes(value)) === (operator === "=" || operator === "in");
  });
}

/** The text of a selector. It is checked first, so that no key or value can add a requirement of its own. */
export function formatLabelSelector(selector: LabelSelector): string {
  const terms = selector.map(checked).map(({ key, operator, values }) => {
    if (operator === "exists") return key;
    if (operator === "!") return `!${key}`;
    if (operator === "in" || operator === "notin") return `${key} ${operator} (${values.join(",")})`;
    return `${key}${operator}${values[0] ?? ""}`;
  });
  return terms.join(",");
}

/** Parses text such as `metadata.name=a,metadata.namespace!=b`. The caller decides which fields it supports. */
export function parseFieldSelector(text = ""): FieldSelector {
  return (text.match(/(?:\\[^]?|[^\\,])+/g) ?? []).map((term) => {
    const [, field = "", operator, escaped = ""] = /^([^]*?)(!=|==|=)([^]*)$/.exec(term) ?? [];
    if (operator === undefined || /[\\=]/.test(escaped.replace(/\\[\\,=]/g, ""))) {
      throw badRequest(`invalid field selector: cannot parse ${JSON.stringify(term)}`);
    }
    return { field, operator: operator === "!=" ? "!=" : "=", value: escaped.replace(/\\(.)/g, "$1") };
  });
}

/** Matches string fields, named by their dotted path. One that is absent counts as empty. */
export function matchesFields(selector: FieldSelector, object: Values): boolean {
  return selector.every(({ field, operator, value }) => {
    return ((stringAt(object, ...field.split(".")) ?? "") === value) === (operator === "=");
  });
}

export function formatFieldSelector(selector: FieldSelector): string {
  return selector.map(({ field, operator, value }) => field + operator + value.replace(/[\\,=]/g, "\\$&")).join(",");
}
