import { expect, test } from "vitest";
import { compareSchemas } from "../../../src/authoring/diff/compare-schemas.js";
import { compileStructuralSchema } from "../../../src/schema/index.js";

const object = (properties, rest = {}) => ({ type: "object", properties, ...rest });
const text = (rest = {}) => ({ type: "string", ...rest });
const integer = (rest = {}) => ({ type: "integer", ...rest });
const list = (items, rest = {}) => ({ type: "array", items, ...rest });
const map = (additionalProperties) => ({ type: "object", additionalProperties });
const rule = (message) => ({ "x-kubernetes-validations": [{ rule: "self != ''", message }] });

function compare(before, after) {
  const [from, to] = [before, after].map((a) => compileStructuralSchema(object({ a }), { dialect: "helm" }).root);
  return compareSchemas(from, to);
}

test.each([
  ["a removed field", object({ b: text(), c: text() }), object({ c: text() }), "a.b removed"],
  ["another type", list(text()), list(integer()), "a[] retyped"],
  ["a map that becomes a list", map(text()), list(text()), "a retyped"],
  ["a new required field", object({}), object({ b: text() }, { required: ["b"] }), "a.b added"],
  ["a field that becomes required", object({ b: text() }), object({ b: text() }, { required: ["b"] }), "a.b required"],
  ["another default", integer({ default: 1 }), integer({ default: 2 }), "a default"],
  ["a first default", integer(), integer({ default: 0 }), "a default"],
  ["a higher minimum", map(integer({ minimum: 0 })), map(integer({ minimum: 1 })), "a.* tightened"],
  [
    "a bound that becomes exclusive",
    integer({ maximum: 5 }),
    integer({ maximum: 5, exclusiveMaximum: true }),
    "a tightened",
  ],
  ["a smaller enum", text({ enum: ["x", "y"] }), text({ enum: ["x"] }), "a tightened"],
  ["another pattern", text({ pattern: "a" }), text({ pattern: "b" }), "a tightened"],
  ["a new CEL rule", text(), text(rule("m")), "a tightened"],
  ["a list that becomes a set", list(text()), list(text(), { "x-kubernetes-list-type": "set" }), "a tightened"],
  ["null taken away", text({ nullable: true }), text(), "a tightened"],
  [
    "a type for fields that had none",
    { properties: {}, "x-kubernetes-preserve-unknown-fields": true },
    { properties: {}, "x-kubernetes-preserve-unknown-fields": true, type: "object" },
    "a tightened",
  ],
  ["a free-form object that gets a type", { type: "object" }, map(text()), "a.* retyped"],
])("%s is breaking", (_, before, after, change) => {
  expect(compare(before, after).map(({ field, kind, breaking }) => [`${field} ${kind}`, breaking])).toEqual([
    [change, true],
  ]);
});

test.each([
  ["a new optional field", object({ b: text() }), object({ b: text(), c: text() })],
  [
    "a new required field with a default",
    object({ b: text() }),
    object({ b: text(), c: text({ default: "" }) }, { required: ["c"] }),
  ],
  ["a field that becomes optional", object({ b: text() }, { required: ["b"] }), object({ b: text() })],
  [
    "a new default that its parent repeats",
    object({ b: text() }, { default: {} }),
    object({ b: text(), c: text({ default: "x" }) }, { default: { c: "x" } }),
  ],
  ["a wider enum", text({ enum: ["x"] }), text({ enum: ["y", "x"] })],
  ["a higher maximum", integer({ maximum: 1 }), integer({ maximum: 2 })],
  ["a divisor of the old multiple", integer({ multipleOf: 4 }), integer({ multipleOf: 2 })],
  ["a rule taken away", text(rule("m")), text()],
])("%s is not breaking", (_, before, after) => {
  expect(compare(before, after).map(({ breaking }) => breaking)).toEqual([false]);
});

test("wording and order are no change", () => {
  const before = text({ description: "x", enum: ["x", "y"], ...rule("old") });
  expect(compare(before, text({ enum: ["y", "x"], ...rule("new") }))).toEqual([]);
});

test("a change says where it is in the later schema", () => {
  expect(compare(list(object({ b: integer() })), list(object({ b: integer({ minimum: 1 }) })))).toMatchObject([
    {
      field: "a[].b",
      message: "minimum changes from nothing to 1",
      schemaPath: ["properties", "a", "items", "properties", "b"],
    },
  ]);
});

test("the keyword not is quoted, so that its change does not read as a denial", () => {
  const [change] = compare(integer(), integer({ not: { enum: [0] } }));
  expect(change.message).toBe('"not" changes from nothing to {"enum":[0]}');
});
