import { trimSpace } from "../../go/space.js";
import type { RuleProgram } from "../../cel/program.js";
import { formatPath, listAt, type Path } from "../../values/path.js";
import { isMap } from "../../values/value.js";
import { forbiddenKeyword, invalidKeyword, requiredKeyword, unsupportedKeyword } from "../check/finding.js";
import { isSet, numberAt, VALIDATIONS } from "../keywords.js";
import type { Finding, SchemaNode, SchemaOptions } from "../types.js";
import { declare, MAX_REQUEST_BYTES, type SizedDeclaration } from "./declarations.js";
import { resolveFieldPath } from "./field-path.js";
import { compileExpression, readRules, type RuleSource } from "./rule.js";

/**
 * kube-apiserver's limits on estimated cost: for one expression, and for all in a schema.
 * https://github.com/kubernetes/apiextensions-apiserver/blob/v0.35.0/pkg/apis/apiextensions/validation/validation.go
 */
const EXPRESSION_LIMIT = 10_000_000;
const SCHEMA_LIMIT = 100_000_000;

const REASONS = ["FieldValueDuplicate", "FieldValueForbidden", "FieldValueInvalid", "FieldValueRequired"];
const TEXT_FIELDS = ["rule", "message", "messageExpression", "fieldPath", "reason"];

interface SchemaPosition {
  readonly path: Path;
  readonly isResource: boolean;
  /** How many values can be here, unless a list or map on the way has no bound. */
  readonly count: number | undefined;
  /** The outermost list on the way whose items cannot be matched with their old selves. */
  readonly uncorrelatable: Path | undefined;
}

interface Report {
  readonly findings: Finding[];
  readonly costs: { path: Path; cost: number }[];
}

/** All that kube-apiserver would refuse about the rules of a schema. */
export function checkCelRules(root: SchemaNode, options: SchemaOptions): Finding[] {
  const report: Report = { findings: [], costs: [] };
  const isResource = options.rootField === "" || root.isEmbeddedResource;
  visit(root, { path: [], isResource, count: 1, uncorrelatable: undefined }, report);
  const total = report.costs.reduce((sum, { cost }) => sum + cost, 0);
  if (total <= SCHEMA_LIMIT) return report.findings;
  const costliest = report.costs.filter(({ cost }) => cost >= SCHEMA_LIMIT / 100).sort((a, b) => b.cost - a.cost);
  const blame = "contributed to estimated rule cost total exceeding cost limit for entire OpenAPIv3 schema";
  return [
    ...report.findings,
    ...costliest.slice(0, 4).map(({ path }) => forbiddenKeyword(path, blame)),
    forbiddenKeyword([], overBudget("estimated rule cost total for entire OpenAPIv3 schema", total / SCHEMA_LIMIT)),
  ];
}

function overBudget(subject: string, factor: number): string {
  const times = factor > 100 ? "more than 100" : factor.toFixed(factor < 1.5 ? 6 : 1);
  const advice =
    "try simplifying the rule, or adding maxItems, maxProperties, and maxLength where arrays, maps, and strings are declared";
  return `${subject} exceeds budget by factor of ${times}x (${advice})`;
}

function visit(node: SchemaNode, place: SchemaPosition, report: Report): void {
  const { path, count, uncorrelatable } = place;
  const rules = readRules(node, path);
  const faults = [...checkFieldTypes(node, path), ...rules.flatMap((rule) => [...checkTexts(rule, node)])];
  for (const fault of faults) report.findings.push(fault);
  if (rules.length > 0 && faults.length === 0) {
    const self = declare(node, place.isResource);
    for (const rule of rules) checkExpressions(rule, self, place, report);
  }
  const enter = (child: SchemaNode, steps: Path, change: Partial<SchemaPosition> = {}): void =>
    visit(child, { ...place, path: [...path, ...steps], isResource: child.isEmbeddedResource, ...change }, report);
  const times = (keyword: string): number | undefined => {
    const limit = numberAt(node.source, keyword);
    return count === undefined || limit === undefined ? undefined : Math.min(count * Math.max(limit, 0), 2 ** 64);
  };
  // `additionalProperties: true` makes kube-apiserver count the named properties as it does the values of a map.
  const perKey = { count: isSet(node.source, "additionalProperties") ? times("maxProperties") : count };
  for (const [key, child] of node.properties) enter(child, ["properties", key], perKey);
  if (node.additional) enter(node.additional, ["additionalProperties"], perKey);
  if (node.items) {
    const outermost = uncorrelatable ?? (node.listType === "map" ? undefined : path);
    enter(node.items, ["items"], { count: times("maxItems"), uncorrelatable: outermost });
  }
}

function* checkFieldTypes(node: SchemaNode, path: Path): Generator<Finding> {
  for (const [index, entry] of listAt(node.source, VALIDATIONS).entries()) {
    for (const [key, value] of Object.entries(isMap(entry) ? entry : {})) {
      const wanted = key === "optionalOldSelf" ? "boolean" : TEXT_FIELDS.includes(key) ? "string" : typeof value;
      if (value !== null && typeof value !== wanted)
        yield invalidKeyword([...path, VALIDATIONS, index, key], `must be a ${wanted}`);
    }
  }
}

function* checkTexts(source: RuleSource, node: SchemaNode): Generator<Finding> {
  const at = (key: string): Path => [...source.path, key];
  const rule = trimSpace(source.rule);
  const message = trimSpace(source.message);
  if (rule === "") {
    yield requiredKeyword(at("rule"), "rule is not specified");
  } else if (source.message !== "" && message === "") {
    yield invalidKeyword(at("message"), "must be non-empty if specified");
  } else if (/[\n\r]/.test(message)) {
    yield invalidKeyword(at("message"), "must not contain line breaks");
  } else if (/[\n\r]/.test(rule) && message === "") {
    yield requiredKeyword(at("message"), "message must be specified if rule contains line breaks");
  }
  if (source.messageExpression !== "" && trimSpace(source.messageExpression) === "") {
    yield requiredKeyword(at("messageExpression"), "messageExpression must be non-empty if specified");
  }
  if (source.reason !== undefined && !REASONS.includes(source.reason)) {
    yield unsupportedKeyword(at("reason"), `supported values: ${REASONS.map((reason) => `"${reason}"`).join(", ")}`);
  }
  if (/[\n\r]/.test(source.fieldPath) || resolveFieldPath(source.fieldPath, node) === undefined) {
    yield invalidKeyword(at("fieldPath"), "must be a valid path to a field below this schema, such as .a.b or ['a.b']");
  }
}

function checkExpressions(
  source: RuleSource,
  self: SizedDeclaration,
  place: SchemaPosition,
  { findings, costs }: Report,
): void {
  const checkExpression = (key: "rule" | "messageExpression", count: number): RuleProgram | undefined => {
    const path = [...source.path, key];
    const program = compileExpression(source, key, self);
    if ("reason" in program) return void findings.push(program);
    const [unreleased] = program.storedOnly;
    if (unreleased !== undefined) {
      return void findings.push(invalidKeyword(path, `Kubernetes 1.34 does not accept ${unreleased}() in a new rule`));
    }
    const cost = program.estimateCost() * count;
    costs.push({ path, cost });
    if (cost > EXPRESSION_LIMIT)
      findings.push(forbiddenKeyword(path, overBudget(`estimated ${key} cost`, cost / EXPRESSION_LIMIT)));
    return program;
  };
  const rule = checkExpression("rule", place.count ?? Math.floor(MAX_REQUEST_BYTES / (self.minBytes + 1)));
  if (rule === undefined) return;
  if (source.messageExpression !== "") checkExpression("messageExpression", 1);
  if (rule.usesOldSelf && place.uncorrelatable !== undefined) {
    const list = formatPath(place.uncorrelatable) || "the root";
    const detail = `oldSelf cannot be used on the uncorrelatable portion of the schema within ${list}`;
    findings.push(invalidKeyword([...source.path, "rule"], `${detail}; give that list x-kubernetes-list-type: map`));
  } else if (!rule.usesOldSelf && source.optionalOldSelf !== undefined) {
    findings.push(invalidKeyword([...source.path, "optionalOldSelf"], "may not be set if oldSelf is not used in rule"));
  }
}
