import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { compileStructuralSchema } from "../../src/schema/index.js";
import { buildNode } from "../../src/schema/node.js";
import { checkCelRules } from "../../src/schema/rules/check.js";
import { compileCelRules } from "../../src/schema/rules/validator.js";
import { probe, recorded, subject, withRules } from "./subject.js";

const range = (count, make) => Array.from({ length: count }, (_, i) => make(i));
const run = (rule) =>
  compileStructuralSchema(withRules(subject.schema, { rule, message: "m" })).validate(subject.value);

describe("the cost budget", () => {
  const items = { type: "object", properties: { n: { type: "integer" }, s: { type: "string" } } };
  const list = (count) => range(count, (n) => ({ n, s: `abc${n}` }));

  // The sizes are the first at which kube-apiserver 1.34.3 gives up.
  test.each([
    ["self.all(a, self.all(b, a.n + b.n >= 0))", 334],
    ["self.all(a, self.exists_one(b, a.s == b.s))", 447],
    ["self.all(a, self.filter(b, b.s.startsWith('abc')).size() >= 0)", 250],
    ["self.all(a, self.map(b, b.n).size() > 0)", 268],
    ["self.all(i, a, self.all(j, b, i == j || a.s != b.s))", 302],
    ["self.all(a, self.all(b, b.s in ['x','y'] ? false : b.?n.orValue(1) >= 0))", 354],
    ["self.all(a, self.all(b, b.s.matches('^abc[0-9]+$') && self[0].n == 0))", 289],
  ])("stops %s at %i items, and the rules after it", (rule, count) => {
    const { validate } = compileStructuralSchema(withRules({ type: "array", items }, `${rule} || true`, "false"));
    expect(validate(list(count - 1))).toMatchObject([{ message: expect.stringContaining("failed rule: false") }]);
    expect(validate(list(count))).toMatchObject([{ message: expect.stringContaining("call cost exceeds limit") }]);
  });

  test("is shared by all the rules of a value, and starts afresh for the next", () => {
    const { validate } = compileStructuralSchema({
      type: "array",
      items: withRules({ type: "string" }, "self.contains(self)"),
    });
    const text = "a".repeat(9000);
    const exhausted = { field: "spec[12]", message: expect.stringContaining("running out of cost budget") };
    expect(validate(range(20, () => text))).toMatchObject([exhausted]);
    expect(validate(range(12, () => text))).toEqual([]);
  });
});

test.each([
  ["parentheses", `${"(".repeat(40_000)}true${")".repeat(40_000)}`, "nests more than 250 deep"],
  ["a chain of sums", `${"1+".repeat(40_000)}1 > 0`, "nests more than 250 deep"],
  ["a chain of fields", `self${".a".repeat(40_000)}`, "nests more than 250 deep"],
  ["a chain of choices", `${"true?true:".repeat(9000)}true`, "nests more than 250 deep"],
  ["length", `${"true||".repeat(20_000)}true`, "longer than 100000 characters"],
  ["a type that doubles", `[1]${".map(x, {x: x})".repeat(100)} == []`, "too large"],
])("refuses a rule that goes too far: %s", (_, rule, detail) => {
  expect(() => run(rule)).toThrow(
    expect.objectContaining({ code: "invalid-schema", message: expect.stringContaining(detail) }),
  );
});

test.each([
  ["a string that doubles", `['a']${".map(x, x + x)".repeat(60)}[0] == ''`, "cost limit exceeded"],
  [
    "a string that squares",
    `['aaaaaaaaaaaaaaaaaaaaaaaaaaaaaa']${".map(x, x.replace('a', x))".repeat(4)}[0] == ''`,
    "too large",
  ],
  ["a list that doubles", `[[1]]${".map(x, x + x)".repeat(60)}[0] == []`, "may not have more than"],
  ["a long range", "lists.range(self.big) == []", "cost budget"],
  ["a huge quantity", "sign(quantity('1e999999999').add(1)) == 1", "too large"],
  ["a huge precision", "(self.s + '%.999999999f').format([1.0]) == ''", "formatting clause"],
])("fails a rule that builds %s", (_, rule, detail) => {
  expect(run(rule)).toMatchObject([{ field: "spec", message: expect.stringContaining(detail) }]);
});

// Comparing each item with each would take far longer than a test may.
test.each([
  ["objects", { type: "object", properties: { n: { type: "integer" } } }, (n) => ({ n })],
  ["free-form objects", { type: "object" }, (n) => ({ n })],
  ["lists", { type: "array", items: { type: "string", format: "duration" } }, (n) => [`${n}s`]],
])("compares and joins large sets of %s", (_, items, make) => {
  const set = { type: "array", "x-kubernetes-list-type": "set", items };
  const { validate } = compileStructuralSchema(
    withRules(set, "self == oldSelf", "size(self + oldSelf) == size(self)"),
    {
      dialect: "helm",
    },
  );
  const old = range(30_000, make);
  expect(validate(old.toReversed(), old)).toEqual([]);
  expect(validate(old.with(-1, make(30_000)), old)).toHaveLength(2);
});

test("orders quantities with huge exponents", () => {
  expect(
    run("quantity('1e999999999').isGreaterThan(quantity('1Ei')) && quantity('1e-999999999') == quantity('1n')"),
  ).toEqual([]);
});

describe("any input gives a result or a finding", () => {
  const options = { seed: 4, numRuns: 1500 };
  const expression = fc.constantFrom(...recorded.map((row) => row.expression));
  const working = recorded.filter(({ refused }) => !refused);

  /** Running out of stack or memory is caught as a last resort, and no small input may get that far. */
  function expectOrderly(source, value) {
    const node = buildNode(withRules(subject.schema, probe(source)), "crd");
    if (checkCelRules(node, {}).some(({ reason }) => reason !== "FieldValueForbidden")) return;
    for (const { message } of compileCelRules(node, {}).validate(value, subject.value)) {
      expect(message).not.toContain("a value is too large");
    }
  }

  test("expressions cut and joined anywhere", () => {
    const property = fc.property(expression, expression, fc.nat(30), fc.nat(30), (left, right, end, start) =>
      expectOrderly(left.slice(0, end) + right.slice(start), subject.value),
    );
    fc.assert(property, options);
  });

  test("expressions with operands of any type", () => {
    const source = fc.constantFrom(...working.map((row) => row.expression));
    const property = fc.property(source, source, (outer, inner) =>
      expectOrderly(
        outer.replace(/self\.\w+|'[^']*'|\b\d+\b/, () => `dyn(${inner})`),
        subject.value,
      ),
    );
    fc.assert(property, options);
  });

  test("data that does not fit its schema", () => {
    const source = fc.constantFrom(...working.map((row) => row.expression).filter((text) => /self\.\w/.test(text)));
    const property = fc.property(source, fc.oneof(fc.jsonValue({ maxDepth: 2 }), fc.bigInt()), (text, data) =>
      expectOrderly(text, { ...subject.value, [/self\.(\w+)/.exec(text)[1]]: data }),
    );
    fc.assert(property, options);
  });

  test("text for the parsers of the libraries", () => {
    const calls = [
      ...["int", "uint", "double", "timestamp", "duration", "ip", "cidr"].map((name) => `string(${name}(self))`),
      ...[
        "url(self).getQuery()",
        "url(self).getEscapedPath()",
        "semver(self, true).major()",
        "self.format([1.5, 'a'])",
      ],
      ...["quantity(self).add(1).asApproximateFloat()", "quantity(self).isInteger()", "'a'.findAll(self)"],
      "timestamp(0).getHours(self)",
    ];
    const { validate } = compileStructuralSchema(withRules({ type: "string" }, ...calls.map(probe)));
    const pieces = [
      ..."0019.:/%-+?#[]@ efhsvTZ_😀\ud800",
      "Ki",
      "e-",
      "0x",
      "p9",
      "http://",
      "2020-01-01T00:00:00",
      "::",
      "99999999999",
    ];
    const property = fc.property(fc.string({ unit: fc.constantFrom(...pieces), maxLength: 6 }), (text) => {
      const errors = validate(text).filter(({ message }) => !message.includes("a value is too large"));
      expect(errors).toHaveLength(calls.length);
    });
    fc.assert(property, options);
  });
});
