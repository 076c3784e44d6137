import { describe, expect, test } from "vitest";
import { ObjectConverter } from "../../src/conversion/object-converter.js";
import { formatFieldSet, parseFieldSet } from "../../src/conversion/ownership/field-set.js";
import { readApplicationSchemas } from "../../src/definitions/application-schema.js";
import { convertObject } from "../../src/releases/custom-object.js";
import { applicationSchema, integer, list, map, object, string } from "./build.js";

function crdOf(old, now, conversion = {}) {
  const specs = [
    { version: "v1", schema: object({ spec: object(old) }), conversion },
    { version: "v2", storage: true, schema: object({ spec: object(now) }) },
  ];
  return new ObjectConverter(
    specs.map((spec) => readApplicationSchemas(applicationSchema(spec), "api.yaml")[0].version),
  );
}

const box = (version: string, spec, metadata = {}) => ({
  apiVersion: `example.org/${version}`,
  kind: "Box",
  metadata: { name: "a", namespace: "team", uid: "1", ...metadata },
  spec,
});

describe("metadata", () => {
  const [old, now] = [{ size: string }, { size: string, tier: string, namespace: string }];
  const rules = [
    { move: 'metadata.labels["example.org/tier"]', to: "spec.tier" },
    { move: "metadata.namespace", to: "spec.namespace" },
  ];
  const labelled = box("v1", { size: "s" }, { labels: { "example.org/tier": "gold", other: "x" } });

  test("rules move a label, and only read the namespace", () => {
    const converter = crdOf(old, now, { rules });
    const converted = convertObject(converter, labelled, "example.org/v2");
    expect(converted).toStrictEqual(
      box("v2", { size: "s", tier: "gold", namespace: "team" }, { labels: { other: "x" } }),
    );
    expect(convertObject(converter, converted, "example.org/v1")).toStrictEqual(labelled);
  });

  test("a template that writes one label keeps the others", () => {
    const converter = crdOf(old, now, {
      from: "metadata:\n  labels: {tier: {{ .spec.tier }}, of: {{ .metadata.name }} }",
    });
    const { labels } = convertObject(
      converter,
      box("v2", { tier: "gold" }, { labels: { other: "x" } }),
      "example.org/v1",
    ).metadata;
    expect(labels).toStrictEqual({ other: "x", tier: "gold", of: "a" });
  });

  test("nothing else of it can be written", () => {
    expect(() => crdOf(old, now, { rules: [{ move: "spec.size", to: "metadata.name" }] })).toThrow(
      "only labels and annotations",
    );
    const renaming = crdOf(old, now, { to: "metadata: {name: b}" });
    expect(() => convertObject(renaming, labelled, "example.org/v2")).toThrow("changes metadata.name");
  });
});

describe("a client of the webhook edits a list whose items have no key", () => {
  const fields = { host: string, port: integer };
  const converter = crdOf({ l: list(object(fields)) }, { l: list(object({ ...fields, secret: integer })) });
  const [a, b, c] = ["a", "b", "c"].map((host) => ({ host }));
  const edited = (item) => ({ ...item, port: 1 });
  const none = undefined;

  test.each([
    ["moves items", [a, b, c], [c, a, b], [2, 0, 1], 0],
    ["removes one", [a, b, c], [a, c], [0, 2], 0],
    ["changes one in place", [a, b], [c, b], [0, 1], 0],
    ["changes all in place", [a, b], [a, b].map(edited), [0, 1], 0],
    ["changes the first of two equal ones", [a, a], [edited(a), a], [0, 1], 0],
    ["adds an equal one", [a], [a, a], [0, none], 0],
    ["reverses them and changes both ends", [a, b, c], [edited(c), b, edited(a)], [none, 1, none], 1],
    ["removes one of two equal ones", [a, a], [a], [none], 1],
    ["removes one and changes another", [a, b], [edited(b)], [none], 1],
  ])("and %s", (_, before, after, secrets, reports) => {
    const read = convertObject(
      converter,
      box("v2", { l: before.map((item, secret) => ({ ...item, secret })) }),
      "example.org/v1",
    );
    const unplaced = [];
    const written = convertObject(converter, { ...read, spec: { l: after } }, "example.org/v2", (field) =>
      unplaced.push(field),
    );
    expect(written.spec.l.map(({ secret }) => secret)).toStrictEqual(secrets);
    expect(unplaced).toStrictEqual(Array(reports).fill("spec.l"));
  });

  test("and a template has numbered them", () => {
    const numbering = crdOf(
      { l: list(object(fields)) },
      { l: list(object({ ...fields, name: string, secret: integer })) },
      {
        to: "spec:\n  l:\n  {{- range $i, $_ := .spec.l }}\n  - {name: rule-{{ $i }}, host: {{ .host }} }\n  {{- end }}",
      },
    );
    const l = [a, b].map((item, secret) => ({ ...item, name: `rule-${secret}`, secret }));
    const read = convertObject(numbering, box("v2", { l }), "example.org/v1");
    expect(convertObject(numbering, { ...read, spec: { l: [b] } }, "example.org/v2").spec.l).toStrictEqual([
      { ...b, name: "rule-0", secret: 1 },
    ]);
  });
});

test("rules say exactly which fields a manager owns in another version, also among equal values", () => {
  const keyed = { "x-kubernetes-list-type": "map", "x-kubernetes-list-map-keys": ["name"] };
  const converter = crdOf(
    { a: string, b: string, users: map(object({ quota: integer, shell: string })) },
    {
      x: string,
      y: string,
      users: list(object({ name: string, limit: integer, shell: string }, { required: ["name"] }), keyed),
    },
    {
      rules: [
        { move: "spec.a", to: "spec.x", values: { on: "1", yes: "1", "1on": "1" } },
        { move: "spec.b", to: "spec.y" },
        { move: "spec.users.*.quota", to: "spec.users.*.limit" },
        { move: "spec.users", key: "name" },
      ],
    },
  );
  const user = { quota: 1, shell: "sh" };
  const from = { spec: { a: "on", b: "1", users: { amy: user, zed: user } } };
  const to = { spec: { x: "1", y: "1", users: ["zed", "amy"].map((name) => ({ name, limit: 1, shell: "sh" })) } };
  const owned = parseFieldSet({ "f:spec": { "f:a": {}, "f:users": { "f:zed": { "f:quota": {} } } } });
  expect(formatFieldSet(converter.translate(owned, { from, to }, { from: "v1", to: "v2" }))).toStrictEqual({
    "f:spec": { "f:x": {}, "f:users": { 'k:{"name":"zed"}': { ".": {}, "f:name": {}, "f:limit": {} } } },
  });
});
