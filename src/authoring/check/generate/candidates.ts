import { VALIDATIONS } from "../../../schema/keywords.js";
import type { SchemaNode } from "../../../schema/types.js";
import { listAt } from "../../../values/path.js";
import { isMap, narrowInteger, type Value, type Values } from "../../../values/value.js";
import { constantsIn, type Hints } from "./hints.js";
import type { Random } from "./random.js";
import { AWKWARD_STRINGS, stringsFor } from "./strings.js";

const INTEGERS = [0, 1, -1, 2, 3, 10, 100, 1023, 65536, 1_000_000, 2 ** 31 - 1, 2 ** 31, -(2 ** 31), 2n ** 53n + 1n];
const FRACTIONS = [0.5, -0.5, 0.1, 1.25, 1e-7, 123456.789];

/** Scalars worth trying for a node, simplest first. Some break its rules, so the caller filters them. */
export function scalarCandidates(node: SchemaNode, hints: Hints, random: Random): Value[] {
  const { type, source } = node;
  if (Array.isArray(source.enum)) return source.enum;
  const schemas = withBranches(source);
  const allows = (...types: SchemaNode["type"][]): boolean => type === undefined || types.includes(type);
  const rules = listAt(source, VALIDATIONS).map((rule) => (isMap(rule) ? rule.rule : undefined));
  const own = constantsIn(rules.filter((rule) => typeof rule === "string"));
  const candidates: Value[] = [];
  if (allows("string", "int-or-string")) {
    candidates.push(...AWKWARD_STRINGS, ...hints.strings, ...own.strings);
    if (source.pattern !== undefined) candidates.push("100", "1Gi", "1024Mi", "500m", "1.5", "1s", "1h");
    candidates.push(...schemas.flatMap((schema) => stringsFor(schema, hints.lengths, random)));
  }
  if (allows("boolean")) candidates.push(false, true);
  if (allows("integer", "number", "int-or-string")) {
    candidates.push(...INTEGERS, ...hints.integers, ...own.integers, ...schemas.flatMap(numbersNearBounds));
  }
  if (allows("number")) candidates.push(...FRACTIONS);
  for (const schema of schemas) candidates.push(...listAt(schema, "enum"));
  for (const given of [source.default, source.example]) if (given !== undefined) candidates.push(given);
  return [...new Set(candidates)];
}

function withBranches(schema: Values): Values[] {
  const branches = ["allOf", "anyOf", "oneOf"].flatMap((keyword) => listAt(schema, keyword)).filter(isMap);
  return [schema, ...branches.flatMap(withBranches)];
}

function numbersNearBounds({ minimum, maximum, multipleOf }: Values): Value[] {
  const step = typeof multipleOf === "number" && multipleOf > 0 ? multipleOf : 1;
  const near = [minimum, maximum, 0].flatMap((bound): Value[] => {
    if (typeof bound === "bigint") return [bound, narrowInteger(bound - 1n), narrowInteger(bound + 1n)];
    if (typeof bound !== "number") return [];
    return [bound, ...[0, 1, -1, 2, -2].map((steps) => (Math.round(bound / step) + steps) * step + 0)];
  });
  if (typeof minimum === "number" && typeof maximum === "number") {
    near.push((minimum + maximum) / 2, Math.round((minimum + maximum) / 2));
  }
  return near.filter((value) => typeof value !== "number" || Math.abs(value) <= Number.MAX_SAFE_INTEGER);
}
