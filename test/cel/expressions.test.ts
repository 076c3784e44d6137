import { describe, expect, test } from "vitest";
import { checkStructuralSchema, compileStructuralSchema } from "../../src/schema/index.js";
import { buildNode } from "../../src/schema/node.js";
import { checkCelRules } from "../../src/schema/rules/check.js";
import { probe, readProbe, recorded, subject, withRules } from "./subject.js";

const evaluate = (expression) =>
  readProbe(compileStructuralSchema(withRules(subject.schema, probe(expression))).validate(subject.value));

/** Why the rule is refused on the items of a list of this size. */
function refusal(expression, maxItems) {
  const items = withRules(subject.schema, probe(expression).rule);
  const [finding] = checkCelRules(buildNode({ type: "array", maxItems, items }, "crd"), {});
  return finding && (finding.reason === "FieldValueForbidden" ? "cost" : "compile");
}

describe.each([...new Set(recorded.map(({ topic }) => topic))])("as kube-apiserver: %s", (topic) => {
  for (const { expression, refused, result, error, reworded, cost } of recorded.filter((row) => row.topic === topic)) {
    test(expression, () => {
      expect(refusal(expression, 1)).toBe(refused);
      if (refused) return;
      expect(evaluate(expression)).toEqual(error ? { error: reworded ? expect.any(String) : error } : { result });
      if (cost === undefined) return;
      const most = Math.floor(10_000_000 / cost);
      expect([refusal(expression, most), refusal(expression, most + 1)]).toEqual([undefined, "cost"]);
    });
  }
});

describe("the list extension", () => {
  test.each([
    ["self.ints.slice(1, 3)", { result: "[1, 2]" }],
    ["self.ints.slice(4, 4)", { result: "[]" }],
    ["self.ints.slice(0, 5)", { error: "cannot slice(0, 5), list is length 4" }],
    ["self.ints.slice(-1, 1)", { error: "cannot slice(-1, 1), negative indexes not supported" }],
    ["self.grid.flatten()", { result: "[1, 2, 3]" }],
    ["[self.grid].flatten(1)", { result: "[[1, 2], [3]]" }],
    ["[self.grid].flatten(2)", { result: "[1, 2, 3]" }],
    ["self.grid.flatten(-1)", { error: "level must be non-negative" }],
    ["lists.range(3)", { result: "[0, 1, 2]" }],
    ["lists.range(-1)", { result: "[]" }],
    ["self.ints.reverse()", { result: "[3, 2, 1, 3]" }],
    ["self.ints.distinct()", { result: "[3, 1, 2]" }],
    ["self.strs.sort()", { result: '["a", "b", "c"]' }],
    ["[dyn(1), dyn('a')].sort()", { error: "list elements must have the same type" }],
    ["self.keyed[0].sortBy(x, -x.v).map(x, x.k)", { result: '["b", "a"]' }],
  ])("runs %s, which a new CRD may not use", (expression, outcome) => {
    expect(evaluate(expression)).toEqual(outcome);
    const [finding] = checkStructuralSchema(withRules(subject.schema, probe(expression)));
    expect(finding.message).toMatch(/Kubernetes 1\.34 does not accept [\w.]+\(\) in a new rule/);
  });
});

test.each([
  ["self.i > 0 &&\n  self.strz == []", `at 2:7: undefined field 'strz'; did you mean "strs"?`],
  ["self.s.startswith('a')", `at 1:7: undeclared reference to 'startswith'; did you mean "startsWith"?`],
  ["oldself == self", `at 1:1: undeclared reference to 'oldself'; did you mean "oldSelf"?`],
  ["self.i + 1.0 > 0", "at 1:8: found no matching overload for '_+_' applied to '(int, double)'"],
  ["self.s.matches('\\d')", "at 1:16: Syntax error: a string has an invalid escape; write \\\\ for a backslash"],
  ["[?dyn(1)] == []", "at 1:3: expected an optional after '?' but found 'dyn'"],
])("says where and why %j does not compile", (rule, detail) => {
  const schema = { type: "object", properties: { a: withRules(subject.schema, "true", rule) } };
  const message = `properties.a.x-kubernetes-validations[1].rule: Invalid value: compilation failed ${detail}`;
  expect(() => compileStructuralSchema(schema)).toThrow(expect.objectContaining({ code: "invalid-schema", message }));
});
