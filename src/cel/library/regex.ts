// `matches` is CEL's own. The rest is https://github.com/kubernetes/apiserver/blob/v0.34.0/pkg/cel/library/regex.go.

import type { RE2JS } from "re2js";
import { compileRegexp } from "../../go/regexp.js";
import { messageOf } from "../../errors/errors.js";
import { searchCost } from "../cost/model.js";
import { fail } from "../errors.js";
import { List } from "../runtime/collections.js";
import type { Expression } from "../syntax/ast.js";
import { BOOL, INT, listOf, STRING } from "../types.js";
import { func, method, type Overload } from "./overload.js";

function compile(source: string): RE2JS {
  try {
    return compileRegexp(source);
  } catch (error) {
    return fail(messageOf(error));
  }
}

function findAll(text: string, source: string, limit = -1n): string[] {
  const matcher = compile(source).matcher(text);
  const found: string[] = [];
  let previousEnd = -1;
  while ((limit < 0n || found.length < limit) && matcher.find()) {
    // Go passes over an empty match that touches the match before it.
    if (matcher.end() !== previousEnd) found.push(text.slice(matcher.start(), matcher.end()));
    previousEnd = matcher.end();
  }
  return found;
}

function assertPattern(pattern: Expression | undefined): void {
  if (pattern?.kind === "literal" && typeof pattern.value === "string") compile(pattern.value);
}

export function patterns(): Overload[] {
  const matches = (text: string, source: string): boolean => compile(source).test(text);
  const inspect = (args: readonly Expression[]): void => assertPattern(args[1]);
  const finding = { cost: searchCost, size: (size: number) => size, inspect };
  return [
    method("matches", [[STRING, STRING], BOOL], matches, { cost: searchCost, inspect }),
    // Written as a function, it has its text checked as a pattern too, and a flat price.
    func("matches", [[STRING, STRING], BOOL], matches, { inspect: (args) => args.forEach(assertPattern) }),
    method("find", [[STRING, STRING], STRING], (text, source) => findAll(text, source, 1n)[0] ?? "", finding),
    method("findAll", [[STRING, STRING], listOf(STRING)], (...args) => List.of(findAll(...args)), finding),
    method("findAll", [[STRING, STRING, INT], listOf(STRING)], (...args) => List.of(findAll(...args)), finding),
  ];
}
