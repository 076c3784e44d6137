import { expect, test } from "vitest";
import { checkViews } from "../../../src/authoring/views/check-views.js";
import { compilePackage, packageOfTexts } from "../../../src/definitions/package-source.js";
import { formatLocation } from "../../../src/errors/errors.js";
import { cozyschema } from "../../support/run.js";
import { chartFile, object, scratchPackage, twoVersions, versionFile } from "../packages.js";
import { viewFile } from "./view-file.js";

const text = { type: "string" };
const SCHEMA = object(
  {
    name: text,
    size: { type: "integer", default: 1 },
    note: text,
    backup: object({ schedule: text }),
    users: { type: "array", items: object({ name: text, pin: text }, { required: ["name"] }) },
    pins: { type: "array", items: text },
    labels: { type: "object", additionalProperties: text },
  },
  { required: ["name"] },
);

function findingsIn(files, views) {
  const pkg = compilePackage(packageOfTexts(new Map(Object.entries(files))));
  const texts = new Map(Object.entries(views).map(([name, content]) => [`api/views/${name}.yaml`, content]));
  return checkViews(pkg, texts, { count: 100, seed: 1 });
}
const summary = ({ severity, location, message }) => `${severity} ${formatLocation(location)} ${message}`;
const check = (body, schema = SCHEMA) =>
  findingsIn({ "api/v1.yaml": versionFile("v1", schema, { storage: true }) }, { v1: viewFile("v1", body) });

// The body of a view starts at line 6.
test.each([
  ["an unknown path", "fields:\n  sise: {title: A}", '7:5 the schema has no field sise; did you mean "size"?'],
  [
    "a list taken for an object",
    "fields:\n  users.pin: {}",
    "7:5 the schema has no field users.pin; its items are users[]",
  ],
  [
    "one entry of a map",
    "fields:\n  labels.app: {}",
    "7:5 the schema has no field labels.app; its entries are labels.*",
  ],
  ["a text that is no path", "fields:\n  a..b: {}", '7:5 "a..b" is not a path'],
  [
    "an unknown key",
    "fields:\n  size: {titel: A}",
    '7:12 spec.fields.size.titel is not a known field; did you mean "title"?',
  ],
  ["a value of the wrong type", "groups:\n  - {title: A, fields: size}", "7:18 spec.groups[0].fields: Invalid value"],
  [
    "a field in two groups",
    "groups:\n  - {title: A, fields: [size]}\n  - {title: B, fields: [size]}",
    '8:27 size is already in the group "A"',
  ],
  ["a nested field in a group", "groups:\n  - {title: A, fields: [backup.schedule]}", "7:27 a group holds top-level"],
  ["an unknown field in an order", "fields:\n  backup: {order: [when]}", "7:22 order names when"],
  ["a widget that does not fit", "fields:\n  size: {widget: password}", "7:12 size: the widget password is for"],
  ["an expression that does not parse", "fields:\n  note: {showIf: self.size >}", "7:31 showIf: "],
  [
    "an expression with an unknown field",
    "fields:\n  note: {showIf: root.sise > 1}",
    "7:24 showIf: undefined field 'sise'",
  ],
  ["a showIf that is no boolean", "fields:\n  note: {showIf: self.size}", "7:20 showIf: must evaluate to a bool"],
  ["an itemTitle that is no string", "fields:\n  users: {itemTitle: '1'}", "7:25 itemTitle: must evaluate to a string"],
  ["an itemTitle of a scalar", "fields:\n  note: {itemTitle: self}", "7:12 itemTitle is for a list or a map"],
  ["options from objects", "fields:\n  note: {options: {from: 'users[]'}}", "7:22 users[] is no source of options"],
  ["a hidden required field", "variants:\n  small: {hide: [name]}", "7:20 name is required and has no default"],
  ["an unknown path in a variant", "variants:\n  small: {readOnly: [sise]}", "7:24 the schema has no field sise"],
  [
    "an itemTitle that reads a password, however seldom",
    `fields:\n  users: {itemTitle: 'self.name.size() == 77 ? self.?pin.orValue("") : ""'}\n  users[].pin: {widget: password}`,
    "7:13 itemTitle reads the password users[].pin",
  ],
  [
    "an itemTitle that is a password",
    "fields:\n  pins: {itemTitle: self}\n  pins[]: {widget: password}",
    "7:12 itemTitle reads a password",
  ],
  [
    "passwords as suggestions",
    "fields:\n  note: {options: {from: 'pins[]'}}\n  pins[]: {widget: password}",
    "7:22 options.from would suggest passwords",
  ],
  [
    "passwords inside YAML",
    "fields:\n  pins: {widget: yaml}\n  pins[]: {widget: password}",
    "7:12 the widget yaml would show the passwords",
  ],
])("%s is an error at its place", (_, body, expected) => {
  expect(check(body).map(summary)).toEqual([expect.stringContaining(`error api/views/v1.yaml:${expected}`)]);
});

test("an expression that fails is shown with the smallest values that make it fail", () => {
  expect(check("fields:\n  size: {showIf: self.note != ''}")).toMatchObject([
    {
      location: { line: 7 },
      message: expect.stringContaining("no such key: note"),
      input: { name: expect.any(String) },
    },
  ]);
});

test("a view that is right has no findings", () => {
  const body = `
groups:
  - {title: A, showIf: root.size > 0, fields: [name, size]}
fields:
  users: {itemTitle: 'self.name + (has(self.pin) ? "" : " (no PIN)")'}
  users[].pin: {widget: password, showIf: self.name != ''}
  note: {widget: markdown, options: {from: labels.*}}
variants:
  small: {hide: [size], readOnly: [name]}`;
  expect(check(body)).toEqual([]);
});

test.each([
  ["an empty file", "", "holds one ApplicationView"],
  ["another kind", viewFile("v1", "").replace("ApplicationView", "ApplicationSchema"), "kind must be ApplicationView"],
  ["another package's name", viewFile("v1", "").replace("shop", "blog"), "metadata.name must be shop"],
  ["a version that is not the file's", viewFile("v2", ""), "spec.version must be v1"],
])("%s is refused", (_, content, message) => {
  const files = { "api/v1.yaml": versionFile("v1", SCHEMA, { storage: true }) };
  expect(findingsIn(files, { v1: content }).map(summary)).toEqual([expect.stringContaining(message)]);
});

test("a credential with no widget is a warning, and the name of a Secret is none", () => {
  const names = [
    "adminPassword",
    "s3SecretKey",
    "api_token",
    "secretName",
    "existingSecret",
    "tlsSecret",
    "passwordKey",
  ];
  const findings = check("", object(Object.fromEntries(names.map((name) => [name, text]))));
  expect(findings.map(({ severity, field }) => `${severity} ${field}`)).toEqual(
    names.slice(0, 3).map((name) => `warning ${name}`),
  );
});

test("a password that the next version shows in clear is a warning", () => {
  const files = twoVersions({ pin: text }, { code: text }, { rules: [{ move: "pin", to: "code" }] });
  const v1alpha1 = viewFile("v1alpha1", "fields:\n  pin: {widget: password}");
  const warning = expect.stringMatching(/^warning .* v1alpha1 masks pin, but v1 shows it in clear as code/);
  expect(findingsIn(files, { v1alpha1 }).map(summary)).toEqual([warning]);
  expect(findingsIn(files, { v1alpha1, v1: viewFile("v1", "") }).map(summary)).toEqual([warning]);
  expect(findingsIn(files, { v1alpha1, v1: viewFile("v1", "fields:\n  code: {widget: password}") })).toEqual([]);
});

test("`check` fails on a view's error, also in a file with a byte order mark and CRLF", async () => {
  const dir = scratchPackage({
    "Chart.yaml": chartFile(),
    "api/v1.yaml": versionFile("v1", SCHEMA, { storage: true }),
    "api/views/v1.yaml": `\ufeff${viewFile("v1", "fields:\n  sise: {}").replaceAll("\n", "\r\n")}`,
  });
  const { code, stdout, stderr } = await cozyschema(["check", dir, "--count=10"]);
  expect(code).toBe(1);
  expect(stdout + stderr).toMatch(/api\/views\/v1\.yaml:7:5.*no field sise/);
});
