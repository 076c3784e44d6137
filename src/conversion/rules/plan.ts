// Checks one rule against the shape that the earlier ones leave, and says what it does in each direction.

import { formatPattern, isWildcard, isWithin, type PathPattern } from "../../values/path-pattern.js";
import type { Value } from "../../values/value.js";
import { isReservedKey } from "../fields.js";
import { isReadOnlyMetadata } from "../metadata.js";
import {
  ANY_FIELD,
  describeMissing,
  describeType,
  type Field,
  fieldOfType,
  fieldsAt,
  firstMissingStep,
  isContainer,
  isProperty,
  withoutField,
} from "./field.js";
import { codecsOf } from "./reshaping.js";
import type { Codec, Layout, Refuse, RuleAction } from "./rule.js";
import { joinText, splitText } from "./text-layout.js";
import type { Transfer } from "./transfer.js";

/** One direction of a rule, with whole paths. */
export interface Plan extends Pick<Transfer, "convert" | "followInside"> {
  sources: PathPattern[];
  targets: PathPattern[];
  /** The shape of each target, given that of the first source. */
  reshape: Codec["reshape"];
}

export interface RuleContext {
  /** What the earlier rules leave. */
  shape: Field;
  target: Field;
  /** Whether `metadata` is that of a Kubernetes object. */
  isObject: boolean;
  refuse: Refuse;
}

export function planRule(rule: RuleAction, context: RuleContext): [forward: Plan, back: Plan] {
  const plans = planDirections(rule, context);
  checkScope(plans[0], rule.kind, context.refuse);
  for (const target of plans[0].targets) checkTarget(target, plans[0].sources, rule.kind, context);
  return plans;
}

function planDirections(rule: RuleAction, context: RuleContext): [Plan, Plan] {
  switch (rule.kind) {
    case "move": {
      const { from, to } = rule;
      const [field = ANY_FIELD] = from.map((path) => sourceField(path, "move", context));
      checkAlternatives(from, context);
      const name = formatPattern(from[0] ?? []);
      const [forward, back] = codecsOf(rule.reshaping, { name, field }, context.refuse);
      return [moving(from, to, forward), moving(to, from, back)];
    }
    case "add":
      return [setting(rule.path, rule.value), removing(rule.path)];
    case "drop":
      sourceField(rule.path, "drop", context);
      return [removing(rule.path), setting(rule.path, rule.shown)];
    case "split": {
      const layout = resolveLayout(rule, context.target);
      scalarField(rule.whole, "split", context);
      return [planSplit(rule.whole, layout), skippingPartial(planJoin(layout, rule.whole))];
    }
    case "join": {
      const layout = resolveLayout(rule, context.shape);
      for (const path of layout.fields) scalarField(path, "join", context);
      return [planJoin(layout, rule.whole), planSplit(rule.whole, layout)];
    }
  }
}

/** In `move: [A, B]`, B must be able to stand in for A, and must get its turn. */
function checkAlternatives(paths: PathPattern[], context: RuleContext): void {
  for (const [index, path] of paths.entries()) {
    const next = paths[index + 1];
    if (next === undefined) return;
    const name = formatPattern(path);
    const nextName = formatPattern(next);
    const field = sourceField(path, "move", context);
    const nextField = sourceField(next, "move", context);
    const areTyped = field.type !== undefined && nextField.type !== undefined;
    if (areTyped && field.type !== nextField.type && (isContainer(field) || isContainer(nextField))) {
      const types = `${name} is ${describeType(field)} and ${nextName} is ${describeType(nextField)}`;
      context.refuse("move", `needs fields of one kind, but ${types}; convert one with an earlier rule`);
    }
    if (isAlwaysSetBeside(path, next, context.shape)) {
      const advice = `name ${name} last, or choose between them in a template`;
      context.refuse("move", `would never take ${nextName}, because ${name} has a default; ${advice}`);
    }
  }
}

/** Whether defaults fill in a field whenever another one is set. */
function isAlwaysSetBeside(path: PathPattern, other: PathPattern, shape: Field): boolean {
  const ownParts = path.map((_, index) => path.slice(0, index + 1)).filter((part) => !isWithin(other, part));
  const hasDefault = (part: PathPattern): boolean => (fieldsAt(shape, part)[0]?.source.default ?? null) !== null;
  return ownParts.length > 0 && ownParts.every(hasDefault);
}

function moving(sources: PathPattern[], targets: PathPattern[], { convert, ...codec }: Codec): Plan {
  const convertFirst = (values: (Value | undefined)[]): Value[] => {
    const value = values.find((each) => each !== undefined && each !== null) ?? null;
    const converted = value === null ? null : convert(value);
    return targets.map(() => converted);
  };
  return { ...codec, sources, targets, convert: convertFirst };
}

function setting(target: PathPattern, value: Value | undefined): Plan {
  return { sources: [], targets: [target], convert: () => [value], reshape: () => ANY_FIELD };
}

function removing(source: PathPattern): Plan {
  return { sources: [source], targets: [], convert: () => [], reshape: () => ANY_FIELD };
}

const asText = (): Field => fieldOfType("string");

function planSplit(whole: PathPattern, layout: Layout): Plan {
  return { sources: [whole], targets: layout.fields, convert: ([text]) => splitText(text, layout), reshape: asText };
}

function planJoin(layout: Layout, whole: PathPattern): Plan {
  return { sources: layout.fields, targets: [whole], convert: (parts) => [joinText(parts, layout)], reshape: asText };
}

/** A `host` without a `port` is something that only the new version can say. The old one shows no `endpoint` for it. */
function skippingPartial(plan: Plan): Plan {
  const isComplete = (parts: (Value | undefined)[]): boolean => parts.every((part) => (part ?? null) !== null);
  return { ...plan, convert: (parts) => (isComplete(parts) ? plan.convert(parts) : []) };
}

/** A name in braces is a path from the top. Where there is no such field, it names one beside the whole string. */
function resolveLayout({ whole, layout }: { whole: PathPattern; layout: Layout }, shape: Field): Layout {
  const resolve = (path: PathPattern): PathPattern => {
    const sibling = [...whole.slice(0, -1), ...path];
    const isFromTop = whole.some(isWildcard) ? path.some(isWildcard) : isProperty(shape, path.slice(0, 1));
    return isFromTop ? path : sibling;
  };
  return { ...layout, fields: layout.fields.map(resolve) };
}

function sourceField(path: PathPattern, key: string, { shape, refuse }: RuleContext): Field {
  const [field] = firstMissingStep(shape, path) === undefined ? fieldsAt(shape, path) : [];
  return field ?? refuse(key, `names ${formatPattern(path)}, but at this rule ${describeMissing(shape, path)}`);
}

function scalarField(path: PathPattern, key: string, context: RuleContext): void {
  const field = sourceField(path, key, context);
  if (isContainer(field)) context.refuse(key, `needs a scalar, but ${formatPattern(path)} is ${describeType(field)}`);
}

/** The part of a path up to its last wildcard. */
export function scopeOf(path: PathPattern): PathPattern {
  return path.slice(0, path.findLastIndex(isWildcard) + 1);
}

function checkScope({ sources, targets }: Plan, kind: RuleAction["kind"], refuse: Refuse): void {
  const [first = "", ...others] = [...sources, ...targets].map((path) => formatPattern(scopeOf(path)));
  const other = others.find((scope) => scope !== first);
  if (other === undefined) return;
  const places = `${first || "the top level"} to ${other || "the top level"}`;
  const advice = "move the whole list or map with one rule, and change its items with another";
  refuse(kind, `would take a value from ${places}, but a value stays in its item; ${advice}`);
}

function checkTarget(
  target: PathPattern,
  sources: PathPattern[],
  kind: RuleAction["kind"],
  context: RuleContext,
): void {
  const name = formatPattern(target);
  const refuse = (problem: string): never => context.refuse(kind === "add" ? "add" : "to", `names ${name}, ${problem}`);
  const [top] = target;
  if (typeof top === "string" && isReservedKey(top)) refuse('but top-level keys that start with "_" are reserved');
  // The value itself makes room, as when `service.type` becomes `service`, or `size` becomes `size.value`.
  if (sources.some((source) => isWithin(source, target))) return;
  if (context.isObject && isReadOnlyMetadata(target)) refuse("but a conversion can change only labels and annotations");

  const rest = sources.reduce(withoutField, context.shape);
  if (isProperty(rest, target)) {
    const merging = kind === "move" ? `, or take the first that is set with move: [${name}, ...]` : "";
    refuse(`whose value would be overwritten; move or drop that first${merging}`);
  }
  for (let length = 1; length < target.length; length++) {
    const parent = target.slice(0, length);
    const [field] = fieldsAt(rest, parent);
    if (field?.type === undefined || sources.some((source) => isWithin(parent, source))) continue;
    const step = target[length];
    const fits = isWildcard(step) || field.type === (typeof step === "string" ? "object" : "array");
    if (!fits) refuse(`but at this rule ${formatPattern(parent)} is ${describeType(field)}`);
  }
  if (fieldsAt(context.shape, scopeOf(target)).length === 0) refuse(`but ${describeMissing(context.shape, target)}`);
}
