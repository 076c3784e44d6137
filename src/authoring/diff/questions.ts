import type { SchemaNode } from "../../schema/types.js";
import { listAt, stringAt } from "../../values/path.js";
import { isEqual, isMap, type Values } from "../../values/value.js";
import { show } from "../show.js";
import { typeInWords, isRequired, joinField } from "./compare-schemas.js";
import { type SchemaField, isInsideField, type FieldLink } from "./mapping.js";
import { type FieldPair, normalizeName } from "./pair-fields.js";
import { withDescendants } from "./schema-fields.js";

/** Something that the author has to decide. */
export interface Question {
  field: string;
  message: string;
  /** Whether a `drop` rule would settle it. */
  isLeftOver?: boolean;
}

/** Where two schemas are being compared, by the names that the field has in each. */
export interface MappingScope {
  from: string;
  to: string;
  questions: Question[];
  /** Rules are drafted for more kinds of change than templates are. */
  isForRules: boolean;
}

/** Asks about a pair that rests on little, or that has another likely reading. */
export function askAboutPair(
  pair: FieldPair,
  all: { pairs: readonly FieldPair[]; links: readonly FieldLink[] },
  scope: MappingScope,
): void {
  const { from, to, isGuess } = pair;
  const ask = (doubt: string): void => {
    const message = `is taken to be ${joinField(scope.to, ...to.keys)}${doubt}; check that`;
    scope.questions.push({ field: joinField(scope.from, ...from.keys), message });
  };
  if (isGuess) return ask(" only because of its type");
  // `next.ready` goes and `legacy.ready` comes. More likely than one move are two: to `ready`, and from there.
  const depth = from.keys.findIndex((key, index) => key !== to.keys[index]);
  const between = [...from.keys.slice(0, depth), from.keys.at(-1) ?? ""];
  const stays = all.links.some((link) => isEqual(link.from.keys, between) && isEqual(link.to.keys, between));
  if (stays) ask(`, but it may take the place of ${joinField(scope.from, ...between)}, which would then move there`);
  else if (crossesAlone(pair, all.pairs)) ask(", though no other field moves between those objects");
}

/**
 * Whether a field is alone in going from one object to an unrelated one. Many objects have a `namespace` or an `enabled`,
 * and a round trip cannot tell that the wrong two were paired.
 */
function crossesAlone(pair: FieldPair, pairs: readonly FieldPair[]): boolean {
  const depth = pair.from.keys.findIndex((key, index) => key !== pair.to.keys[index]);
  if (depth < 0 || [pair.from, pair.to].some(({ keys }) => keys.length <= depth + 1)) return false;
  const branchesOf = ({ from, to }: FieldPair): string[][] => [from, to].map(({ keys }) => keys.slice(0, depth + 1));
  return !pairs.some((other) => other !== pair && isEqual(branchesOf(other), branchesOf(pair)));
}

/** Asks about the members that only one enum has, but for those that a rule renames. */
export function askAboutEnums(
  from: SchemaNode,
  to: SchemaNode,
  { scope, renamed }: { scope: MappingScope; renamed: Values },
): void {
  const settled = [...Object.keys(renamed), ...Object.values(renamed)];
  for (const [field, own, other] of [
    [scope.from, from, to],
    [scope.to, to, from],
  ] as const) {
    const allowed = listAt(other.source, "enum");
    const unmatched = listAt(own.source, "enum").filter(
      (value) => ![...allowed, ...settled].some((member) => isEqual(member, value)),
    );
    if (allowed.length === 0 || unmatched.length === 0) continue;
    scope.questions.push({ field, message: `may be ${show(unmatched)} in one version only; map these values` });
  }
}

/** The outermost fields of which no part is linked. */
export function unlinked(fields: SchemaField[], linked: SchemaField[]): SchemaField[] {
  const free = fields.filter(
    (field) => !field.isEntry && !linked.some((other) => isInsideField(field, other) || isInsideField(other, field)),
  );
  return free.filter((field) => !free.some((outer) => outer !== field && isInsideField(field, outer)));
}

export function askAboutLeftovers(
  removed: SchemaField[],
  added: SchemaField[],
  roots: { from: SchemaNode; to: SchemaNode },
  scope: MappingScope,
): void {
  for (const field of removed) {
    const successor = added.find((other) => isEqual(other.keys, field.keys));
    const outcome = successor
      ? `changes from ${typeInWords(field.node)} to ${typeInWords(successor.node)}`
      : "has no counterpart";
    scope.questions.push({
      field: joinField(scope.from, ...field.keys),
      message: `${outcome}; map it or declare the loss`,
      isLeftOver: true,
    });
  }
  for (const field of added.filter((each) => !removed.some((other) => isEqual(other.keys, each.keys)))) {
    const message = doubtAbout(field, roots, scope);
    if (message !== undefined) scope.questions.push({ field: joinField(scope.to, ...field.keys), message });
  }
}

/** Why a new field may need a value from the template. */
function doubtAbout(
  { keys, node }: SchemaField,
  roots: { from: SchemaNode; to: SchemaNode },
  scope: MappingScope,
): string | undefined {
  const key = keys.at(-1) ?? "";
  for (const old of withDescendants({ keys: [], node: roots.from, isAlwaysSet: true })) {
    const entries = old.node.additional && isMap(old.node.default) ? Object.keys(old.node.default) : [];
    const entry = entries.find((name) => normalizeName(name) === normalizeName(key));
    if (entry !== undefined)
      return `is new, and may come from the entry ${entry} of ${joinField(scope.from, ...old.keys)}`;
  }
  const parent = keys.slice(0, -1).reduce((outer, step) => outer.properties.get(step) ?? outer, roots.to);
  if (node.default === undefined) return isRequired(parent, key) ? "is new and required; give it a value" : undefined;
  const isChoice = stringAt(node.source, "enum", 0) !== undefined;
  return isChoice
    ? `is new, so existing releases get ${show(node.default)}; set it if they run something else`
    : undefined;
}
