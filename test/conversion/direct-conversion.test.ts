import fc from "fast-check";
import { expect, test } from "vitest";
import { directConversion } from "../../src/conversion/direct-conversion.js";
import { OBJECT_SCHEMAS } from "../../src/conversion/object-converter.js";
import { VersionTree } from "../../src/conversion/version-tree.js";
import { Specs } from "../../src/conversion/specs.js";
import { readApplicationSchemas } from "../../src/definitions/application-schema.js";
import { applicationSchema, boolean, integer, list, map, object, string } from "./build.js";

const KEYS = fc.constantFrom("a", "b", "name", "10", "9", "__proto__");

/** Values of a schema, with the nulls, empty parents, repeats and strays on which a way back can differ. */
function valuesOf(schema): fc.Arbitrary<unknown> {
  const fields = Object.entries(schema.properties ?? {}).map(([key, child]) => [key, valuesOf(child)]);
  const usual = {
    string: () => fc.constantFrom(...(schema.enum ?? ["a", "b", "", "5m", "5m0s", "a,b", "a, b", "007", "7"])),
    integer: () => fc.constantFrom(0, 7, 300),
    boolean: () => fc.boolean(),
    array: () => fc.array(valuesOf(schema.items), { maxLength: 3 }),
    object: () =>
      schema.additionalProperties
        ? fc.dictionary(KEYS, valuesOf(schema.additionalProperties), { maxKeys: 3, noNullPrototype: true })
        : fc.record(Object.fromEntries(fields), { requiredKeys: [], noNullPrototype: true }),
  }[schema.type]();
  return fc.oneof({ arbitrary: usual, weight: 20 }, fc.constantFrom(null, {}, { name: "a" }, "a"));
}

const nullable = (schema) => ({ ...schema, nullable: true });
const open = (properties) => object(properties, { "x-kubernetes-preserve-unknown-fields": true });
const ALWAYS_LONG = ["a move into its own place", "values", "another type", "a drop that is shown"];
const user = { name: string, role: string };

test.each([
  [
    "no rules, and other fields",
    { a: string, o: open({ x: string, name: string }) },
    { b: string, o: open({ x: string }) },
    [],
  ],
  [
    "a move into a new parent",
    { a: nullable(string) },
    { v: object({ a: nullable(string), b: string }) },
    [{ move: "a", to: "v.a" }],
  ],
  [
    "a move into a parent that both have",
    { a: string, v: object({ b: string }) },
    { v: object({ a: string, b: string }) },
    [{ move: "a", to: "v.a" }],
  ],
  [
    "a move into a parent that is kept",
    { a: string, v: object({ b: string }) },
    { v: object({ a: string, b: string }) },
    [{ move: "a", to: "v.a" }],
    { required: ["v"] },
  ],
  ["a move into its own place", { a: string }, { a: object({ b: string }) }, [{ move: "a", to: "a.b" }]],
  ["a move out of a map", { m: map(string) }, { m: map(string), b: string }, [{ move: "m.a", to: "b" }]],
  [
    "a swap",
    { a: string, b: string },
    { a: string, b: string },
    [
      { move: "a", to: "c" },
      { move: "b", to: "a" },
      { move: "c", to: "b" },
    ],
  ],
  [
    "renames in items",
    { l: list(object({ o: object({ x: string, y: string }) })) },
    { l: list(object({ x: string, o: object({ z: string }) })) },
    [
      { move: "l[].o.x", to: "l[].x" },
      { move: "l[].o.y", to: "l[].o.z" },
    ],
  ],
  [
    "a map that becomes a list",
    { u: map(nullable(open({ role: string }))) },
    { u: list(open(user)) },
    [{ move: "u", key: "name" }],
  ],
  [
    "a map of scalars",
    { u: map(nullable(string)) },
    { u: list(object({ ...user, more: string })) },
    [{ move: "u", key: "name", value: "role" }],
  ],
  [
    "values",
    { a: boolean },
    { b: { ...string, enum: ["On", "Off", "Auto"] } },
    [{ move: "a", to: "b", values: { true: "On", false: "Off" }, back: { "*": true } }],
  ],
  ["a unit", { a: string }, { b: integer }, [{ move: "a", to: "b", unit: ["duration", "s"] }]],
  ["a separator", { a: string }, { a: list(string) }, [{ move: "a", separator: "," }]],
  ["another type", { a: string }, { b: integer }, [{ move: "a", to: "b" }]],
  [
    "add and drop",
    { a: string, c: string },
    { o: object({ b: string }), c: string },
    [
      { add: "o.b", value: "a" },
      { drop: "a", reason: "r" },
    ],
  ],
  ["a drop that is shown", { a: string, c: string }, { c: string }, [{ drop: "a", shown: "a", reason: "r" }]],
  ["a default", { a: string }, { b: { ...string, default: "a" } }, [{ move: "a", to: "b" }]],
])("with %s, the short way gives what the long way does, or nothing", (name, old, current, rules, more = {}) => {
  const specs = [
    { version: "v1", schema: object(old, more), conversion: { rules } },
    { version: "v2", schema: object(current), storage: true },
  ];
  const sources = specs.map((spec) => readApplicationSchemas(applicationSchema(spec), "api.yaml")[0].version);
  const tree = new VersionTree(sources, OBJECT_SCHEMAS);
  let taken = 0;
  for (const [from, to] of [tree.versions, tree.versions.toReversed()]) {
    const direct = directConversion(tree, from, to);
    const property = fc.property(valuesOf(from.schema), (values) => {
      fc.pre(typeof values === "object" && values !== null);
      const before = JSON.stringify(values);
      const result = direct(values);
      expect(JSON.stringify(values)).toBe(before);
      if (result === undefined) return;
      if (before !== "{}") taken++;
      const long = Specs.open(tree, { version: from, values, overlays: new Map() }).storeAs(to);
      expect([JSON.stringify(result), 0]).toStrictEqual([JSON.stringify(long.values), long.overlays.size]);
    });
    fc.assert(property, { seed: 1, numRuns: 400 });
  }
  if (!ALWAYS_LONG.includes(name)) expect(taken).toBeGreaterThan(10);
});
