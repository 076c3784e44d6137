import type * as Re2 from "re2js";
import { lazyModule } from "../../values/lazy-module.js";
import { toNativePattern } from "./native.js";

type Test = (text: string) => boolean;

/** Schemas repeat a few patterns many times. The limit is for a server that sees definitions come and go. */
const MAX_CACHED = 1000;
const cache = new Map<string, Test>();

/** Gives a test for an RE2 pattern that takes linear time. Throws if Go would not compile the pattern. */
export function compilePattern(pattern: string): Test {
  let test = cache.get(pattern);
  if (test === undefined) {
    if (cache.size >= MAX_CACHED) cache.clear();
    cache.set(pattern, (test = compile(pattern)));
  }
  return test;
}

function compile(pattern: string): Test {
  const native = toNativePattern(pattern);
  if (!native) return compileRe2(pattern);
  const { regExp, maxLength } = native;
  let testLong: Test | undefined;
  return (text) => (text.length <= maxLength ? regExp.test(text) : (testLong ??= compileRe2(pattern))(text));
}

/** Loading and warming re2js takes longer than most commands, and most never need it. */
const re2 = lazyModule<typeof Re2>("re2js");

function compileRe2(pattern: string): Test {
  const compiled = re2().RE2JS.compile(pattern);
  return (text) => compiled.test(text);
}
