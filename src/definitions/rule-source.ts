import type { Layout, Reshaping, Rule, RuleAction } from "../conversion/rules/rule.js";
import { asMapKey } from "../conversion/rules/reshaping.js";
import { parsePattern, PATTERN_HELP, type PathPattern } from "../values/path-pattern.js";
import { didYouMean } from "../errors/did-you-mean.js";
import { isSameFamily, isUnit, type Unit, UNITS } from "../apimachinery/units.js";
import { getOwn, setOwn, type Value, type Values } from "../values/value.js";
import type { FieldReader } from "./field-reader.js";

/** The field that says what a rule does, with the others that may stand beside it. */
export const RULE_FIELDS = {
  move: ["to", "key", "value", "values", "back", "unit", "separator"],
  split: ["to"],
  join: ["to"],
  add: ["value"],
  drop: ["reason", "shown"],
} as const;

const KINDS = ["move", "split", "join", "add", "drop"] as const;
const RESHAPINGS = ["key", "values", "unit", "separator"] as const;

/** Reads one entry of `conversion.rules`. Whether it fits the schemas is for `compileRules` to say. */
export function readRule(fields: FieldReader): Rule {
  const [kind, second] = KINDS.filter((each) => fields.value(each) !== undefined);
  if (kind === undefined) {
    fields.allowOnly(...KINDS, ...Object.values(RULE_FIELDS).flat());
    return fields.fail("move", `is required, or one of ${KINDS.slice(1).join(", ")}`);
  }
  if (second !== undefined) fields.fail(second, `cannot be in one rule with ${kind}; write two rules`);
  fields.allowOnly(kind, ...RULE_FIELDS[kind]);

  const action = readAction(kind, fields);
  const reshaping = action.kind === "move" ? action.reshaping : undefined;
  const back = reshaping?.kind === "values" && Object.keys(reshaping.back).length > 0 ? reshaping.back : undefined;
  return { ...action, fields: { ...fields.whole(), ...(back && { back }) } };
}

function readAction(kind: (typeof KINDS)[number], fields: FieldReader): RuleAction {
  const pathAt = (key: string): PathPattern => readPath(fields, key, fields.requiredString(key));
  switch (kind) {
    case "move": {
      const from = readPaths(fields, "move");
      const to = fields.value("to") === undefined ? from.slice(0, 1) : readPaths(fields, "to");
      return { kind, from, to, reshaping: readReshaping(fields) };
    }
    case "split":
      return { kind, whole: pathAt("split"), layout: readLayout(fields, "to") };
    case "join":
      return { kind, whole: pathAt("to"), layout: readLayout(fields, "join") };
    case "add":
      return { kind, path: pathAt("add"), value: fields.value("value") ?? fields.fail("value", "is required") };
    case "drop":
      return { kind, path: pathAt("drop"), reason: fields.requiredString("reason"), shown: fields.value("shown") };
  }
}

function readPath(fields: FieldReader, key: string, text: Value): PathPattern {
  return (typeof text === "string" && parsePattern(text)) || fields.fail(key, `is not a path; ${PATTERN_HELP}`);
}

function readPaths(fields: FieldReader, key: string): PathPattern[] {
  const value = fields.value(key) ?? null;
  const texts = Array.isArray(value) ? value : [value];
  if (texts.length === 0) fields.fail(key, "must name a field");
  if (new Set(texts).size < texts.length) fields.fail(key, "names a field twice");
  return texts.map((text) => readPath(fields, key, text));
}

function readReshaping(fields: FieldReader): Reshaping | undefined {
  const [kind, second] = RESHAPINGS.filter((each) => fields.value(each) !== undefined);
  if (second !== undefined) fields.fail(second, `cannot be in one rule with ${kind}; write two rules`);
  if (kind !== "key" && fields.value("value") !== undefined)
    fields.fail("value", 'needs "key"; did you mean "values"?');
  if (kind !== "values" && fields.value("back") !== undefined) fields.fail("back", 'needs "values"');
  switch (kind) {
    case undefined:
      return undefined;
    case "key": {
      const key = fields.requiredString("key");
      const value = fields.string("value");
      return key === value ? fields.fail("value", "must be another field than the key") : { kind, key, value };
    }
    case "values": {
      const values = fields.map("values") ?? {};
      return { kind, values, back: withFirstOfSynonyms(values, fields.map("back") ?? {}) };
    }
    case "unit":
      return { kind, ...readUnits(fields) };
    case "separator":
      return { kind, separator: fields.requiredString("separator") };
  }
}

/**
 * Of two values that become the same one, the first comes back. A cluster forgets which was first, so `back` is made to
 * say it: `{small: S, tiny: S}` adds `{S: small}`.
 */
function withFirstOfSynonyms(values: Values, back: Values): Values {
  const firsts = new Map<string, string>();
  const result = { ...back };
  for (const [old, current] of Object.entries(values)) {
    const text = asMapKey(current);
    const first = firsts.get(text);
    if (first === undefined) firsts.set(text, old);
    else if (getOwn(result, text) === undefined) setOwn(result, text, first);
  }
  return result;
}

function readUnits(fields: FieldReader): { from: Unit; to: Unit } {
  const names = fields.value("unit");
  if (!Array.isArray(names) || names.length !== 2) fields.fail("unit", "must be two units, such as [s, duration]");
  const unitAt = (index: number): Unit => {
    const name = asMapKey(names[index] ?? null);
    if (isUnit(name)) return name;
    return fields.fail(
      "unit",
      `has ${JSON.stringify(name)}, but the units are ${UNITS.join(", ")}${didYouMean(name, UNITS)}`,
    );
  };
  const from = unitAt(0);
  const to = unitAt(1);
  return isSameFamily(from, to) ? { from, to } : fields.fail("unit", "cannot convert between a time and a quantity");
}

function readLayout(fields: FieldReader, key: string): Layout {
  // Unquoted, YAML reads `{host}` as a map.
  const text = fields.value(key);
  // "{host}:{port}" is split into "", "host", ":", "port" and "".
  const parts = typeof text === "string" ? text.split(/\{([^{}]*)\}/) : [];
  const texts = parts.filter((_, index) => index % 2 === 0);
  const names = parts.filter((_, index) => index % 2 === 1);
  if (names.length === 0) fields.fail(key, 'must be a string that names fields in braces, such as "{host}:{port}"');
  if (texts.slice(1, -1).includes("")) fields.fail(key, "needs some text between two fields, to tell where one ends");
  if (new Set(names).size < names.length) fields.fail(key, "names a field twice");
  return { texts, fields: names.map((name) => readPath(fields, key, name)) };
}
