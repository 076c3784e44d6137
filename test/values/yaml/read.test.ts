import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { CozyschemaError } from "../../../src/errors/errors.js";
import { MAX_NESTING } from "../../../src/values/json.js";
import { locatePath, parseValues, parseYamlDocuments, parseYamlNodes } from "../../../src/values/yaml/index.js";

function failure(read) {
  try {
    read();
  } catch (error) {
    return error;
  }
  throw new Error("it was accepted");
}

describe("reads as Helm 4.2 does", () => {
  test.each([
    ["one-letter booleans", "a: y\nn: 1", { a: true, false: 1 }],
    ["octal with a letter, and a float with a leading zero", "a: 0o17\nb: 089", { a: 15, b: 89 }],
    ["a float key in single precision", "3.14159265358: a\n1e6: b", { "3.1415927": "a", "1e+06": "b" }],
    [
      "an anchor on a map and one on its first key",
      "a: &m\n  &k b: 1\nc: *m\nd: *k",
      { a: { b: 1 }, c: { b: 1 }, d: "b" },
    ],
    ["the first map of a merged list wins", "a: {<<: [{x: 1}, {x: 2, z: 3}]}", { a: { x: 1, z: 3 } }],
    ["a block that is not indented", "a:\n|\n x", { a: "x\n" }],
    ["explicit keys", "? a\n: - 1\n? b", { a: [1], b: null }],
    ["a colon right after a quoted key in brackets", '{"a":1,"b":[2]}', { a: 1, b: [2] }],
    ["NEL as a line break", "a: 1\x85b: 2", { a: 1, b: 2 }],
    ["private-use characters as text", "\ue0000\ue001: a\ue0001 b", { "\ue0000\ue001": "a\ue0001 b" }],
    ["null in a later document", "a: {b: 1}\n---\na: ~\n", { a: null }],
    ["nothing after the end marker", "a: 1\n...\nb: 2\n", { a: 1 }],
  ])("%s", (_, text, values) => expect(parseValues(text)).toEqual(values));

  test.each([
    ["a value on the separator's line", "a: 1\n--- {b: 2}\n", 2, 1],
    ["an alias to another document", "a: &x 1\n---\nb: *x", 3, 4],
    ["an alias inside its own anchor", "a: &x [*x]", 1, 8],
    ["a merged alias of a list", "a: &l [{x: 1}]\nb: {<<: *l}", 2, 5],
    ["a line that starts with a percent sign", "a: 1\n%b: 2", 2, 1],
    ["a control character", "a: 1\nb: x\x1b", 2, 5],
    ["a tab as indentation", "a:\n\tb: 1", 2, 1],
    ["an unclosed bracket", "a: 1\nb: [x,\n  z\n", 2, 4],
    ["a key of over 1024 characters", `a: 1\n${"k".repeat(1025)}: 1`, 2, 1],
    ["a list as a later document", "a: 1\n---\n\n- x", 4, 1],
  ])("refuses %s, with its place", (_, text, line, column) => {
    const error = failure(() => parseValues(text, "values.yaml"));
    expect(error).toMatchObject({ code: "syntax", location: { file: "values.yaml", line, column } });
  });
});

test("integers are exact to 64 bits", () => {
  const text = "[9007199254740991, 9007199254740993, -0x8000000000000000, 18446744073709551615, 18446744073709551616]";
  expect(parseYamlDocuments(text)).toEqual([[2 ** 53 - 1, 2n ** 53n + 1n, -(2n ** 63n), 2n ** 64n - 1n, 2 ** 64]]);
});

test("__proto__ is data, also when merged", () => {
  const values = parseValues("__proto__: {a: 1}\nb: {<<: {__proto__: 2}}\n---\n__proto__: {c: 3}");
  expect(JSON.stringify(values)).toBe('{"__proto__":{"a":1,"c":3},"b":{"__proto__":2}}');
  expect({}.c).toBeUndefined();
});

test("an alias is a copy", () => {
  expect(parseValues("a: &x {k: 1}\nb: *x\n---\na: {k: 2}")).toEqual({ a: { k: 2 }, b: { k: 1 } });
});

test.each(['a: "hunter2', "a: *hunter2", "a: !!int hunter2", "a: hunter2: x", 'a: "\\hunter2"', "a: !x!hunter2 1"])(
  "the error for %j does not quote it",
  (text) => expect(failure(() => parseValues(text)).message).not.toContain("hunter2"),
);

test("a stream gives each of its documents, and no text goes unread", () => {
  expect(parseYamlDocuments("# c\n---\na: 1\n...\n---\n--- [2]\n")).toEqual([{ a: 1 }, null, [2]]);
  expect(parseYamlDocuments("# c\n")).toEqual([]);
  expect(() => parseYamlDocuments("  a: 1\nb: 2")).toThrow("2:1: text follows the end of the document");
});

test("nodes keep styles, tags and repeated keys", () => {
  const [root] = parseYamlNodes("a: '1'\na: !!str 2\nb:");
  expect(root.entries.map(({ value }) => value)).toMatchObject([
    { style: "single", text: "1", offset: 3, end: 6 },
    { style: "plain", text: "2", tag: "!!str" },
    { style: "plain", text: "" },
  ]);
});

test.each([
  [["users", 1, "name"], 5, 5],
  [["users", 0, "size"], 1, 11],
  [["users", 1, "missing", "deeper"], 4, 5],
  [["true"], 6, 1],
])("finds the place of %j", (path, line, column) => {
  const text = "base: &b {size: 1}\nusers:\n  - <<: *b\n  - role: x\n    name: z\non: 1\n";
  expect(locatePath(parseYamlNodes(text)[0], path, { text, file: "f" })).toEqual({ file: "f", line, column });
});

describe("limits", () => {
  const lines = (count, line) => Array.from({ length: count }, (_, i) => line(i)).join("\n");
  const nest = (inner) => "[".repeat(150) + inner + "]".repeat(150);

  test.each([
    ["brackets", `a: ${"[".repeat(100_000)}`],
    ["dashes", `a:\n${"- ".repeat(100_000)}`],
    ["question marks", "? ".repeat(100_000)],
    ["aliases that nest", `a: &a ${nest("")}\nb: ${nest("*a")}`],
    ["aliases that multiply", `a0: &a0 x\n${lines(40, (i) => `a${i + 1}: &a${i + 1} [*a${i}, *a${i}]`)}`],
    ["merges that multiply", `a0: &a0 {}\n${lines(40, (i) => `a${i + 1}: &a${i + 1} {<<: [*a${i}, *a${i}]}`)}`],
    ["aliases of a long text", `a: &a ${"x".repeat(500_000)}\nb: [${"*a,".repeat(1000)}]`],
  ])("stop %s", (_, text) => expect(failure(() => parseValues(text)).code).toBe("limit-exceeded"));

  test("allow the full depth", () => {
    expect(parseYamlDocuments("[".repeat(MAX_NESTING) + "]".repeat(MAX_NESTING))).toHaveLength(1);
  });

  test.each([
    ["items", `a:\n${lines(100_000, (i) => `- name: u${i}`)}`, 100_000],
    ["items on one line", `a: [${"{k: v},".repeat(200_000)}]`, 200_000],
    ["digits", `a: ${"1".repeat(1_500_000)}`, 1_500_000],
    ["blanks in quotes", `a: "${" ".repeat(1_500_000)}"`, 1_500_000],
    ["folded lines", `a: ${"x\n ".repeat(500_000)}`, 999_999],
    ["documents", "---\na: xy\n".repeat(100_000), 2],
  ])("allow 1.5 MB of %s", (_, text, length) => expect(parseValues(text).a.length).toBe(length));
});

test("any text gives values or an error of ours", () => {
  const pieces = [..." \n\t:-?#[]{},'\"\\|>!%&*a1.\r\u2028\ud800", ": ", "- ", "\n  ", "&x ", "*x", "<<: ", "\n---\n"];
  const texts = fc.array(fc.constantFrom(...pieces, "!!binary ", "!!int ", "\\U", "\\x"), { maxLength: 14 });
  const property = fc.property(texts, fc.constantFrom(parseValues, parseYamlDocuments), (parts, read) => {
    try {
      return typeof read(parts.join("")) === "object";
    } catch (error) {
      return error instanceof CozyschemaError && error.location.line >= 1;
    }
  });
  fc.assert(property, { seed: 1, numRuns: 10_000 });
});
