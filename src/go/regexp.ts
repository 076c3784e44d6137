import { LRUCache } from "lru-cache";
import type * as Re2 from "re2js";
import { re2 } from "../host/index.js";

const MAX_KEPT_PATTERNS = 500;
const compiled = new LRUCache<string, Re2.RE2JS>({
  max: MAX_KEPT_PATTERNS,
  memoMethod: (pattern) => re2().RE2JS.compile(pattern),
});

/** Compiles a pattern of Go's, which then takes linear time. Throws if Go would not compile it. */
export function compileRegexp(pattern: string): Re2.RE2JS {
  return compiled.memo(pattern);
}
