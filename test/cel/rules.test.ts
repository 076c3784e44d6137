import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { checkStructuralSchema, compileStructuralSchema, toCrdSchema } from "../../src/schema/index.js";
import { buildNode } from "../../src/schema/node.js";
import { checkCelRules } from "../../src/schema/rules/check.js";
import { compileCelRules } from "../../src/schema/rules/validator.js";
import { parseJson } from "../../src/values/json.js";
import { parseYamlDocuments } from "../../src/values/yaml/index.js";
import { readJsonLines, sharedPath } from "../support/files.js";
import { fixture, withRules } from "./subject.js";

const messages = (errors) => errors.map(({ field, message }) => `${field}: ${message}`);

// Model-written schemas and values, with the answers of kube-apiserver 1.34.3.
describe("as kube-apiserver", () => {
  /** The node at fault, and by how much the cost is over. One fault may be reported more than once. */
  const faults = (findings) =>
    new Set(
      findings.map(({ field, message, factor = /factor of (.*?)x/.exec(message)?.[1] }) =>
        [field.replace(/(?<=x-kubernetes-validations).*/, ""), factor].join(" "),
      ),
    );
  /** Go's own words for a failure are left out. */
  const summary = (errors) =>
    errors
      .map(
        ({ field, reason, message }) =>
          `${field} ${reason} ${message.replace(/: illegal base64 data at input byte \d+/, "").replace(/internal error: .* evaluating rule/, "failed rule")}`,
      )
      .sort();

  for (const { id, schema, refusals, cases = [] } of readJsonLines(fixture("rules.jsonl"))) {
    test(id, () => {
      expect(faults(checkStructuralSchema(schema))).toEqual(faults(refusals));
      for (const { value, old, errors } of cases) {
        expect(summary(compileStructuralSchema(schema).admit(value, old).errors)).toEqual(summary(errors));
      }
    });
  }
});

describe("Helm values are spared kube-apiserver's wrong comparisons", () => {
  const set = (items) => ({ type: "array", "x-kubernetes-list-type": "set", items });
  const byNamespace = {
    type: "array",
    "x-kubernetes-list-type": "map",
    "x-kubernetes-list-map-keys": ["namespace"],
    items: { type: "object", required: ["namespace"], properties: { namespace: { type: "string" } } },
  };
  const [a, b] = [{ namespace: "a" }, { namespace: "b" }];
  test.each([
    ["a set of numbers", set({ type: "number" }), [1, 2.5], [2.5, 1], true],
    ["a set of durations", set({ type: "string", format: "duration" }), ["1s", "1m"], ["60s", "1s"], true],
    ["a changed set of durations", set({ type: "string", format: "duration" }), ["1s"], ["2s"], false],
    [
      "a set of objects that hold sets",
      set({ type: "object", properties: { a: set({ type: "string", format: "duration" }), b: { type: "string" } } }),
      [{ a: ["1s", "1m"], b: "x" }, {}],
      [{}, { b: "x", a: ["60s", "1s"] }],
      true,
    ],
    ["a map list keyed by a reserved word", byNamespace, [a, b], [b, a], true],
    ["a renamed key of a free-form object", { type: "object" }, { a: 1 }, { b: 1 }, false],
  ])("%s", (_, schema, value, old, isEqual) => {
    const { errors } = compileStructuralSchema(withRules(schema, "self == oldSelf"), { dialect: "helm" }).admit(
      value,
      old,
    );
    expect(errors).toHaveLength(isEqual ? 0 : 1);
  });

  test("a set of lists, with one that the rule made", () => {
    const lists = set({ type: "array", items: { type: "integer" } });
    const schema = withRules(lists, "self + [[2]] == oldSelf", "oldSelf == self + [[2]]");
    expect(compileStructuralSchema(schema, { dialect: "helm" }).validate([[1]], [[2], [1]])).toEqual([]);
  });
});

test("a whole object shows its type and name to rules, and no other metadata", () => {
  const object = (rule) => withRules({ type: "object", properties: { spec: { type: "integer" } } }, rule);
  const schema = object({ rule: "self.metadata.name.startsWith(self.kind.lowerAscii())", fieldPath: ".spec" });
  const { validate } = compileStructuralSchema(schema, { rootField: "" });
  expect(validate({ apiVersion: "a/v1", kind: "A", metadata: { name: "a1" } })).toEqual([]);
  expect(validate({ apiVersion: "a/v1", kind: "A", metadata: { name: "b1" } })).toMatchObject([{ field: "spec" }]);
  expect(checkStructuralSchema(object("has(self.metadata.labels)"), { rootField: "" })).toHaveLength(1);
  expect(checkStructuralSchema(object("has(self.metadata.name)"))).toHaveLength(1);
});

test("keys such as __proto__ are data", () => {
  const rule = "self['__proto__'] == 1 && !('constructor' in self) && self.all(k, k == '__proto__')";
  const { validate } = compileStructuralSchema(
    withRules({ type: "object", additionalProperties: { type: "integer" } }, rule),
  );
  expect(validate(parseJson('{"__proto__":1}'))).toEqual([]);
  expect(messages(validate({}))).toEqual([expect.stringContaining("no such key: __proto__")]);
});

test("an entry with a field of the wrong type is refused", () => {
  const findings = checkStructuralSchema(
    withRules({ type: "integer" }, { rule: "true", message: 5, optionalOldSelf: "yes" }),
  );
  expect(findings.map(({ path }) => path.at(-1))).toEqual(["message", "optionalOldSelf"]);
});

test("a schema without rules has no validator", () => {
  expect(
    compileCelRules(buildNode({ type: "object", properties: { a: { type: "string" } } }, "crd"), {}),
  ).toBeUndefined();
});

describe("real rules are accepted", () => {
  const [crds, catalog] = [sharedPath("crds"), sharedPath("cozystack/catalog")];
  const accept = (schema, options) => {
    expect(checkCelRules(buildNode(toCrdSchema(schema, options), "crd"), options)).toEqual([]);
    return compileCelRules(buildNode(schema, options.dialect ?? "crd"), options);
  };

  test.skipIf(!crds)("in CRDs", () => {
    const documents = readdirSync(crds).flatMap((name) => parseYamlDocuments(readFileSync(join(crds, name), "utf8")));
    const schemas = documents.flatMap((crd) => crd?.spec.versions ?? []).map(({ schema }) => schema.openAPIV3Schema);
    expect(schemas.filter((schema) => accept(schema, { rootField: "" }))).not.toEqual([]);
  });

  test.skipIf(!catalog)("in the catalog", () => {
    const read = (name) => parseJson(readFileSync(join(catalog, name, "values.schema.json"), "utf8"));
    expect(readdirSync(catalog).filter((name) => accept(read(name), { dialect: "helm" }))).not.toEqual([]);
  });
});
