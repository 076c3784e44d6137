// The examples that need only the library. Those with commands are in helm.test.ts and cluster.test.ts.
import Form from "@rjsf/core/lib/components/Form.js";
import { transform } from "esbuild";
import { join } from "node:path";
import * as React from "react";
import { renderToStaticMarkup } from "react-dom/server";
import { describe, expect, test } from "vitest";
import { parsePackage } from "../../src/core.js";
import { checkSchema, compileSchema, loadPackage, parentLabels, parseValues } from "../../src/index.js";
import { createForm } from "../../src/view.js";
import { applicationSchema, list, map, object, string, twoVersions } from "../conversion/build.js";
import { repository } from "../support/files.js";
import { block, readPage } from "./pages.js";
import { runSnippet } from "./snippet.js";

const postgres = (file: string) => readPage(`examples/postgres/${file}`);

test("the README's rules are the example's, and give what it shows", async () => {
  const before = parseValues(block("README", "postgresql: { parameters"));
  const { rules } = parseValues(block("README", "rules:"));
  const after = parseValues(block("README", "maxConnections: 200"));
  expect(parseValues(postgres("api/v1alpha1.yaml")).spec.conversion.rules).toEqual(expect.arrayContaining(rules));
  const pkg = await loadPackage(join(repository, "examples/postgres"));
  expect(pkg.convert(before, { from: "v1alpha1", to: "v1" })).toMatchObject(after);
  expect(pkg.convert(after, { from: "v1", to: "v1alpha1" })).toMatchObject(before);
});

test("the first template keeps strings as they are", () => {
  const { to } = parseValues(block("templates", "range .users"));
  const converter = twoVersions(
    { users: list(object({ name: string, password: string })) },
    { users: map(object({ password: string })) },
    { to, from: "users: []" },
  );
  const users = [{ name: "no", password: "007" }, { name: "amy" }];
  expect(converter.convert({ users }, { from: "v1alpha1", to: "v1" })).toStrictEqual({
    users: { no: { password: "007" }, amy: {} },
  });
});

describe("errors are as the pages show them", () => {
  const older = block("conversions", "kind: ApplicationSchema");
  const rules = /^ {4}rules:[^]*/m;
  const newer = applicationSchema({ version: "v1", storage: true, schema: object({ volumeSize: string }) });
  const load = (text: string) =>
    parsePackage({ "api/v1alpha1.yaml": text, "api/v1.yaml": newer.replace('"app"', '"cache"') });
  const withTemplate = (to: string) => older.replace(rules, `    to: |\n      ${to}\n    from: "size: 1Gi"\n`);

  test("a misspelt field in a rule", () => {
    expect(() => load(older.replace("move: size", "move: sise"))).toThrow(block("rules", "did you mean").trim());
  });

  test("a misspelt function", () => {
    expect(() => load(withTemplate("volumeSize: {{ toYml .size }}"))).toThrow(block("errors", "toYml").trim());
  });

  test("a key that a template writes twice", () => {
    const pkg = load(withTemplate("{{ .size }}: a\n      {{ .size }}: b"));
    const convert = () => pkg.convert({ size: "amy" }, { from: "v1alpha1", to: "v1" });
    expect(convert).toThrow(block("templates", "given twice").trim());
  });
});

test("the CEL rule gives the message that its page quotes", () => {
  const schema = parseValues(block("validation", "x-kubernetes-validations"));
  expect(checkSchema(schema)).toEqual([]);
  const [{ field, message }] = compileSchema(schema).admit({ size: "5Gi" }, { size: "10Gi", replicas: 2 }).errors;
  expect(readPage("docs/validation.md")).toContain(`\`${field}: ${message}\``);
});

test("the union refuses a second trait of one name", () => {
  const schema = compileSchema(object(parseValues(block("validation", "x-cozystack-union"))));
  const groups = [{ trait: { name: "a" } }, { aggregate: { uuid: "a" } }, { trait: { name: "a" } }];
  expect(schema.admit({ groups }).errors).toMatchObject([
    { field: "spec.groups[2].trait.name", reason: "FieldValueDuplicate" },
  ]);
});

test("the parent labels are those that the library makes", () => {
  const parent = { group: "apps.cozystack.io", version: "v1", kind: "Postgres", name: "db", namespace: "tenant-a" };
  expect(parseValues(block("stored-formats", "parent-group")).labels).toEqual(parentLabels(parent));
});

test("the dashboard's component shows the view's form", async () => {
  const { spec: view } = parseValues(block("views", "kind: ApplicationView"));
  const { schema } = parseValues(postgres("api/v1.yaml")).spec;
  const { code } = await transform(block("views", "function Editor"), { loader: "jsx", format: "cjs" });
  const modules = { react: React, "@rjsf/core/lib/components/Form.js": Form, "cozyschema/view": { createForm } };
  const Editor = new Function("require", "React", `${code}; return Editor;`)((name) => modules[name], React);
  const html = renderToStaticMarkup(React.createElement(Editor, { schema, view, stored: { size: "33Gi" } }));
  expect(html).toMatch(/Volume size[^]*value="33Gi"/);
});

test.for([
  block("library", "loadPackage"),
  block("library", "parsePackage"),
  block("templates", "renderTemplate"),
  block("validation", "compileSchema"),
  block("validation", "hasTrait"),
])("JavaScript gives the results in its comments, in example %$", async (code) => {
  const [oldText, newText, valuesText] = ["api/v1alpha1.yaml", "api/v1.yaml", "values.yaml"].map(postgres);
  await runSnippet(code, { oldText, newText, valuesText });
});
