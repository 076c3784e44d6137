import { describe, expect, test } from "vitest";
import { compileStructuralSchema, toCrdSchema } from "../../src/schema/index.js";
import { parseJson } from "../../src/values/json.js";
import { hypervisor, integer, keyed, list, map, object, resource, suites, text, union } from "./cases.js";
import { brief } from "./causes.js";

describe.each(suites)("$name", ({ schema, cases }) => {
  test.each(cases)("$rule", ({ value, old, errors = [], result = value }) => {
    const answer = compileStructuralSchema(schema).admit(value, old);
    expect(brief(answer.errors)).toEqual(errors.map((error) => error.replace("$", "spec")));
    if (errors.length === 0) expect(answer.value).toEqual(result);
  });
});

describe("normalize", () => {
  const { normalize, unknownFields } = compileStructuralSchema(
    object({ z: { ...list(integer), default: [1] }, a: map(object({ b: text })), m: text, r: resource }),
  );

  test("keeps the order of keys, with defaults last", () => {
    expect(Object.keys(normalize({ m: "", a: {} }))).toEqual(["m", "a", "z"]);
  });

  test("shares nothing with its input or with the schema", () => {
    const input = { r: { free: [{}] } };
    const first = normalize(input);
    first.z.push(2);
    first.r.free[0].added = true;
    expect(normalize(input)).toEqual({ r: { free: [{}] }, z: [1] });
  });

  test("treats __proto__ as a key", () => {
    const schema = parseJson('{"type":"object","properties":{"__proto__":{"type":"object","default":{}}}}');
    expect(Object.keys(compileStructuralSchema(schema).normalize({}))).toEqual(["__proto__"]);
  });

  test("unknownFields names what it would prune, and no dropped null", () => {
    const value = {
      x: { y: 1 },
      m: null,
      a: { k: { b: "", c: null } },
      z: [{ d: 1 }],
      r: { e: 1, metadata: { f: 1 } },
    };
    expect(unknownFields(value)).toEqual([["x"], ["a", "k", "c"], ["z", 0, "d"], ["r", "metadata", "f"]]);
  });
});

describe("unions", () => {
  test("the hypervisor's message names the entry of the whole object", () => {
    const { errors } = compileStructuralSchema(hypervisor, { rootField: "" }).admit({ spec: { groups: [{}] } });
    const message = 'Invalid value: "object": exactly one group type must be set';
    expect(errors).toEqual([{ field: "spec.groups[0]", reason: "FieldValueInvalid", message }]);
  });

  test("the default message lists the members", () => {
    const [error] = compileStructuralSchema(union({ a: text, b: text })).validate({});
    expect(error.message).toContain("exactly one of a, b must be set");
  });

  test("the CRD form of a large union gives the same answers", () => {
    const schema = union(Object.fromEntries([..."abcdef"].map((name) => [name, integer])));
    const answers = (form) =>
      [{}, { a: 1 }, { a: 1, f: 1 }].map((value) => compileStructuralSchema(form).validate(value));
    expect(answers(toCrdSchema(schema))).toEqual(answers(schema));
  });

  describe("keys", () => {
    const { validate } = compileStructuralSchema(
      object({ l: list(union({ a: keyed("name"), b: keyed("id"), c: text })), n: integer }),
    );
    const twice = [{ a: { name: "x" } }, { b: { id: "y" } }, { a: { name: "x" } }];

    test("are unique within each member", () => {
      expect(brief(validate({ l: twice }))).toEqual(["spec.l[2].a.name Duplicate"]);
    });

    test("do not clash across members, nor bind a member without one", () => {
      expect(validate({ l: [{ a: { name: "x" } }, { b: { id: "x" } }, { c: "x" }, { c: "x" }] })).toEqual([]);
    });

    test("are forgiven in a list left alone", () => {
      expect(validate({ l: twice, n: 1 }, { l: twice })).toEqual([]);
    });
  });
});

test.each([
  ["labels", { "a/b/c": "x" }],
  ["labels", { a: "-" }],
  ["annotations", { "a b": "" }],
  ["namespace", "A"],
  ["finalizers", ["orphan", "foregroundDeletion"]],
  ["ownerReferences", [{ apiVersion: "v1", kind: "Event", name: "a", uid: "u" }]],
])("an embedded resource refuses the %s %j", (key, value) => {
  const { errors } = compileStructuralSchema(resource).admit({
    apiVersion: "v1",
    kind: "A",
    metadata: { [key]: value },
  });
  expect(brief(errors)).toEqual([`spec.metadata.${key} Invalid`]);
});

test.each([
  [{ type: "text" }, "type: "],
  [object({ a: { ...text, pattern: "(?=a)" } }), "properties.a.pattern: "],
  [{ ...text, minLength: "1" }, "minLength: Invalid value: must be a whole number"],
  [{ $ref: "#/a" }, "$ref: "],
  [null, "a schema must be a map"],
])("compileSchema refuses %j", (schema, message) => {
  const refusal = { code: "invalid-schema", message: expect.stringContaining(message) };
  expect(() => compileStructuralSchema(schema)).toThrow(expect.objectContaining(refusal));
});
