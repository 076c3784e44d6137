import { compileRegexp } from "../../go/regexp.js";
import { memoize } from "../../host/memoize.js";
import { toNativePattern } from "./native.js";

type PatternTest = (text: string) => boolean;

/** Schemas repeat a few patterns many times. The limit is for a server that sees definitions come and go. */
const MAX_CACHED = 1000;

/** Gives a test for an RE2 pattern that takes linear time. Throws if Go would not compile the pattern. */
export const compilePattern = memoize(MAX_CACHED, (pattern): PatternTest => {
  const native = toNativePattern(pattern);
  if (!native) return compileRe2(pattern);
  const { regExp, maxLength } = native;
  let testLong: PatternTest | undefined;
  return (text) => (text.length <= maxLength ? regExp.test(text) : (testLong ??= compileRe2(pattern))(text));
});

function compileRe2(pattern: string): PatternTest {
  const compiled = compileRegexp(pattern);
  return (text) => compiled.test(text);
}
