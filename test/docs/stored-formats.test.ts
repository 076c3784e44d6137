// The annotations of docs/stored-formats.md. Its objects are tried in cluster.test.ts, and its files in helm.test.ts.
import { expect, test } from "vitest";
import { parseCrdConversion } from "../../src/definitions/crd-conversion.js";
import { parseValues } from "../../src/index.js";
import { readRecord as readMigrationRecord } from "../../src/migration/record/record.js";
import { keptOwners } from "../../src/releases/application-owners.js";
import { readManagedFields } from "../../src/server/apply/managed-fields.js";
import { integer, list, map, object, string, twoVersions, write } from "../conversion/build.js";
import { block } from "./pages.js";

const annotated = (name: string, text: string) => ({ metadata: { annotations: { [`cozystack.io/${name}`]: text } } });

test("preserved data is what a write gives", () => {
  const converter = twoVersions({ users: map(object({ password: string })) }, { users: map(object({})) });
  const { preserved } = write(converter, { users: { amy: { password: "hunter2" } } }, "v1alpha1");
  expect(preserved).toEqual(JSON.parse(block("stored-formats", "hunter2")));
});

test("so is the patch of a list with keys", () => {
  const users = (fields) => ({ users: list(object({ name: string, ...fields })) });
  const spec = { users: [{ name: "amy" }, { name: "bob", shell: "zsh" }] };
  const { preserved } = write(twoVersions(users({ shell: string }), users({})), spec, "v1alpha1");
  expect(preserved.versions.v1alpha1.keys.users).toEqual(JSON.parse(block("stored-formats", "zsh")));
});

test("so is that of a list without, which follows an item that is edited in place", () => {
  const ports = (fields) => ({ ports: list(object({ port: integer, ...fields })) });
  const converter = twoVersions(ports({ label: string }), ports({}));
  const stored = write(converter, { ports: [{ port: 80 }, { port: 443, label: "web" }] }, "v1alpha1");
  expect(stored.preserved.versions.v1alpha1.keys.ports).toEqual(JSON.parse(block("stored-formats", "places")));
  const edited = { ...stored, values: { _version: "v1", ports: [{ port: 80 }, { port: 8443 }] } };
  expect(converter.read(edited, "v1alpha1").ports[1]).toEqual({ port: 8443, label: "web" });
});

const variables = list(object({ name: string, value: string }));

test.each([
  {
    name: "another spelling",
    shown: block("stored-formats", "90s"),
    schemas: [string, integer],
    conversion: { rules: [{ move: "field", unit: ["duration", "s"] }] },
    written: "90s",
  },
  {
    name: "an order",
    shown: block("stored-formats", "order"),
    schemas: [list(object({ name: string })), map(object({}))],
    conversion: { rules: [{ move: "field", key: "name" }] },
    written: [{ name: "cy" }, { name: "amy" }, { name: "bob" }],
  },
  {
    name: "a whole item",
    shown: block("stored-formats", "add"),
    schemas: [variables, map(string)],
    conversion: {
      to: "field:\n{{- range .field }}{{ if .value }}\n  {{ .name }}: {{ .value }}\n{{- end }}{{ end }}",
      from: "field:\n{{- range $name, $value := .field }}\n  - { name: {{ $name }}, value: {{ $value }} }\n{{- end }}",
    },
    written: [{ name: "A", value: "1" }, { name: "B" }],
  },
])("so is the patch that keeps $name", ({ shown, schemas: [older, newer], conversion, written }) => {
  const converter = twoVersions({ field: older }, { field: newer }, conversion);
  const { preserved } = write(converter, { field: written }, "v1alpha1");
  expect(preserved.versions.v1alpha1.keys.field).toEqual(JSON.parse(shown));
});

test("the record of a migration is read whole", () => {
  const text = block("stored-formats", "originals");
  expect({ format: 1, ...readMigrationRecord(annotated("migration", text)) }).toEqual(JSON.parse(text));
});

test("so are the managed fields", () => {
  const text = block("stored-formats", "tuner");
  expect(readManagedFields(annotated("managed-fields", text))).toEqual(JSON.parse(text).entries);
});

test("so are the owner references", () => {
  const text = block("stored-formats", "owners");
  expect(keptOwners(annotated("owner-references", text))).toEqual(JSON.parse(text).owners);
});

test("a CRDConversion loads, from its spec and from its status", () => {
  const shown = parseValues(block("stored-formats", "kind: CRDConversion"));
  for (const part of ["spec", "lastGood"]) expect(parseCrdConversion(shown, part).versions).toEqual(["v1"]);
});
