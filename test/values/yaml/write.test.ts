import fc from "fast-check";
import { expect, test } from "vitest";
import { isEqual, narrowInteger } from "../../../src/values/value.js";
import { parseYamlDocuments, writeYaml } from "../../../src/values/yaml/index.js";

const words = "word ".repeat(18);

test.each([
  ["keys in natural order", { b10: 1, b2: 1, B: 1, _: 1, 7: 1 }, '_: 1\n"7": 1\nB: 1\nb2: 1\nb10: 1\n'],
  ["lists level with their key", { a: [[1], { b: [] }, {}] }, "a:\n- - 1\n- b: []\n- {}\n"],
  [
    "double quotes on look-alikes",
    ["no", "010", "1:30", "2024-01-15", ""],
    '- "no"\n- "010"\n- "1:30"\n- "2024-01-15"\n- ""\n',
  ],
  ["single quotes on indicators", ["a: b", "*", "it's #1"], "- 'a: b'\n- '*'\n- 'it''s #1'\n"],
  ["escapes", ["a\tb", "😀", "é"], '- "a\\tb"\n- "\\U0001F600"\n- é\n'],
  ["blocks", ["a\nb", " a\n", "a\n\n"], "- |-\n  a\n  b\n- |2\n   a\n- |+\n  a\n\n"],
  ["long lines folded", { a: `${words}end` }, `a: ${"word ".repeat(15)}word\n  word word end\n`],
  [
    "numbers",
    [1e6, 1234567.5, 0.00001, 1e21, 2n ** 63n],
    "- 1000000\n- 1.2345675e+06\n- 1e-05\n- 1e+21\n- 9223372036854775808\n",
  ],
  ["a long key after a question mark", { ["k".repeat(129)]: [1] }, `? ${"k".repeat(129)}\n: - 1\n`],
])("writes %s, as Helm 4.2 does", (_, value, text) => expect(writeYaml(value)).toBe(text));

test("the pretty layout indents lists and keeps lines whole", () => {
  expect(writeYaml({ a: [`${words}end`] }, { pretty: true })).toBe(`a:\n  - ${words}end\n`);
});

test("keys can keep their order", () => {
  expect(writeYaml({ b: 1, a: 2 }, { sortKeys: false })).toBe("b: 1\na: 2\n");
});

test("a << key is quoted unless Helm's own text is asked for", () => {
  expect(writeYaml({ "<<": 1 })).toBe('"<<": 1\n');
  expect(writeYaml({ "<<": 1 }, { bareMergeKey: true })).toBe("<<: 1\n");
});

test("every value reads back as it was", () => {
  const pieces = [..."  \n\n\t\r:-?#[,'\"\\|&!%0._~\0\x7f\x85\u2028\ufeff😀", "<<", "---", "no", "__proto__", words];
  const text = fc.array(fc.constantFrom(...pieces), { maxLength: 6 }).map((parts) => parts.join(""));
  const float = fc.double({ noNaN: true, noDefaultInfinity: true });
  const { value } = fc.letrec((tie) => ({
    value: fc.oneof(
      { maxDepth: 3 },
      text,
      fc.constantFrom(null, true, false),
      fc.bigInt(-(2n ** 63n), 2n ** 64n - 1n).map(narrowInteger),
      // Between these sizes a number is whole, and so a bigint.
      float.filter((number) => Math.abs(number) < 2 ** 53 || Math.abs(number) >= 2 ** 64),
      fc.array(tie("value"), { maxLength: 3 }),
      fc.array(fc.tuple(text, tie("value")), { maxLength: 3 }).map(Object.fromEntries),
    ),
  }));
  const property = fc.property(value, fc.boolean(), (written, pretty) =>
    isEqual(parseYamlDocuments(writeYaml(written, { pretty })), [written]),
  );
  fc.assert(property, { seed: 1, numRuns: 5000 });
});
