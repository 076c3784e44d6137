import { expect, test } from "vitest";
import { checkStructuralSchema, toCrdSchema } from "../../src/schema/index.js";
import { formatPath } from "../../src/values/path.js";
import { integer, keyed, list, object, open, text, union } from "./cases.js";
import { rootCases, schemaCases } from "./schema-cases.js";

const places = (schema, options?) => checkStructuralSchema(schema, options).map(({ field }) => field);

test.each(schemaCases)("%s", (_rule, schema, place) => {
  expect(checkStructuralSchema(schema).map(({ path }) => formatPath(path))[0]).toBe(place);
});

test.each(rootCases)("%s", (_rule, schema, place) => {
  expect(places(schema, { rootField: "" })[0]).toBe(place);
});

test("collects every finding, with the way to its keyword", () => {
  const schema = object({ "a.b": {}, c: list(text, { uniqueItems: true }) });
  expect(checkStructuralSchema(schema).map(({ path }) => path)).toEqual([
    ["properties", "c", "uniqueItems"],
    ["properties", "a.b", "type"],
  ]);
});

test.each([
  ["has members", { ...text, "x-cozystack-union": true }, "x-cozystack-union"],
  ["holds nothing else", union({ a: text }, open), "x-cozystack-union"],
  ["requires no member", union({ a: text, b: text }, { required: ["a"] }), "required"],
  ["defaults no member", union({ a: { ...text, default: "" }, b: text }), "properties.a.default"],
  ["has no null member", union({ a: { ...text, nullable: true } }), "properties.a.nullable"],
  [
    "has a message of one line",
    union({ a: text }, { "x-cozystack-union-message": "a\nb" }),
    "x-cozystack-union-message",
  ],
  ["alone has a message", object({}, { "x-cozystack-union-message": "a" }), "x-cozystack-union-message"],
  ["has keys only in a list", union({ a: keyed("k") }), "properties.a.x-cozystack-union-key"],
  [
    "has keys that exist",
    list(union({ a: { ...keyed("k"), properties: {} } })),
    "items.properties.a.x-cozystack-union-key",
  ],
  [
    "has keys that are set",
    list(union({ a: { ...keyed("k"), required: [] } })),
    "items.properties.a.x-cozystack-union-key",
  ],
  ["is spelled right", object({ a: text }, { "x-cozystack-unoin": true }), "x-cozystack-unoin"],
])("a union %s", (_rule, schema, place) => {
  expect(places(schema)).toEqual([place]);
});

test("toCrdSchema puts a union's rule after the author's, and drops our keywords but no property", () => {
  const own = { rule: "true" };
  const members = { a: { ...text, "x-cozystack-options": {} }, b: object({ "x-cozystack-b": integer }) };
  expect(
    toCrdSchema(union(members, { "x-kubernetes-validations": [own], "x-cozystack-union-message": "one" })),
  ).toEqual(
    object(
      { a: text, b: members.b },
      {
        "x-kubernetes-validations": [
          own,
          { rule: "(has(self.a) ? 1 : 0) + (has(self.b) ? 1 : 0) == 1", message: "one" },
        ],
      },
    ),
  );
});
