import { describe, expect, test } from "vitest";
import { suggestConversion } from "../../../src/authoring/diff/suggest.js";
import { createConverter } from "../../../src/conversion/converter.js";
import { readVersionSource } from "../../../src/definitions/version-source.js";
import { FieldReader } from "../../../src/definitions/field-reader.js";
import { readPackage } from "../../../src/definitions/package.js";
import { compileSchema } from "../../../src/schema/index.js";
import { conformancePath } from "../../support/files.js";

const object = (properties, rest = {}) => ({ type: "object", properties, ...rest });
const list = (items) => ({ type: "array", items });
const map = (additionalProperties) => ({ type: "object", additionalProperties });
const [text, integer, flag] = ["string", "integer", "boolean"].map((type) => ({ type }));

/** The draft for two schemas, and a converter that uses it. */
function draft(before, after) {
  const [from, to] = [before, after].map((schema) => compileSchema(schema, { dialect: "helm" }).root);
  const suggestion = suggestConversion(from, to);
  const conversion = suggestion ? { to: suggestion.to, from: suggestion.from } : {};
  const versions = [
    { name: "v1", schema: before, conversion },
    { name: "v2", schema: after, storage: true },
  ];
  const converter = createConverter(
    versions.map((fields) => readVersionSource(new FieldReader(fields, () => ({})), "name", false)),
  );
  return { suggestion, converter };
}

describe("the draft converts both ways for", () => {
  test.each([
    [
      "a rename",
      { replicaCount: integer, b: flag },
      { replicas: integer, b: flag },
      { replicaCount: 0, b: false },
      { replicas: 0, b: false },
    ],
    [
      "a move into a new object",
      { size: text, class: text },
      { disk: object({ size: text, class: text }) },
      { size: "010" },
      { disk: { size: "010" } },
    ],
    [
      "a flattened object",
      { tls: object({ enabled: flag }) },
      { tlsEnabled: flag },
      { tls: { enabled: false } },
      { tlsEnabled: false },
    ],
    [
      "a renamed object",
      { old: object({ a: text, b: flag }) },
      { fresh: object({ a: text, b: flag }) },
      { old: {} },
      { fresh: {} },
    ],
    [
      "a rename beside fields that stay",
      { o: object({ keep: text, host: text }) },
      { o: object({ keep: text, hostName: text }) },
      { o: { keep: "k", host: "" } },
      { o: { keep: "k", hostName: "" } },
    ],
    [
      "a map that becomes a list",
      { u: map(object({ p: text })) },
      { u: list(object({ name: text, p: text })) },
      { u: { "a: b": {}, no: { p: "" } } },
      { u: [{ name: "a: b" }, { name: "no", p: "" }] },
    ],
    [
      "an empty map",
      { u: map(object({ p: text })) },
      { u: list(object({ name: text, p: text })) },
      { u: {} },
      { u: [] },
    ],
    [
      "a map of scalars",
      { env: map(text) },
      { env: list(object({ name: text, value: text })) },
      { env: { A: "1" } },
      { env: [{ name: "A", value: "1" }] },
    ],
    [
      "a list that becomes a map",
      { u: list(object({ id: text, p: flag })) },
      { u: map(object({ p: flag })) },
      { u: [{ id: "1", p: false }] },
      { u: { 1: { p: false } } },
    ],
    [
      "a rename inside items",
      { l: list(object({ port: integer, o: object({ a: text }) })) },
      { l: list(object({ portNumber: integer, o: object({ a: text }) })) },
      { l: [{}, { port: 0, o: {} }] },
      { l: [{}, { portNumber: 0, o: {} }] },
    ],
    [
      "nested collections",
      { m: map(object({ n: map(integer) })) },
      { m: map(object({ n: list(object({ key: text, n: integer })) })) },
      { m: { a: {}, b: { n: { c: 0 } } } },
      { m: { a: {}, b: { n: [{ key: "c", n: 0 }] } } },
    ],
    [
      "keys that are not identifiers",
      { "max-size": integer, yes: text },
      { on: object({ "max size": integer, yes: text }) },
      { "max-size": 1, yes: "y" },
      { on: { "max size": 1, yes: "y" } },
    ],
    [
      "a null that counts",
      { host: { ...text, nullable: true } },
      { hostName: { ...text, nullable: true } },
      { host: null },
      { hostName: null },
    ],
  ])("%s", (_, before, after, older, newer) => {
    const { converter } = draft(object(before), object(after));
    for (const [source, result] of [
      [older, newer],
      [{}, {}],
    ]) {
      expect(converter.convert(source, { from: "v1", to: "v2" })).toEqual(result);
      expect(converter.convert(result, { from: "v2", to: "v1" })).toEqual(source);
    }
  });
});

test("added fields need no templates", () => {
  expect(draft(object({ a: text }), object({ a: text, b: flag })).suggestion).toBeUndefined();
});

test.each([
  ["a removed field", { a: text, gone: flag }, object({ a: text }), "gone has no counterpart"],
  ["a choice of partners", { x: text }, object({ p: text, q: text }), "x has no counterpart"],
  ["a guess", { x: text }, object({ p: text }), "x is taken to be p only because of its type"],
  ["another type", { a: flag }, object({ a: list(text) }), "a changes from boolean to list of string"],
  [
    "renamed members",
    { a: { ...text, enum: ["*/"] } },
    object({ a: { ...text, enum: ["b"] } }),
    'a may be ["* /"] in one version only',
  ],
  ["a new required field", { a: text }, object({ a: text, b: flag }, { required: ["b"] }), "b is new and required"],
])("%s is marked for the author", (_, before, after, todo) => {
  expect(draft(object(before), after).suggestion.to).toContain(`TODO: ${todo}`);
});

test.each([
  [
    "postgres",
    { users: { a: { replication: false } }, databases: { d: { roles: { admin: ["a"], readonly: [] } }, e: {} } },
  ],
  ["seaweedfs-volume", { replicas: 0, size: "1Gi", storageClass: "", zones: { z: { replicas: 1, size: 5 } } }],
])("the draft for %s agrees with its own templates", async (name, values) => {
  const { versions } = await readPackage(conformancePath("migrations", name));
  const { converter } = draft(versions[0].schema, versions[1].schema);
  const drafted = converter.convert(values, { from: "v1", to: "v2" });
  const written = createConverter(versions).convert(values, { from: "v1alpha1", to: "v1" });
  // The entry max_connections is left as a question.
  expect({ ...drafted, postgresql: null }).toEqual({ ...written, postgresql: null });
});

test("a list that replaces a map is told to keep its keys unique", () => {
  const users = list(object({ name: text, role: text }, { required: ["name"] }));
  const keyed = { ...users, "x-kubernetes-list-type": "map", "x-kubernetes-list-map-keys": ["name"] };
  const questions = (after) =>
    draft(object({ users: map(object({ role: text })) }), object({ users: after })).suggestion.questions;
  expect(questions(users)).toEqual([
    { field: "users", message: expect.stringContaining("x-kubernetes-list-map-keys: [name]") },
  ]);
  expect(questions(keyed)).toEqual([]);
});
