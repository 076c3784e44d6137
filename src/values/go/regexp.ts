import type * as Re2 from "re2js";
import { lazyModule } from "../lazy-module.js";
import { remembering } from "../remembering.js";

/** Loading and warming re2js takes longer than most commands, and most never need it. */
const re2 = lazyModule<typeof Re2>("re2js");
const MAX_KEPT_PATTERNS = 500;

/** Compiles a pattern of Go's, which then takes linear time. Throws if Go would not compile it. */
export const compileRegexp = remembering(MAX_KEPT_PATTERNS, (pattern): Re2.RE2JS => re2().RE2JS.compile(pattern));
