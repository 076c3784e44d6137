// Helm lets a user put a list or a scalar where values.yaml has a map, and then merges none of that map in.

import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { inferSchema } from "../../src/authoring/init/infer-schema.js";
import { mergeLikeHelm } from "../../src/conversion/chart/merge.js";
import { unlessConversionFails } from "../../src/conversion/step.js";
import { valueAt, withValueAt } from "../../src/values/path.js";
import { converterOf, edit } from "./build.js";

const OLD = "v1alpha1";
const NEW = "v1";
const oldDefaults = { probe: { path: "/", port: 80 }, size: 1 };
const schemaOf = (values) => inferSchema({ file: "values.yaml", text: JSON.stringify(values), values });
const changeTo = (defaults, conversion, schema = schemaOf(defaults)) =>
  converterOf([
    { version: OLD, legacyDefault: true, schema: schemaOf(oldDefaults), conversion },
    { version: NEW, storage: true, schema },
  ]);
const move = (from, to) => ({ rules: [{ move: from, to }] });

describe.each([[false], [""], [[]], [["x"]]])("probe: %j", (probe) => {
  test.each([
    ["another field moves", { probe: oldDefaults.probe, disk: 1 }, move("size", "disk"), { probe }],
    ["it moves", { check: oldDefaults.probe, size: 1 }, move("probe", "check"), { check: probe }],
    ["a field moves inside it", { probe: { url: "/", port: 80 }, size: 1 }, move("probe.path", "probe.url"), { probe }],
    ["it gets a new default", { probe: { ...oldDefaults.probe, tls: true }, size: 1 }, {}, { probe }],
    [
      "a field moves out of it, whose default the chart never got",
      { probe: { path: "/" }, port: 80, size: 1 },
      move("probe.port", "port"),
      { probe, port: null },
    ],
  ])("stays as it is when %s", (_change, defaults, conversion, expected) => {
    const converter = changeTo(defaults, conversion);
    const { stored, setAside } = converter.migrate({ values: { probe } }, NEW);
    expect({ values: stored.values, setAside }).toStrictEqual({ values: { ...expected, _version: NEW }, setAside: [] });
    expect(converter.migrate(stored, OLD).stored.values).toStrictEqual({ probe, _version: OLD });
    const edited = edit(converter, stored, OLD, (spec) => (spec.size = 2));
    expect(converter.read(edited, OLD)).toStrictEqual({ probe, size: 2 });
  });

  test("is not replaced for the sake of a nullable field inside it", () => {
    const schema = schemaOf(oldDefaults);
    schema.properties.probe.properties.port.nullable = true;
    const { stored } = changeTo(oldDefaults, {}, schema).migrate({ values: { probe } }, NEW);
    expect(stored.values).toStrictEqual({ probe, _version: NEW });
  });

  test("gives way to the map's defaults when a write leaves it out", () => {
    const converter = changeTo(oldDefaults, {});
    const edited = edit(converter, { values: { probe, _version: NEW } }, NEW, (spec) => delete spec.probe);
    expect(converter.read(edited, NEW)).toStrictEqual(oldDefaults);
  });

  test("is refused when a field moves into it", () => {
    const converter = changeTo({ probe: { ...oldDefaults.probe, size: 1 } }, move("size", "probe.size"));
    expect(() => converter.migrate({ values: { probe } }, NEW)).toThrow(
      "probe must be a map or be left out, since the rule puts size in it",
    );
  });

  test("is not refused for a field that is deleted, and a stated default stays stated", () => {
    const versions = [
      { version: OLD, schema: schemaOf({ ...oldDefaults, pinned: 1 }), conversion: move("size", "probe.size") },
      { version: NEW, storage: true, schema: schemaOf({ probe: { ...oldDefaults.probe, size: 1 }, pinned: 1 }) },
    ];
    const { stored } = converterOf(versions).migrate({ values: { probe, size: null, pinned: 1, _version: OLD } }, NEW);
    expect(stored.values).toStrictEqual({ probe, pinned: 1, _version: NEW });
  });

  test("is refused when the new version asks for an object", () => {
    const schema = schemaOf(oldDefaults);
    schema.properties.probe.type = "object";
    expect(() => changeTo(oldDefaults, {}, schema).migrate({ values: { probe } }, NEW)).toThrow("invalid in v1");
  });
});

describe("whatever stands in the place of a map, the chart gets each field as before", () => {
  const defaults = { a: { b: 1, n: { k: "x" } }, e: { f: [1] }, z: 3 };
  const leaves = ["a.b", "a.n.k", "a.n.other", "e.f", "z"];
  const odd = fc.constantFrom(null, false, "", [], ["x"], 1, {});
  const some = (fields) => fc.record(fields, { requiredKeys: [], noNullPrototype: true });
  const mapOr = (fields) => fc.oneof(odd, some(fields), some(fields));
  const overrides = some({ a: mapOr({ b: odd, n: mapOr({ k: odd, other: odd }) }), e: mapOr({ f: odd }), z: odd });
  const at = (values, field: string) => valueAt(values, ...field.split(".")) ?? null;

  test.each([
    ["a", "w"],
    ["a.b", "b"],
    ["a.n", "e.n"],
    ["a.n.k", "e.k"],
    ["z", "a.n.z"],
    ["e", "a.e"],
  ])("when %s moves to %s", (from, to) => {
    const moved = withValueAt(withValueAt(defaults, from.split("."), undefined), to.split("."), at(defaults, from));
    const converter = converterOf([
      { version: OLD, schema: schemaOf(defaults), conversion: move(from, to) },
      { version: NEW, storage: true, schema: schemaOf(moved) },
    ]);
    const newNames = leaves.map((leaf) => (`${leaf}.`.startsWith(`${from}.`) ? leaf.replace(from, to) : leaf));
    const gets = (chart, values, fields) => fields.map((field) => at(mergeLikeHelm(chart, values), field));
    let converted = 0;
    for (const values of fc.sample(overrides, { seed: Number(process.env.SEED ?? 1), numRuns: 200 })) {
      const result = unlessConversionFails(() => converter.migrate({ values: { ...values, _version: OLD } }, NEW));
      if (result === undefined) continue;
      converted++;
      const before = gets(defaults, values, leaves);
      expect(gets(moved, result.stored.values, newNames)).toEqual(before);
      expect(gets(defaults, converter.migrate(result.stored, OLD).stored.values, leaves)).toEqual(before);
    }
    expect(converted).toBeGreaterThan(100);
  });
});
