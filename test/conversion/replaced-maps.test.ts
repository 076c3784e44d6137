// Helm lets a user put a list or a scalar where values.yaml has a map, and then merges none of that map in.

import { describe, expect, test } from "vitest";
import { inferSchema } from "../../src/authoring/init/infer-schema.js";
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
