import { readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { planBuild } from "../../src/authoring/build/build.js";
import { checkPackage } from "../../src/authoring/check/check.js";
import { writeFiles } from "../../src/authoring/files/write-files.js";
import { adoptSchema } from "../../src/authoring/init/adopt-schema.js";
import { planInit } from "../../src/authoring/init/init.js";
import { openPackage } from "../../src/definitions/package.js";
import { checkStructuralSchema } from "../../src/schema/index.js";
import { parseValues } from "../../src/values/yaml/index.js";
import { sharedPath } from "../support/files.js";
import { describeWith } from "../support/programs.js";
import { cozyschema } from "../support/run.js";
import { chartFile, contentsOf, copyOf, helmTemplate, object, scratchPackage } from "./packages.js";

const catalog = sharedPath("cozystack/catalog");
const check = async (dir) => (await checkPackage(dir, { count: 1, seed: 1, namespace: "tenant-a" })).findings;
const [string, integer] = [{ type: "string" }, { type: "integer" }];
const anything = { "x-kubernetes-preserve-unknown-fields": true };

async function adopt(dir, options = {}) {
  const { files, notes } = await planInit(dir, options);
  await writeFiles(files);
  await writeFiles((await planBuild(dir, {})).stale);
  return { notes, schema: (await openPackage(dir)).versions[0].schema };
}

describe.skipIf(!catalog)("Cozystack's catalog", () => {
  test.each(catalog ? readdirSync(catalog) : [])("%s comes back byte for byte, and passes check", async (name) => {
    const dir = copyOf(join(catalog, name));
    const before = contentsOf(dir);
    const { notes } = await adopt(dir, { definition: join(dir, "definition.yaml") });
    rmSync(join(dir, "values.schema.json"));
    await writeFiles((await planBuild(dir, {})).stale);
    expect(contentsOf(dir)).toEqual({ ...before, "api/v1alpha1.yaml": expect.any(String) });
    expect(notes).toEqual([]);
    expect(await check(dir)).toEqual([]);
  });
});

test("a schema as Go writes it comes back byte for byte", async () => {
  const schema = object({
    b: { description: "<a> & b", type: "string", default: "no" },
    a: { default: 1, type: "integer" },
  });
  const text = `${JSON.stringify(schema, null, 2).replace("<a> &", "\\u003ca\\u003e \\u0026")}\n`;
  const dir = scratchPackage({ "Chart.yaml": chartFile(), "values.schema.json": text });
  await adopt(dir);
  expect(contentsOf(dir)["values.schema.json"]).toBe(text);
});

describe("an ordinary JSON Schema", () => {
  const definitions = {
    name: { type: "string", maxLength: 9 },
    tree: object({ next: { $ref: "#/definitions/tree" } }),
  };
  test.each([
    ["$ref", { $ref: "#/definitions/name", description: "d" }, { ...definitions.name, description: "d" }],
    ["a recursive $ref", { $ref: "#/definitions/tree" }, object({ next: anything }), "is recursive"],
    ["a $ref to another file", { $ref: "other.json#/a" }, anything, "is not in this file"],
    ["a type or null", { type: ["string", "null"] }, { ...string, nullable: true }],
    ["integer or string", { type: ["string", "integer"] }, { "x-kubernetes-int-or-string": true }],
    ["a type that does not exist", { type: "int" }, anything, "type is not kept"],
    ["other type lists", { type: ["string", "boolean"] }, anything, "any type is accepted"],
    [
      "anyOf with null",
      { anyOf: [{ $ref: "#/definitions/name" }, { type: "null" }] },
      { ...definitions.name, nullable: true },
    ],
    ["oneOf constants", { oneOf: [{ const: "a" }, { const: "b" }] }, { ...string, enum: ["a", "b"] }],
    [
      "oneOf required",
      object({ a: string }, { oneOf: [{ required: ["a"] }] }),
      object({ a: string }, { oneOf: [{ required: ["a"] }] }),
    ],
    [
      "oneOf objects",
      { oneOf: [object({ a: string }), object({ b: string })] },
      { type: "object" },
      "oneOf is not kept",
    ],
    [
      "allOf",
      { allOf: [object({ a: string }), object({ b: integer }, { required: ["b"] })] },
      object({ a: string, b: integer }, { required: ["b"] }),
    ],
    [
      "allOf with a closed part",
      { allOf: [object({ a: string }, { additionalProperties: false }), object({ b: string })] },
      object({ a: string, b: string }, { additionalProperties: false }),
      "forbids keys that another names",
    ],
    ["const", { const: 3 }, { ...integer, enum: [3] }],
    ["an exclusive bound", { ...integer, exclusiveMinimum: 0 }, { ...integer, minimum: 0, exclusiveMinimum: true }],
    [
      "uniqueItems",
      { type: "array", items: string, uniqueItems: true },
      { type: "array", items: string, "x-kubernetes-list-type": "set" },
    ],
    ["a tuple", { type: "array", items: [string] }, { type: "array", items: anything }, "by position"],
    [
      "prefixItems",
      { type: "array", prefixItems: [integer], items: string },
      { type: "array", items: anything },
      "by position",
    ],
    [
      "patternProperties",
      { patternProperties: { "^a": string } },
      { ...anything, additionalProperties: string },
      "patternProperties",
    ],
    [
      "fields with no type",
      { properties: { a: string }, required: ["a"] },
      { ...anything, properties: { a: string }, required: ["a"] },
    ],
    ["items with no type", { items: string }, { ...anything, items: string }],
    [
      "a closed object with no type",
      { properties: { a: string }, additionalProperties: false },
      { ...anything, properties: { a: string }, additionalProperties: false },
      "only Helm refuses keys",
    ],
    ["an open object", object({ a: string }, { additionalProperties: true }), object({ a: string }, anything)],
    ["if", { ...string, if: { minLength: 1 }, then: { minLength: 3 } }, string, "if is not kept"],
    ["a pattern that RE2 lacks", { ...string, pattern: "^(?!a)" }, string, "pattern is not kept"],
    ["an invalid default", { ...integer, default: "x" }, integer, "default is not kept"],
    ["true", true, anything],
  ])("%s", (_keyword, field, expected, note?) => {
    const { schema, notes } = adoptSchema({
      $schema: "http://json-schema.org/draft-07/schema#",
      definitions,
      properties: { field },
    });
    expect(schema).toEqual(object({ field: expected }));
    expect(checkStructuralSchema(schema, { dialect: "helm" })).toEqual([]);
    expect(notes).toEqual(note ? expect.arrayContaining([expect.stringContaining(note)]) : []);
  });

  test("is completed from values.yaml, which Helm merges in before it checks", async () => {
    const dir = scratchPackage({
      "Chart.yaml": chartFile(),
      "values.yaml": "name: a\nport: 80\n",
      "values.schema.json": JSON.stringify(object({ name: string }, { required: ["name"] })),
    });
    const { schema, notes } = await adopt(dir);
    expect(schema.properties).toEqual({ name: { ...string, default: "a" }, port: { ...anything, default: 80 } });
    expect(notes).toHaveLength(2);
    expect(await check(dir)).toEqual([]);
  });
});

test("init says at once where the schema's defaults and values.yaml disagree", async () => {
  const schema = object({ port: { ...integer, default: 8080 } });
  const dir = scratchPackage({ "values.yaml": "port: 80\n", "values.schema.json": JSON.stringify(schema) });
  expect((await adopt(dir)).notes).toEqual([expect.stringMatching(/port defaults to 8080 .* values.yaml has 80/)]);
});

test("a standalone chart takes its defaults from values.yaml, as Helm does", async () => {
  const schema = object({ port: { ...integer, default: 8080 }, mode: { ...string, default: "fast" } });
  const files = {
    "Chart.yaml": chartFile(),
    "values.yaml": "port: 80\n",
    "values.schema.json": JSON.stringify(schema),
  };
  const dir = scratchPackage(files);
  const adopted = await adopt(dir, { standalone: true });
  expect(adopted.schema.properties).toEqual({ port: { ...integer, default: 80 }, mode: string });
  expect(adopted.notes).toHaveLength(2);
  expect(contentsOf(dir)).toEqual({ ...files, "api/v1alpha1.yaml": expect.stringContaining("mode: standalone") });
});

test("a chart with only values.yaml gets its keys, defaults and comments, and no types", async () => {
  const values = "# -- How many.\nreplicas: 2\nimage:\n  # tag: latest\n  tag: ''\nlabels: {}\nextra:\n_cluster: {}\n";
  const dir = scratchPackage({ "Chart.yaml": chartFile(), "values.yaml": values });
  expect((await adopt(dir)).schema).toEqual(
    object(
      {
        replicas: { description: "How many.", ...anything, default: 2 },
        image: { ...anything, default: {}, properties: { tag: { ...anything, default: "" } } },
        labels: { ...anything, default: {} },
        extra: anything,
      },
      anything,
    ),
  );
  expect(await check(dir)).toEqual([]);
});

test("an object is as open as it was", async () => {
  const closed = object({ a: string }, { additionalProperties: false });
  const schema = object({ closed, list: { type: "array", items: object({ a: string }) } });
  const dir = scratchPackage({ "values.schema.json": JSON.stringify(schema) });
  expect((await adopt(dir)).schema).toEqual(
    object({ closed, list: { type: "array", items: object({ a: string }, anything) } }, anything),
  );
});

test("a default keeps the keys that only an open object takes", async () => {
  const value = [{ name: "a", extra: 1 }];
  const list = (item?) => ({ type: "array", items: object({ name: string }, item) });
  const properties = {
    stated: { ...list(), default: value },
    required: list(),
    closed: { ...list({ additionalProperties: false }), default: value },
  };
  const dir = scratchPackage({
    "values.yaml": JSON.stringify({ stated: value, required: value }),
    "values.schema.json": JSON.stringify(object(properties, { required: ["required"] })),
  });
  const { schema, notes } = await adopt(dir);
  expect(schema.properties.stated.default).toEqual(value);
  expect(schema.properties.required.default).toEqual(value);
  expect(notes.filter((note) => note.includes("not kept"))).toEqual([
    expect.stringContaining("properties.closed: default is not kept"),
  ]);
});

test("a $ref is relative to the nearest $id", () => {
  const worker = { $id: "parts/worker.json", ...object({ port: { $ref: "#/$defs/P" }, name: { $ref: "name.json" } }) };
  const $defs = {
    P: string,
    worker: { ...worker, $defs: { P: integer } },
    name: { $id: "https://example.com/parts/name.json", ...string },
  };
  const document = { $id: "https://example.com/chart.json", $defs, ...object({ w: { $ref: "parts/worker.json" } }) };
  expect(adoptSchema(document)).toEqual({ schema: object({ w: object({ port: integer, name: string }) }), notes: [] });
});

describeWith(["helm"], "what Helm took before", () => {
  const defaults = 'minAvailable: 1\nimage: {tag: ""}\nlabels: {}\nargs: []\n';
  const untyped = {
    properties: {
      image: { properties: { tag: {} }, anyOf: [{ properties: { tag: {} }, required: ["tag"] }] },
      labels: { patternProperties: { "^a": string } },
      args: { items: string },
    },
  };
  describe.each([
    ["only values.yaml", {}],
    ["a schema that names no types", { "values.schema.json": JSON.stringify(untyped) }],
  ])("with %s", (_source, files) => {
    test.each([
      "minAvailable: 50%",
      "image: {tag: 7, digest: x}",
      "image: false",
      "image: nginx",
      "image: [a]",
      "labels: []",
      "args: {a: 1}",
      "global: {a: 1}",
    ])("%s still renders, and is valid", async (values) => {
      const dir = scratchPackage({ "Chart.yaml": chartFile(), "values.yaml": defaults, ...files });
      expect(await helmTemplate(dir, values)).toMatchObject({ code: 0 });
      await adopt(dir);
      expect(await helmTemplate(dir, values)).toMatchObject({ code: 0 });
      const { converter } = await openPackage(dir);
      const spec = converter.read({ values: parseValues(values) }, "v1alpha1");
      expect(spec).toMatchObject(parseValues(values));
      expect(converter.version("v1alpha1").compiled.validate(spec)).toEqual([]);
    });
  });
});

describeWith(["helm"], "where Helm reads a keyword in its own way", () => {
  const draft7 = { $schema: "http://json-schema.org/draft-07/schema#" };
  const chartWith = (x, draft) =>
    scratchPackage({
      "Chart.yaml": chartFile(),
      "values.schema.json": JSON.stringify({ ...draft, definitions: { text: string }, ...object({ x }) }),
    });

  test.each([
    ["a format with no draft", { ...string, format: "email" }, {}, '""', "format"],
    ["a format that Kubernetes reads otherwise", { ...string, format: "hostname" }, draft7, "my-host", "format"],
    ["a format that only Kubernetes knows", { ...string, format: "cidr" }, draft7, '""', "format"],
    ["a format with no type", { format: "ipv4" }, draft7, "1", "format"],
    ["a format in a branch", { ...string, anyOf: [{ format: "ipv4" }, { format: "uri" }] }, {}, '""', "anyOf"],
    ["a limit beside $ref", { $ref: "#/definitions/text", maxLength: 2 }, draft7, "abcd", "maxLength"],
    ["int-or-string alone", { "x-kubernetes-int-or-string": true }, {}, "1.5", "x-kubernetes-int-or-string"],
  ])("%s refuses nothing new", async (_, field, draft, value, dropped) => {
    const dir = chartWith(field, draft);
    expect(await helmTemplate(dir, `x: ${value}`)).toMatchObject({ code: 0 });
    expect((await adopt(dir)).notes).toEqual([expect.stringContaining(`properties.x: ${dropped} is not kept`)]);
    expect(await helmTemplate(dir, `x: ${value}`)).toMatchObject({ code: 0 });
    const { converter } = await openPackage(dir);
    expect(converter.version("v1alpha1").compiled.validate(parseValues(`x: ${value}`))).toEqual([]);
  });

  test.each([
    ["a format under draft 7", { ...string, format: "ipv4" }, draft7],
    ["a limit beside $ref under a later draft", { $ref: "#/definitions/text", maxLength: 2 }, {}],
  ])("%s goes on refusing, also behind a guard", async (_, field, draft) => {
    const dir = chartWith(field, draft);
    const refusal = { code: 1, stderr: expect.stringContaining("at '/x'") };
    expect(await helmTemplate(dir, "x: nope")).toMatchObject(refusal);
    expect((await adopt(dir, { guard: true })).notes).toEqual([]);
    expect(await helmTemplate(dir, "x: nope")).toMatchObject(refusal);
    expect(await check(dir)).toEqual([]);
  });

  test("a CEL rule stays, with a note", async () => {
    const field = { ...integer, "x-kubernetes-validations": [{ rule: "self > 0" }] };
    const { schema, notes } = await adopt(chartWith(field, {}));
    expect(schema.properties.x).toEqual(field);
    expect(notes).toEqual([expect.stringContaining("Helm ignores x-kubernetes-validations")]);
  });
});

test("a schema that names no field gets those of values.yaml", async () => {
  const dir = scratchPackage({ "values.yaml": "size: 1\n", "values.schema.json": '{"type": "object"}' });
  expect((await adopt(dir)).schema).toEqual(object({ size: { ...anything, default: 1 } }, anything));
});

test("a key that a free-form map requires takes its default from values.yaml", async () => {
  const dir = scratchPackage({
    "values.yaml": "probe: {enabled: true}\nlabels: {a: b}\n",
    "values.schema.json": JSON.stringify(
      object({ probe: { type: "object", required: ["enabled"] }, labels: { type: "object" } }),
    ),
  });
  expect((await adopt(dir)).schema.properties.labels).toEqual({ type: "object" });
  const { compiled } = (await openPackage(dir)).converter.version("v1alpha1");
  expect(compiled.admit({ probe: { delay: 1 } })).toEqual({
    value: { probe: { delay: 1, enabled: true } },
    errors: [],
  });
});

test("a chart's name becomes one that a cluster accepts", async () => {
  const dir = scratchPackage({ "Chart.yaml": chartFile("My_shop") });
  await adopt(dir);
  expect(contentsOf(dir)["cozyrds/my-shop.yaml"]).toContain("prefix: my-shop-");
});

test("--guard ships the guard at once, and a second init is refused", async () => {
  const dir = scratchPackage({ "Chart.yaml": chartFile(), "values.yaml": "a: 1\n" });
  expect(await cozyschema(["init", dir, "--guard"])).toMatchObject({ code: 0 });
  const files = contentsOf(dir);
  expect(files).toHaveProperty(["templates/_cozystack-version.tpl"]);
  expect(await cozyschema(["init", dir])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("is there already"),
  });
  expect(contentsOf(dir)).toEqual(files);
});

test.each([
  ["a folder that is no chart", { "notes.txt": "" }, "is not a chart"],
  ["a broken schema", { "values.schema.json": "{\n,}" }, "values.schema.json:2:1: not valid JSON"],
  [
    "a stray comma",
    { "values.schema.json": '{"a": "é",\n"b": [true, 1.5,]}' },
    "values.schema.json:2:17: not valid JSON",
  ],
  ["a schema that stops short", { "values.schema.json": '{\n"a":' }, "values.schema.json:2:5: not valid JSON"],
  ["values that are a list", { "values.yaml": "- a\n" }, "values.yaml:1"],
])("%s is refused", async (_fault, files, message) => {
  await expect(planInit(scratchPackage(files), {})).rejects.toThrow(message);
});
