import { describe, expect, test } from "vitest";
import { suggestRules, suggestTemplates } from "../../../src/authoring/diff/suggest.js";
import { createConverter } from "../../../src/conversion/converter.js";
import { readVersionSource } from "../../../src/definitions/version-source.js";
import { FieldReader } from "../../../src/definitions/field-reader.js";
import { readPackage } from "../../../src/definitions/package.js";
import { compileStructuralSchema } from "../../../src/schema/index.js";
import { conformancePath } from "../../support/files.js";

const object = (properties, rest = {}) => ({ type: "object", properties, ...rest });
const list = (items) => ({ type: "array", items });
const map = (additionalProperties) => ({ type: "object", additionalProperties });
const [text, integer, flag] = ["string", "integer", "boolean"].map((type) => ({ type }));

/** The draft for two schemas, and a converter that uses it. */
function draft(before, after, suggest = suggestRules) {
  const [from, to] = [before, after].map((schema) => compileStructuralSchema(schema, { dialect: "helm" }).root);
  const suggestion = suggest(from, to);
  const conversion = { rules: suggestion?.rules ?? [], ...suggestion?.templates };
  const versions = [
    { name: "v1", schema: before, conversion },
    { name: "v2", schema: after, storage: true },
  ];
  const sources = () => versions.map((fields) => readVersionSource(new FieldReader(fields, () => ({})), "name", false));
  return { suggestion, compile: () => createConverter(sources()) };
}

describe.each([
  ["rules", suggestRules],
  ["templates", suggestTemplates],
])("a draft of %s converts both ways for", (_, suggest) => {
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
      "names that differ in a unit",
      { memoryGB: integer, timeoutSeconds: integer, grace: text },
      { memoryMiB: integer, timeoutInMinutes: integer, drain: object({ graceMs: integer }) },
      { memoryGB: 4, timeoutSeconds: 120, grace: "1.5s" },
      { memoryMiB: 4096, timeoutInMinutes: 2, drain: { graceMs: 1500 } },
    ],
    [
      "two fields of one name that each move into their own object",
      { service: object({ type: text }), metrics: object({ service: object({ type: text }) }) },
      {
        service: object({ spec: object({ type: text }) }),
        metrics: object({ service: object({ spec: object({ type: text }) }) }),
      },
      { service: { type: "a" }, metrics: { service: { type: "b" } } },
      { service: { spec: { type: "a" } }, metrics: { service: { spec: { type: "b" } } } },
    ],
    [
      "a scalar that moves into an object of its own name",
      { image: text },
      { image: object({ image: text, pull: flag }) },
      { image: "a" },
      { image: { image: "a" } },
    ],
    [
      "a null that counts",
      { host: { ...text, nullable: true } },
      { hostName: { ...text, nullable: true } },
      { host: null },
      { hostName: null },
    ],
  ])("%s", (_, before, after, older, newer) => {
    const converter = draft(object(before), object(after), suggest).compile();
    for (const [source, result] of [
      [older, newer],
      [{}, {}],
    ]) {
      expect(converter.convert(source, { from: "v1", to: "v2" })).toEqual(result);
      expect(converter.convert(result, { from: "v2", to: "v1" })).toEqual(source);
    }
  });
});

const choice = (...members) => ({ ...text, enum: members });
const free = { type: "object" };

test.each([
  [
    "a move into an object that was free-form",
    { service: object({ type: text, spec: free }) },
    { service: object({ spec: object({ type: text }, { "x-kubernetes-preserve-unknown-fields": true }) }) },
    [{ move: "service.type", to: "service.spec.type" }],
  ],
  [
    "a move into a free-form object that has the key by default",
    { service: object({ type: text, spec: free }) },
    { service: object({ spec: { ...free, default: { type: "LoadBalancer" } } }) },
    [{ move: "service.type", to: "service.spec.type" }],
  ],
  [
    "members that are spelled anew",
    { pull: choice("if-absent", "x") },
    { pull: choice("IfAbsent", "x") },
    [{ move: "pull", values: { "if-absent": "IfAbsent" } }],
  ],
  [
    "a renamed object that holds objects",
    { webhook: object({ image: object({ tag: text, name: text }) }) },
    { admission: object({ image: object({ tag: text, name: text }) }) },
    [{ move: "webhook", to: "admission" }],
  ],
  ["a string that becomes a list", { hosts: text }, { hosts: list(text) }, [{ move: "hosts", separator: "," }]],
  [
    "a key with dots",
    { "log.hours": integer },
    { log: object({ hours: integer }) },
    [{ move: '["log.hours"]', to: "log.hours" }],
  ],
])("the rule for %s", (_, before, after, rules) => {
  const { suggestion, compile } = draft(object(before), object(after));
  expect(suggestion).toStrictEqual({ rules, questions: expect.any(Array) });
  compile();
});

test("fields that swap places get a template, beside the rules for the others", () => {
  const [first, second] = [object({ a: text, b: text }), list(flag)];
  const { suggestion, compile } = draft(
    object({ x: first, y: { ...second, description: "y" }, size: text }),
    object({ y: first, x: { ...second, description: "y" }, disk: object({ size: text }) }),
  );
  expect(suggestion.rules).toStrictEqual([{ move: "size", to: "disk.size" }]);
  const [older, newer] = [
    { x: { a: "a" }, y: [true], size: "1" },
    { y: { a: "a" }, x: [true], disk: { size: "1" } },
  ];
  expect(compile().convert(older, { from: "v1", to: "v2" })).toEqual(newer);
  expect(compile().convert(newer, { from: "v2", to: "v1" })).toEqual(older);
});

test.each([
  ["retentionDays", "retentionHours", "no rule converts between them", []],
  ["timeout", "timeoutSeconds", "the value moves as it is", [{ move: "timeout", to: "timeoutSeconds" }]],
  [
    "cache_kb",
    "cache_mb",
    "check the two that were assumed",
    [{ move: "cache_kb", to: "cache_mb", unit: ["Ki", "Mi"] }],
  ],
])("%s and %s are never paired in silence", (before, after, advice, rules) => {
  const schemas = [object({ [before]: integer }), object({ [after]: integer })];
  const message = expect.stringContaining(`and ${after} differ in a unit; ${advice}`);
  expect(draft(...schemas).suggestion.questions).toContainEqual({ field: before, message });
  expect(draft(...schemas).suggestion.rules).toStrictEqual(rules);
  expect(draft(...schemas, suggestTemplates).suggestion.templates.to).toContain("differ in a unit");
});

test("added fields need no conversion", () => {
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
  [
    "a field that may displace another",
    { n: integer, next: object({ n: integer }) },
    object({ n: integer, old: object({ n: integer, b: flag }) }),
    "next.n is taken to be old.n, but it may take the place of n",
  ],
  [
    "a field that goes alone to an unrelated object",
    { backup: object({ enabled: flag, a: text }) },
    object({ backup: object({ a: text }), tls: object({ enabled: flag }) }),
    "backup.enabled is taken to be tls.enabled, though no other field moves",
  ],
  ["a new required field", { a: text }, object({ a: text, b: flag }, { required: ["b"] }), "b is new and required"],
])("%s is marked for the author", (_, before, after, todo) => {
  expect(draft(object(before), after, suggestTemplates).suggestion.templates.to).toContain(`TODO: ${todo}`);
});

test.each([
  [
    "postgres",
    { users: { a: { replication: false } }, databases: { d: { roles: { admin: ["a"], readonly: [] } }, e: {} } },
  ],
  ["seaweedfs-volume", { replicas: 0, size: "1Gi", storageClass: "", zones: { z: { replicas: 1, size: 5 } } }],
])("the draft for %s agrees with its own templates", async (name, values) => {
  const { versions } = await readPackage(conformancePath("migrations", name));
  const drafted = (suggest) =>
    draft(versions[0].schema, versions[1].schema, suggest).compile().convert(values, { from: "v1", to: "v2" });
  const written = createConverter(versions).convert(values, { from: "v1alpha1", to: "v1" });
  expect(drafted(suggestRules)).toEqual(written);
  // Templates leave the entry max_connections as a question.
  expect({ ...drafted(suggestTemplates), postgresql: null }).toEqual({ ...written, postgresql: null });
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

test("a name that is spread over an object and its field outranks a namesake elsewhere", () => {
  const before = object({ classNamespace: text, template: object({ namespace: text, kind: flag }) });
  const after = object({ classRef: object({ name: text, namespace: text }), template: object({ kind: flag }) });
  expect(draft(before, after).suggestion.rules).toStrictEqual([{ move: "classNamespace", to: "classRef.namespace" }]);
});
