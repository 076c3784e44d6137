import type { SchemaNode } from "../schema/types.js";
import { valueAt } from "../values/path.js";
import {
  ANY_ITEM,
  ANY_KEY,
  expandPattern,
  formatPattern,
  nodeAtPattern,
  parsePattern,
  PATTERN_HELP,
  type PathPattern,
  type PatternStep,
} from "../values/path-pattern.js";
import { didYouMean } from "../errors/did-you-mean.js";
import type { Value } from "../values/value.js";
import type { ViewPlace, View } from "./types.js";

/** The place that a view's path names, or why it names none. */
export function findPlace(root: SchemaNode, path: string): ViewPlace | string {
  const pattern = parsePattern(path);
  if (pattern === undefined) return `${JSON.stringify(path)} is not a path; ${PATTERN_HELP}`;
  let parent = root;
  let node = root;
  for (const [index, step] of pattern.entries()) {
    const child = childOf(node, step);
    if (child === undefined)
      return `the schema has no field ${path}${hintForUnknownField(node, pattern.slice(0, index), step)}`;
    parent = node;
    node = child;
  }
  const last = pattern.at(-1);
  return { pattern, node, parent, key: typeof last === "string" ? last : undefined };
}

/** A view treats all the items of a list or a map alike, so it cannot name a single one. */
function childOf(node: SchemaNode, step: PatternStep): SchemaNode | undefined {
  if (typeof step === "number") return undefined;
  return typeof step === "string" ? node.properties.get(step) : nodeAtPattern(node, [step]);
}

function hintForUnknownField(node: SchemaNode, pattern: PathPattern, step: PatternStep): string {
  if (node.items) return `; its items are ${formatPattern([...pattern, ANY_ITEM])}`;
  const guess = typeof step === "string" ? didYouMean(step, node.properties.keys()) : "";
  return guess === "" && node.additional ? `; its entries are ${formatPattern([...pattern, ANY_KEY])}` : guess;
}

/** Every place below a node, parents first. */
export function* placesIn(parent: SchemaNode, above: PathPattern = []): Generator<ViewPlace> {
  const steps: PatternStep[] = [...parent.properties.keys(), ANY_KEY, ANY_ITEM];
  for (const step of steps) {
    const node = childOf(parent, step);
    if (node === undefined) continue;
    const pattern: PathPattern = [...above, step];
    yield { pattern, node, parent, key: typeof step === "string" ? step : undefined };
    yield* placesIn(node, pattern);
  }
}

/** What `options.from` suggests: the scalars at a place, or the keys of a map whose entries are not scalars. */
export function suggestionsFrom({ pattern, node }: ViewPlace, spec: Value): Value[] {
  const wantsKeys = node.type === "object" || node.type === "array";
  const paths = expandPattern(pattern, spec);
  const found = paths.map((path) => (wantsKeys ? path.at(-1) : valueAt(spec, ...path)) ?? "");
  return [...new Set(found)].filter((value) => value !== "");
}

/** The keys of an object in the order that a form shows them. At the root that is group by group. */
export function keysInOrder(view: View, node: SchemaNode, { isRoot }: { isRoot: boolean }): string[] {
  const first = isRoot ? view.groups.flatMap(({ fields }) => fields) : (view.fields.get(node)?.order ?? []);
  return [...new Set([...first, ...node.properties.keys()])];
}
