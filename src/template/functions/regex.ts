import type { Matcher, RE2JS } from "re2js";
import { compileRegexp } from "../../go/regexp.js";
import { memoize } from "../../host/memoize.js";
import { fail } from "../failure.js";
import { isAscii } from "../go/bytes.js";
import { NIL_STRINGS, stringList, type GoValue } from "../go/value.js";
import { checkTextLength, exceed } from "../limits.js";
import type { TemplateRun } from "../run/run.js";
import { define, derived, missing, withMustVariants, type Builtins } from "./builtin.js";

const MAX_CACHED_PATTERNS = 100;
const MAX_PATTERN_LENGTH = 2000;

/** That a pattern is not valid is kept too. */
const programOf = memoize(MAX_CACHED_PATTERNS, (pattern) => {
  try {
    return compileRegexp(pattern);
  } catch {
    return null;
  }
});

/** The compiled pattern, or null if it is not valid. The run pays for compiling it once and for a search of `text`. */
function compile(pattern: string, text: string, run: TemplateRun): RE2JS | null {
  if (pattern.length > MAX_PATTERN_LENGTH) exceed(`a pattern is longer than ${MAX_PATTERN_LENGTH} characters`);
  const program = programOf(pattern);
  const size = program?.programSize() ?? pattern.length;
  run.patterns ??= new Set();
  const isPaidFor = run.patterns.has(pattern) && run.patterns.size < MAX_CACHED_PATTERNS;
  if (!isPaidFor) run.spend(500 + 20 * (size + pattern.length));
  run.patterns.add(pattern);
  run.spend(20 + text.length * (1 + (size >> 3)));
  return program;
}

function mustCompile(pattern: string, text: string, run: TemplateRun): RE2JS {
  return compile(pattern, text, run) ?? fail("the pattern is not a valid regular expression (RE2 syntax)");
}

const ATOM = String.raw`(?:[\w /:=,@-]|\\[dw.]|\[\^?(?:a-z|A-Z|[01]-9|a-f|A-F|[\w./:])+-?\]|\((?:\w+\|)*\w+\))`;
const SIMPLE = new RegExp(String.raw`^\^(?:${ATOM}(?:(?<!\))(?:[*+]|\{\d(?:,\d?)?\})|\?)?)+\$?$`);
const shortcutOf = memoize(MAX_CACHED_PATTERNS, (pattern) => {
  const isSimple = pattern.split(/[*+?{|]/).length <= 4 && pattern.split(/[*+]/).length <= 3 && SIMPLE.test(pattern);
  try {
    return isSimple ? new RegExp(pattern) : null;
  } catch {
    return null;
  }
});

/**
 * JavaScript's own engine, which needs no loading, where it surely agrees with RE2 and has little to backtrack over:
 * an anchored row of ASCII characters, classes and word choices, with at most two that repeat, on a short text.
 */
function shortcut(pattern: string, text: string): RegExp | null {
  if (pattern.length > 64 || text.length > 64 || !isAscii(text)) return null;
  return shortcutOf(pattern);
}

function test(pattern: string, text: string, run: TemplateRun, compiler: typeof compile): boolean {
  const native = shortcut(pattern, text);
  if (native !== null) run.spend(text.length);
  return (native ?? compiler(pattern, text, run))?.test(text) ?? false;
}

/** Each match in turn. As in Go, an empty match right after another does not count: https://pkg.go.dev/regexp */
function* matches(program: RE2JS, text: string, run: TemplateRun): Generator<Matcher> {
  const matcher = program.matcher(text);
  // With `a.*z|a`, each search reads the whole rest of the text before it settles for a short match.
  const mayReadAhead = /[*+{]/.test(program.pattern()) && /\||\)[?*+{]/.test(program.pattern());
  for (let from = 0, previousEnd = -1; from <= text.length && matcher.find(from);) {
    const start = matcher.start();
    const end = matcher.end();
    run.spend(20 + ((text.length - end) >> (mayReadAhead ? 1 : 8)));
    if (end > start || start !== previousEnd) yield matcher;
    previousEnd = end;
    from = end > start ? end : end + ((text.codePointAt(end) ?? 0) > 0xffff ? 2 : 1);
  }
}

/** Replaces `$1`, `${name}` and `$$`. `$1x` names the group `1x`: https://pkg.go.dev/regexp#Regexp.Expand */
function expand(template: string, match: Matcher): string {
  let length = 0;
  return template.replace(/\$(?:\$|\{([\p{L}\p{Nd}_]+)\}|([\p{L}\p{Nd}_]+))/gu, (_, braced?: string, bare?: string) => {
    const name = braced ?? bare;
    if (name === undefined) return "$";
    const isIndex = /^(?:0|[1-9]\d*)$/.test(name);
    const exists = isIndex ? Number(name) <= match.groupCount() : Object.hasOwn(match.pattern().namedGroups(), name);
    const group = (exists && match.group(isIndex ? Number(name) : name)) || "";
    length += group.length;
    checkTextLength(length);
    return group;
  });
}

function replacer(replace: (template: string, match: Matcher) => string): Builtins[string] {
  const builtin = define(["string", "string", "string"], (pattern, text, template, run) => {
    let result = "";
    let end = 0;
    for (const match of matches(mustCompile(pattern, text, run), text, run)) {
      run.spend(template.length);
      result += text.slice(end, match.start()) + replace(template, match);
      checkTextLength(result.length);
      end = match.end();
    }
    return result + text.slice(end);
  });
  return derived(builtin, 1);
}

function findAll(pattern: string, text: string, limit: number, run: TemplateRun): GoValue {
  const found: string[] = [];
  for (const match of matches(mustCompile(pattern, text, run), text, run)) {
    if (found.length === limit) break;
    found.push(match.group() ?? "");
  }
  return found.length === 0 ? NIL_STRINGS : stringList(found);
}

function split(pattern: string, text: string, limit: number, run: TemplateRun): GoValue {
  const program = mustCompile(pattern, text, run);
  if (limit === 0) return NIL_STRINGS;
  if (pattern !== "" && text === "") return stringList([""]);
  const pieces: string[] = [];
  let start = 0;
  let end = 0;
  for (const match of matches(program, text, run)) {
    if (pieces.length === limit - 1) break;
    end = match.start();
    if (match.end() > 0) pieces.push(text.slice(start, end));
    start = match.end();
  }
  return stringList(end === text.length ? pieces : [...pieces, text.slice(start)]);
}

function find(pattern: string, text: string, run: TemplateRun): string {
  const matcher = mustCompile(pattern, text, run).matcher(text);
  return (matcher.find() && matcher.group()) || "";
}

export const regex: Builtins = {
  regexMatch: define(["string", "string"], (pattern, text, run) => test(pattern, text, run, compile)),
  mustRegexMatch: define(["string", "string"], (pattern, text, run) => test(pattern, text, run, mustCompile)),
  regexQuoteMeta: derived(define(["chars"], (text) => text.replace(/[\\.+*?()|[\]{}^$]/g, "\\$&"))),
  ...withMustVariants({
    regexFind: derived(define(["string", "string"], find)),
    regexFindAll: derived(define(["string", "string", "int"], findAll), 1, missing),
    regexReplaceAll: replacer(expand),
    regexReplaceAllLiteral: replacer((template) => template),
    regexSplit: derived(define(["string", "string", "int"], split), 1, missing),
  }),
};
