import { describe, expect, test } from "vitest";
import { checkStructuralSchema, compileStructuralSchema, toCrdSchema } from "../../src/schema/index.js";
import { integer, map, object, text } from "./cases.js";
import { brief } from "./causes.js";
import { helmSchemas, implied, loose } from "./helm-schemas.js";

const helm = { dialect: "helm" } as const;

test.each(helmSchemas)("$name is accepted, and its CRD form has the same defaults", ({ schema }) => {
  expect(checkStructuralSchema(schema, helm)).toEqual([]);
  const published = toCrdSchema(schema, helm);
  expect(checkStructuralSchema(published)).toEqual([]);
  expect(compileStructuralSchema(published).normalize({})).toEqual(compileStructuralSchema(schema, helm).normalize({}));
});

test.each([
  ["as it is", () => compileStructuralSchema(loose, helm)],
  ["in its CRD form", () => compileStructuralSchema(toCrdSchema(loose, helm))],
])("nothing free-form is pruned by a schema %s", (_form, compile) => {
  const content = { deep: { er: [{ x: null }] }, nothing: null };
  const value = { free: content, extended: content, any: null, anyList: [content, null], freeList: [content] };
  expect(compile().admit({ ...value, other: 1 })).toEqual({
    value: { ...value, backup: { hour: 3 }, window: { hours: 2 } },
    errors: [],
  });
  expect(compile().unknownFields({ ...value, other: 1 })).toEqual([["other"]]);
});

describe.each([
  ["as it is", () => compileStructuralSchema(implied, helm)],
  ["in its CRD form", () => compileStructuralSchema(toCrdSchema(implied, helm))],
])("a schema with implied types %s", (_form, compile) => {
  test.each([[false], [""], [[]], [["x"]], [{ a: 2, b: { c: 1 } }]])("takes %j for a field that is open", (other) => {
    const value = { anyType: { map: other, list: other } };
    expect(compile().admit(value)).toEqual({ value, errors: [] });
  });

  test.each([
    [{ anyType: { map: { a: "x" } } }, "spec.anyType.map.a"],
    [{ anyType: { list: [1] } }, "spec.anyType.list[0]"],
    [{ closed: false }, "spec.closed"],
    [{ ruled: { map: false } }, "spec.ruled.map"],
    [{ set: false }, "spec.set"],
  ])("refuses %j", (value, field) => {
    expect(brief(compile().admit(value).errors)).toContain(`${field} TypeInvalid`);
  });
});

test("an invalid free-form object that is left alone is forgiven", () => {
  const { validate } = compileStructuralSchema(object({ free: { type: "object", required: ["a"] }, n: integer }), helm);
  expect(validate({ free: { b: 1 }, n: 1 }, { free: { b: 1 } })).toEqual([]);
  expect(brief(validate({ free: { b: 2 } }, { free: { b: 1 } }))).toEqual(["spec.free.a Required"]);
});

test.each([
  [{ type: "number", minimum: 0.5 }, 0, ["spec Invalid"]],
  [{ type: "number", multipleOf: 0.5 }, 2, []],
  [{ type: "integer", maximum: 2n ** 63n - 1n }, 1, []],
  [{ type: "number", enum: [2] }, 2.5, ["spec NotSupported"]],
  [{ type: "string", nullable: true, enum: ["a", null] }, null, []],
  [{ type: "string", format: "date" }, [], ["spec TypeInvalid"]],
])("case %# gets Helm's answer and not kube-apiserver's", (schema, value, errors) => {
  expect(brief(compileStructuralSchema(schema, helm).validate(value))).toEqual(errors);
});

test.each([
  ["a default that nothing completes", object({ a: text }, { required: ["a"], default: {} }), "Required value"],
  ["a default with an unknown field", object({ a: text }, { default: { b: 1 } }), "a field that the schema lacks"],
  ["a wrong default in a map", map({ ...text, default: 1 }), "must be of type string"],
  ["a misspelled keyword", { ...text, maxLenght: 1 }, 'did you mean "maxLength"'],
  ["a misspelled extension", object({}, { "x-kubernetes-validation": [] }), 'did you mean "x-kubernetes-validations"'],
])("%s is still refused", (_what, schema, message) => {
  expect(checkStructuralSchema(schema, helm).map((finding) => finding.message)).toEqual([
    expect.stringContaining(message),
  ]);
});
