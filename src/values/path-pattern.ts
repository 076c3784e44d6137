// The one way in which authors name fields, in rules, losses, views and findings:
//
//   backup.schedule                   a key inside a key
//   users[].password                  any item of a list
//   users.*.password                  any key of a map
//   disks[0]                          one item
//   config["log.retention.hours"]     a key that has a dot, a bracket or a quote, is empty, or is "*"

import type { Path } from "./path.js";
import { type Shape, shapeOfKey } from "./shape.js";
import { getOwn, isMap, type Value } from "./value.js";

export const ANY_KEY = Symbol("any key");
export const ANY_ITEM = Symbol("any item");

export type PatternStep = string | number | typeof ANY_KEY | typeof ANY_ITEM;

/** A path that may have wildcards. Every `Path` is one. */
export type PathPattern = readonly PatternStep[];

export const PATTERN_HELP = 'write it as a.b, a[] for any item, a.* for any key, a[0], or a["key.with.dots"]';

const STEP = /(?:^|(?<=.)\.)(?<key>[^.[\]]+)|\[(?<inside>\*?|\d{1,9}|"(?:[^"\\]|\\.)*")\]/sy;
const PLAIN_KEY = /^[^.[\]"\s\p{C}]+$/u;

export function isWildcard(step: PatternStep | undefined): step is typeof ANY_KEY | typeof ANY_ITEM {
  return typeof step === "symbol";
}

/** Gives nothing for a text that is not a path. */
export function parsePattern(text: string): PathPattern | undefined {
  const pattern: PatternStep[] = [];
  for (STEP.lastIndex = 0; STEP.lastIndex < text.length;) {
    const { key, inside } = STEP.exec(text)?.groups ?? {};
    const step = key === "*" ? ANY_KEY : (key ?? stepInBrackets(inside));
    if (step === undefined) return undefined;
    pattern.push(step);
  }
  return pattern.length === 0 ? undefined : pattern;
}

function stepInBrackets(inside: string | undefined): PatternStep | undefined {
  if (inside === undefined) return undefined;
  if (inside === "" || inside === "*") return ANY_ITEM;
  if (!inside.startsWith('"')) return Number(inside);
  try {
    return String(JSON.parse(inside));
  } catch {
    return undefined;
  }
}

/** The text that `parsePattern` reads as this pattern. */
export function formatPattern(pattern: PathPattern): string {
  return pattern.map(formatStep).join("").replace(/^\./, "");
}

function formatStep(step: PatternStep): string {
  if (isWildcard(step)) return step === ANY_KEY ? ".*" : "[]";
  if (typeof step === "number") return `[${step}]`;
  return step !== "*" && PLAIN_KEY.test(step) ? `.${step}` : `[${JSON.stringify(step)}]`;
}

/** Whether a path is one that the pattern names, or lies inside one. Either wildcard stands for any step. */
export function isWithin(path: PathPattern, pattern: PathPattern): boolean {
  return pattern.length <= path.length && pattern.every((step, i) => isWildcard(step) || step === path[i]);
}

/** Whether the field that a pattern names lies inside the value at a path. */
export function holds(path: PathPattern, pattern: PathPattern): boolean {
  return pattern.length > path.length && isWithin(path, pattern.slice(0, path.length));
}

export function matchesPattern(path: PathPattern, pattern: PathPattern): boolean {
  return pattern.length === path.length && isWithin(path, pattern);
}

/** The paths of all that a value holds at the places which a pattern names. */
export function expandPattern(pattern: PathPattern, root: Value | undefined): Path[] {
  let found: { path: Path; value: Value }[] = root === undefined ? [] : [{ path: [], value: root }];
  for (const step of pattern) {
    found = found.flatMap(({ path, value }) =>
      childrenAt(value, step).map(([key, child]) => ({ path: [...path, key], value: child })),
    );
  }
  return found.map(({ path }) => path);
}

function childrenAt(value: Value, step: PatternStep): [string | number, Value][] {
  if (isWildcard(step)) return Array.isArray(value) ? [...value.entries()] : isMap(value) ? Object.entries(value) : [];
  const item = typeof step === "number" && Array.isArray(value) ? value[step] : undefined;
  const child = typeof step === "string" && isMap(value) ? getOwn(value, step) : item;
  return child === undefined ? [] : [[step, child]];
}

/** A schema node whose children are of its own type. */
type RecursiveShape<Node> = Shape & {
  readonly properties: ReadonlyMap<string, Node>;
  readonly additional: Node | undefined;
  readonly items: Node | undefined;
};

/** The part of a schema that describes a place. There is none inside free-form values. */
export function nodeAtPattern<Node extends RecursiveShape<Node>>(
  root: Node | undefined,
  pattern: PathPattern,
): Node | undefined {
  let node = root;
  for (const step of pattern) {
    if (typeof step === "string") node = shapeOfKey<Node>(node, step);
    else node = step === ANY_KEY ? node?.additional : node?.items;
  }
  return node;
}

/** The field of a schema that a path is an instance of: `users.amy.roles[2]` gives `users.*.roles[]`. */
export function patternOf<Node extends RecursiveShape<Node>>(root: Node | undefined, path: PathPattern): PathPattern {
  let node = root;
  return path.map((step) => {
    const isEntry = typeof step === "string" && node?.additional !== undefined && !node.properties.has(step);
    node = nodeAtPattern(node, [step]);
    return typeof step === "number" ? ANY_ITEM : isEntry ? ANY_KEY : step;
  });
}

/** Wraps a value as a path implies: `users[0].name` with "amy" gives `{users: [{name: amy}]}`. */
export function nestedAt(path: PathPattern, value: Value): Value {
  return path.reduceRight<Value>((inner, step) => (typeof step === "string" ? { [step]: inner } : [inner]), value);
}
