import { expect, test } from "vitest";
import { boolean, converterOf, edit, integer, object, write } from "./build.js";

/** A version that calls the one setting `field`, and whose target calls it `next`. */
function renaming(version: string, field: string, target: string, next: string, more = {}) {
  const conversion = { target, to: `${next}: {{ .${field} }}`, from: `${field}: {{ .${next} }}` };
  return { version, schema: object({ [field]: { ...integer, default: 100 }, ...more }), conversion };
}

const storage = { version: "v4", storage: true, schema: object({ d: { ...integer, default: 100 } }) };
const tree = converterOf([
  renaming("v1", "a", "v2", "b", { isolated: boolean }),
  renaming("v2", "b", "v3", "c", { isolated: boolean }),
  renaming("v3", "c", "v4", "d"),
  renaming("v3beta1", "e", "v4", "d", { isolated: boolean }),
  storage,
]);

test.each([
  ["three versions behind", "v1", "v4", { a: 500 }, { d: 500 }],
  ["back again", "v4", "v1", { d: 500 }, { a: 500 }],
  ["between siblings", "v3", "v3beta1", { c: 500 }, { e: 500 }],
  ["by the shortest way", "v1", "v2", { a: 500, isolated: true }, { b: 500, isolated: true }],
])("values convert %s", (_, from, to, input, output) => {
  expect(tree.convert(input, { from, to })).toStrictEqual(output);
});

test("a release three versions behind migrates at once", () => {
  const { stored } = tree.migrate({ values: { _version: "v1", a: 500, isolated: true } }, "v4");
  expect(stored.values).toStrictEqual({ d: 500, _version: "v4" });
  expect(tree.read(stored, "v1")).toStrictEqual({ a: 500, isolated: true });
});

test("versions share a field that only storage lacks", () => {
  const stored = write(tree, { isolated: true }, "v1");
  expect(tree.read(stored, "v2").isolated).toBe(true);
  expect(
    tree.read(
      edit(tree, stored, "v2", (spec) => (spec.isolated = false)),
      "v1",
    ).isolated,
  ).toBe(false);
});

test("a field that is changed through a sibling does not show its earlier value", () => {
  const stored = edit(tree, write(tree, { isolated: true }, "v1"), "v3beta1", (spec) => (spec.isolated = false));
  expect(tree.read(stored, "v1")).toStrictEqual({ a: 100 });
});

test("the version to store need not be the root", () => {
  const rolledBack = converterOf([renaming("v3", "c", "v4", "d"), storage], { storageVersion: "v3" });
  expect(write(rolledBack, { d: 5 }, "v4")).toStrictEqual({ values: { c: 5, _version: "v3" } });
});

test("an unknown version gets a suggestion", () => {
  expect(() => tree.convert({}, { from: "v3beta", to: "v4" })).toThrow('did you mean "v3beta1"?');
});

const old = (version: string, more = {}) => ({ version, schema: object({}), ...more });

test.each([
  [
    "a cycle",
    [old("v1", { conversion: { target: "v2" } }), old("v2", { conversion: { target: "v1" } }), storage],
    /^v2.yaml:1:\d+: .*cycle \(v1 -> v2 -> v1\)/,
  ],
  ["a version that targets itself", [old("v1", { conversion: { target: "v1" } }), storage], /cycle \(v1 -> v1\)/],
  ["a missing target", [old("v1", { conversion: { target: "v7" } }), storage], /^v1.yaml.*no version "v7"/],
  ["two storage versions", [old("v1", { storage: true }), storage], /v1 and v4 both have storage/],
  ["no storage version", [old("v1")], /no version has storage/],
  [
    "two legacy defaults",
    [old("v1", { legacyDefault: true }), { ...storage, legacyDefault: true }],
    /both have legacyDefault/,
  ],
  ["a version declared twice", [old("v4"), storage], /v4 is declared twice/],
  ["a conversion on storage", [{ ...storage, conversion: { to: "a: 1" } }], /takes no conversion/],
  ["an impure function", [old("v1", { conversion: { to: "a: {{ now }}" } }), storage], /^v1.yaml.*now/],
])("%s is an error at load", (_, specs, message) => {
  expect(() => converterOf(specs)).toThrow(message);
});
