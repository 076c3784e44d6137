import { describe, expect, test } from "vitest";
import { boolean, converterOf, integer, list, map, object, string, twoVersions } from "./build.js";

const forward = { from: "v1alpha1", to: "v1" };
const pair = object({ a: string, b: string });
const open = { "x-kubernetes-preserve-unknown-fields": true };

test.each([
  {
    rule: "a field that is not mentioned is copied",
    old: { a: string },
    now: { a: string, b: { ...integer, default: 1 } },
    input: { a: "x" },
    output: { a: "x", b: 1 },
  },
  {
    rule: "the source's default is copied, not the target's",
    old: { a: { ...integer, default: 1 } },
    now: { a: { ...integer, default: 2 } },
    input: {},
    output: { a: 1 },
  },
  {
    rule: "a wider enum is the same type",
    old: { a: { ...string, enum: ["x"] } },
    now: { a: { ...string, enum: ["x", "y"], default: "y" } },
    input: { a: "x" },
    output: { a: "x" },
  },
  {
    rule: "items may gain and lose properties",
    old: { l: list(pair) },
    now: { l: list(object({ a: string, c: boolean })) },
    input: { l: [{ a: "1", b: "2" }] },
    output: { l: [{ a: "1" }] },
  },
  {
    rule: "a field of another type is not copied",
    old: { a: string },
    now: { a: integer },
    input: { a: "1" },
    output: {},
  },
  {
    rule: "a list whose items changed type is not copied",
    old: { l: list(pair) },
    now: { l: list(object({ a: integer })) },
    input: { l: [{ a: "1" }] },
    output: {},
  },
  {
    rule: "an object keeps the fields that kept their types",
    old: { o: pair },
    now: { o: object({ a: string, b: integer }) },
    input: { o: { a: "1", b: "2" } },
    output: { o: { a: "1" } },
  },
  {
    rule: "it descends into a mentioned object",
    old: { o: pair },
    now: { o: pair },
    to: "o: {a: new}",
    input: { o: { a: "1", b: "2" } },
    output: { o: { a: "new", b: "2" } },
  },
  {
    rule: "it does not descend into a mentioned map",
    old: { m: map(string) },
    now: { m: map(string) },
    to: "m: {a: new}",
    input: { m: { b: "2" } },
    output: { m: { a: "new" } },
  },
  {
    rule: "it does not descend into a mentioned list",
    old: { l: list(pair) },
    now: { l: list(pair) },
    to: "l: [{a: new}]",
    input: { l: [{ b: "2" }] },
    output: { l: [{ a: "new" }] },
  },
  {
    rule: "a field rendered as nothing is mentioned",
    old: { a: string, b: string },
    now: { a: string },
    to: "a: {{ .b }}",
    input: { a: "1" },
    output: {},
  },
  { rule: "null drops a field", old: { a: string }, now: { a: string }, to: "a: null", input: { a: "1" }, output: {} },
  {
    rule: "null stays where it is allowed",
    old: { a: string },
    now: { a: { ...string, nullable: true } },
    to: "a: null",
    input: { a: "1" },
    output: { a: null },
  },
  {
    rule: "a free-form object is copied whole",
    old: { o: { type: "object" } },
    now: { o: { type: "object" } },
    input: { o: { x: [{ y: null }] } },
    output: { o: { x: [{ y: null }] } },
  },
  {
    rule: "a renamed field does not return as an unknown one",
    old: { o: object({ a: string }, open) },
    now: { o: object({ b: string }, open) },
    to: "o: {b: {{ .o.a }} }",
    input: { o: { a: "1" } },
    output: { o: { b: "1" } },
  },
  {
    rule: "templates see neither reserved nor unknown keys",
    old: { a: string },
    now: { keys: list(string) },
    to: "keys: {{ keys . | toJson }}",
    input: { a: "1", _cluster: {}, stray: 1 },
    output: { keys: ["a"] },
  },
])("$rule", ({ old, now, to, input, output }) => {
  expect(twoVersions(old, now, { to }).convert(input, forward)).toStrictEqual(output);
});

test("free-form values are carried at the top level, __proto__ inside them too", () => {
  const converter = converterOf([
    { version: "v1alpha1", schema: { type: "object" }, conversion: { to: "b: {{ .a }}" } },
    { version: "v1", storage: true, schema: { type: "object" } },
  ]);
  const nested = JSON.parse('{"__proto__": {"x": 1}}');
  expect(converter.convert({ a: 1, nested }, forward)).toStrictEqual({ a: 1, nested, b: 1 });
});

test.each(["_cluster: {}", "{{ .a }}: 1"])("a template cannot emit a reserved key: %s", (to) => {
  const converter = twoVersions({ a: string }, { a: string }, { to });
  expect(() => converter.convert({ a: "_cluster" }, forward)).toThrow(/"_cluster".*reserved/);
});

test("an invalid result is refused, by field and without its value", () => {
  const converter = twoVersions({ password: string }, { password: { ...string, maxLength: 3 } });
  expect(() => converter.convert({ password: "hunter2" }, forward)).toThrow(
    /^the values are invalid in v1: spec.password \(FieldValueTooLong\)$/,
  );
});

describe("a parent that a template renders empty", () => {
  const side = (name: string) => ({
    spec: object({ [name]: string, replicas: integer, deletion: object({ drain: integer }) }),
  });
  const convert = (to: string, input) => twoVersions(side("endpoint"), side("host"), { to }).convert(input, forward);
  const input = { spec: { replicas: 3 } };

  test.each([
    "spec:\n{{- with .spec.endpoint }}\n  host: {{ . }}\n{{- end }}",
    "spec:\n  deletion:\n    drain: {{ .spec.missing }}",
    "spec:\n  deletion:\n  {{- if false }}\n    drain: 1\n  {{- end }}",
    "spec: {{ .missing }}",
  ])("keeps its fields, and is not created for nothing: %j", (to) => {
    expect(convert(to, input)).toStrictEqual(input);
    expect(convert(to, {})).toStrictEqual({});
  });

  test("is dropped by a null, and created by {}", () => {
    expect(convert("spec: null", input)).toStrictEqual({});
    expect(convert("spec: {deletion: {}}", input)).toStrictEqual({ spec: { replicas: 3, deletion: {} } });
  });

  test("is still an entry of its map", () => {
    const users = { users: map(object({ quota: integer })) };
    const to =
      "users:\n{{- range $name, $_ := .users }}\n  {{ $name }}:\n  {{- with .quota }}\n    quota: {{ . }}\n  {{- end }}\n{{- end }}";
    expect(twoVersions(users, users, { to }).convert({ users: { amy: {} } }, forward)).toStrictEqual({
      users: { amy: {} },
    });
  });
});
