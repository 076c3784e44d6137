import fc from "fast-check";
import { expect, test } from "vitest";
import { canonicalJson, parseJson, stringifyJson } from "../../src/values/json.js";

test.each([
  ["an integer past 2^53", '{"a":9007199254740993}', { a: 9007199254740993n }],
  ["the lowest 64-bit integer", "[-9223372036854775808]", [-9223372036854775808n]],
  ["a safe integer of 16 digits", "[9007199254740991]", [9007199254740991]],
  ["digits inside a string", '["a\\":9007199254740993",9007199254740993]', ['a":9007199254740993', 9007199254740993n]],
])("%s keeps its digits", (_, text, value) => {
  expect(parseJson(text)).toStrictEqual(value);
  expect(stringifyJson(value)).toBe(text);
});

test("__proto__ is an ordinary key", () => {
  const text = '{"__proto__":{"a":9007199254740993}}';
  expect(Object.getPrototypeOf(parseJson(text))).toBe(Object.prototype);
  expect(stringifyJson(parseJson(text))).toBe(text);
});

test("the exact reader and writer agree with the built-in ones", () => {
  const property = fc.property(fc.json(), fc.constantFrom(0, 2), (text, indent) => {
    const expected = JSON.stringify([JSON.parse(text), 1], null, indent).replace(/1(\n?\])$/, "9007199254740993$1");
    expect(stringifyJson(parseJson(`[${text},9007199254740993]`), indent)).toBe(expected);
  });
  fc.assert(property, { seed: 1, numRuns: 300 });
});

test("a syntax error gives the line and does not quote the text", () => {
  expect(() => parseJson('{\n"password": "hunter2" x}', "a.json")).toThrow(/^a\.json:2:23: not valid JSON$/);
});

test("deep nesting is an error of ours", () => {
  const text = "[".repeat(5000) + "]".repeat(5000);
  expect(() => parseJson(text)).toThrow(expect.objectContaining({ code: "limit-exceeded" }));
});

test("canonical JSON sorts keys", () => {
  expect(canonicalJson({ b: [{ d: 1, c: 2n ** 60n }], a: null })).toBe(
    '{"a":null,"b":[{"c":1152921504606846976,"d":1}]}',
  );
});

test("canonical JSON escapes keys and text as the built-in writer does", () => {
  const units = Array.from({ length: 0x10000 }, (_, unit) => `a${String.fromCharCode(unit)}`);
  expect(units.filter((text) => canonicalJson({ [text]: text }) !== JSON.stringify({ [text]: text }))).toEqual([]);
});
