import fc from "fast-check";
import { expect, test } from "vitest";
import { compileStructuralSchema } from "../../src/schema/index.js";
import {
  ANY_ITEM,
  ANY_KEY,
  expandPattern,
  formatPattern,
  parsePattern,
  patternOf,
} from "../../src/values/path-pattern.js";

test.each([
  ["a.b", ["a", "b"]],
  ["a[].b", ["a", ANY_ITEM, "b"]],
  ["a.*.b", ["a", ANY_KEY, "b"]],
  ["*", [ANY_KEY]],
  ["a[0][1]", ["a", 0, 1]],
  ['a["log.retention.hours"]', ["a", "log.retention.hours"]],
  ['["a.b"].c', ["a.b", "c"]],
  ['a["*"][""]', ["a", "*", ""]],
  ["labels.app-name/x", ["labels", "app-name/x"]],
])("%s", (text, pattern) => {
  expect(parsePattern(text)).toStrictEqual(pattern);
  expect(formatPattern(pattern)).toBe(text);
});

test.each(["", ".a", "a.", "a..b", "a[", "a[x]", "a[]b", "a.[0]", 'a["\\x"]'])("%j is not a path", (text) => {
  expect(parsePattern(text)).toBeUndefined();
});

test("any key can be written and read again", () => {
  const step = fc.oneof(fc.string({ unit: "binary" }), fc.string(), fc.nat(99), fc.constantFrom(ANY_KEY, ANY_ITEM));
  const property = fc.property(fc.array(step, { minLength: 1 }), (pattern) => {
    expect(parsePattern(formatPattern(pattern))).toStrictEqual(pattern);
  });
  fc.assert(property, { seed: 1 });
});

test("a pattern finds its places in values, and a place its pattern in a schema", () => {
  const roles = { type: "array", items: { type: "string" } };
  const users = { type: "object", additionalProperties: { type: "object", properties: { roles } } };
  const { root } = compileStructuralSchema({ type: "object", properties: { users } });
  const paths = expandPattern(parsePattern("users.*.roles[]"), { users: { amy: { roles: ["a"] }, bob: {} } });
  expect(paths).toStrictEqual([["users", "amy", "roles", 0]]);
  expect(formatPattern(patternOf(root, paths[0]))).toBe("users.*.roles[]");
});
