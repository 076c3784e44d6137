import fc from "fast-check";
import { RE2JS } from "re2js";
import { expect, test } from "vitest";
import { toNativePattern } from "../../src/schema/patterns/native.js";
import { compilePattern } from "../../src/schema/patterns/pattern.js";

const joined = (parts: string[], maxLength: number) =>
  fc.array(fc.constantFrom(...parts), { maxLength }).map((chosen) => chosen.join(""));
const syntax = String.raw`a b a - . ^ $ | ( ) (a|b) (?: * + ? {2} {1,} {0,2} {2,1} { } [ ] [^ [a-c] [^a] [+-] \. \- \] \\ \d \W \s : /`;
const texts = fc.array(joined([..."aab-.1]\\^:/ \n\r\u2028é", "😀"], 4), { minLength: 20, maxLength: 20 });

test("a pattern that runs natively is valid RE2 and means the same", () => {
  let compared = 0;
  const agrees = fc.property(joined(syntax.split(" "), 7), texts, (pattern, samples) => {
    const native = toNativePattern(pattern);
    if (!native) return;
    compared++;
    const reference = RE2JS.compile(pattern);
    expect(samples.map((text) => native.regExp.test(text))).toEqual(samples.map((text) => reference.test(text)));
  });
  fc.assert(agrees, { seed: 1, numRuns: 3000 });
  expect(compared).toBeGreaterThan(500);
});

test.each([
  ["^(a+)+$", -1],
  ["^(a|a)*$", -1],
  [`^${"a?".repeat(30)}$`, -1],
  ["^a*a*a*a*$", 12],
  ["a*a*$", 20],
  ["^x|a*a*$", 20],
  ["^[a-z]+$", 1999],
])("%s may backtrack over at most %i characters", (pattern, maxLength) => {
  expect(toNativePattern(pattern).maxLength).toBe(maxLength);
});

test("a text that is too long for backtracking gets the same answer", () => {
  const matches = compilePattern("^a*a*a*a*$");
  expect([matches("a".repeat(100_000)), matches(`${"a".repeat(100_000)}b`)]).toEqual([true, false]);
});
