import { createRequire } from "node:module";
import type * as Re2 from "re2js";

let re2: typeof Re2 | undefined;

/** Gives a test for an RE2 pattern that takes linear time. Throws if Go would not compile the pattern. */
export function compilePattern(pattern: string): (text: string) => boolean {
  re2 ??= createRequire(import.meta.url)("re2js") as typeof Re2; // It is the module that the type describes.
  const compiled = re2.RE2JS.compile(pattern);
  return (text) => compiled.test(text);
}
