import { readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { planBuild } from "../../src/authoring/build/build.js";
import { checkPackage } from "../../src/authoring/check/check.js";
import { writeFiles } from "../../src/authoring/files/write-files.js";
import { adoptSchema } from "../../src/authoring/init/adopt-schema.js";
import { planInit } from "../../src/authoring/init/init.js";
import { openPackage } from "../../src/definitions/package.js";
import { checkSchema } from "../../src/schema/index.js";
import { sharedPath } from "../support/files.js";
import { cozyschema } from "../support/run.js";
import { chartFile, contentsOf, copyOf, object, scratchPackage } from "./packages.js";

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
    ["const", { const: 3 }, { ...integer, enum: [3] }],
    ["an exclusive bound", { ...integer, exclusiveMinimum: 0 }, { ...integer, minimum: 0, exclusiveMinimum: true }],
    [
      "uniqueItems",
      { type: "array", items: string, uniqueItems: true },
      { type: "array", items: string, "x-kubernetes-list-type": "set" },
    ],
    ["a tuple", { type: "array", items: [string] }, { type: "array", items: anything }, "by position"],
    [
      "patternProperties",
      { patternProperties: { "^a": string } },
      { type: "object", additionalProperties: string },
      "patternProperties",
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
    expect(checkSchema(schema, { dialect: "helm" })).toEqual([]);
    expect(notes).toEqual(note ? expect.arrayContaining([expect.stringContaining(note)]) : []);
  });

  test("is completed from values.yaml, which Helm merges in before it checks", async () => {
    const dir = scratchPackage({
      "Chart.yaml": chartFile(),
      "values.yaml": "name: a\nport: 80\n",
      "values.schema.json": JSON.stringify(object({ name: string }, { required: ["name"] })),
    });
    const { schema, notes } = await adopt(dir);
    expect(schema.properties).toEqual({ name: { ...string, default: "a" }, port: { ...integer, default: 80 } });
    expect(notes).toHaveLength(2);
    expect(await check(dir)).toEqual([]);
  });
});

test("init says at once where the schema's defaults and values.yaml disagree", async () => {
  const schema = object({ port: { ...integer, default: 8080 } });
  const dir = scratchPackage({ "values.yaml": "port: 80\n", "values.schema.json": JSON.stringify(schema) });
  expect((await adopt(dir)).notes).toEqual([expect.stringMatching(/port defaults to 8080 .* values.yaml has 80/)]);
});

test("a chart with only values.yaml gets its types, defaults and comments", async () => {
  const values =
    "# -- How many.\nreplicas: 2\nimage:\n  # tag: latest\n  tag: ''\nmemory: 1Gi\nlabels: {}\nports: [80]\nextra:\n_cluster: {}\n";
  const dir = scratchPackage({ "Chart.yaml": chartFile(), "values.yaml": values });
  expect((await adopt(dir)).schema.properties).toEqual({
    replicas: { description: "How many.", ...integer, default: 2 },
    image: object({ tag: { ...string, default: "" } }, { default: {} }),
    memory: { "x-kubernetes-int-or-string": true, default: "1Gi" },
    labels: { type: "object", ...anything, default: {} },
    ports: { type: "array", items: integer, default: [80] },
    extra: anything,
  });
  expect(await check(dir)).toEqual([]);
});

test("a default that happens to be whole does not make a fraction or a quantity an integer", async () => {
  const dir = scratchPackage({ "values.yaml": "ratio: 1.0\ncpu: 1\ncount: 1 # Not: 1.5\n" });
  expect((await adopt(dir)).schema.properties).toEqual({
    ratio: { type: "number", default: 1 },
    cpu: { "x-kubernetes-int-or-string": true, default: 1 },
    count: { ...integer, default: 1 },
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
  ["values that are a list", { "values.yaml": "- a\n" }, "values.yaml:1"],
])("%s is refused", async (_fault, files, message) => {
  await expect(planInit(scratchPackage(files), {})).rejects.toThrow(message);
});
