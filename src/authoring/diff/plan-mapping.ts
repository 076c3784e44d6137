import type { SchemaNode } from "../../schema/types.js";
import { ANY_ITEM, ANY_KEY } from "../../values/path-pattern.js";
import { stringsAt } from "../../values/path.js";
import type { Values } from "../../values/value.js";
import { typeInWords, isRequired, joinField } from "./compare-schemas.js";
import { haveSameShape, isStructure, type SchemaField, type FieldLink, type ValueMapping } from "./mapping.js";
import { unitChange } from "./name-units.js";
import { pairFields, normalizeName } from "./pair-fields.js";
import {
  askAboutEnums,
  askAboutLeftovers,
  askAboutPair,
  type Question,
  type MappingScope,
  unlinked,
} from "./questions.js";
import { childOf, entriesOnlyIn, hasOtherEntries, holdsAnyKey, withDescendants } from "./schema-fields.js";

const KEY_NAMES = ["name", "key", "id"];

/** Works out which field of one schema is which of another. */
export function planMapping(
  from: SchemaNode,
  to: SchemaNode,
  { isForRules }: { isForRules: boolean },
): { links: FieldLink[]; questions: Question[] } {
  const questions: Question[] = [];
  return { links: planLinks(from, to, { from: "", to: "", questions, isForRules }), questions };
}

function planValue(from: SchemaNode, to: SchemaNode, scope: MappingScope): ValueMapping | undefined {
  const ask = (message: string): number => scope.questions.push({ field: scope.from, message });
  if (isStructure(from) && isStructure(to)) {
    const links = planLinks(from, to, scope);
    const isSame = haveSameShape(from, to) && links.every(({ mapping }) => mapping?.kind === "same");
    return isSame ? { kind: "same" } : { kind: "object", links };
  }
  const fromItem = from.items ?? from.additional;
  const toItem = to.items ?? to.additional;
  if (fromItem && toItem) {
    const inner = (name: string, { items }: SchemaNode): string => joinField(name, items ? ANY_ITEM : ANY_KEY);
    const itemScope = { ...scope, from: inner(scope.from, from), to: inner(scope.to, to) };
    if (from.type !== to.type) {
      const mapping = planReshape({ from, to, fromItem, toItem }, itemScope);
      if (mapping && from.items) ask("becomes a map, which keeps neither order nor repeated keys; declare the loss");
      if (mapping?.kind === "map-to-list" && to.listType !== "map") {
        const keywords = `x-kubernetes-list-type: map and x-kubernetes-list-map-keys: [${mapping.keyField}]`;
        ask(`becomes a list that may repeat a ${mapping.keyField}, which a map cannot; give the list ${keywords}`);
      }
      return mapping;
    }
    const item = planValue(fromItem, toItem, itemScope);
    return item?.kind === "same" ? item : item && { kind: from.items ? "list" : "map", item };
  }
  if (from.type === to.type || from.type === undefined || to.type === undefined) {
    const values = scope.isForRules ? respelledMembers(from, to) : undefined;
    askAboutEnums(from, to, { scope, renamed: values ?? {} });
    return values ? { kind: "options", options: { values } } : { kind: "same" };
  }
  const isTextAndTexts = (text: SchemaNode, list: SchemaNode): boolean =>
    text.type === "string" && list.items?.type === "string";
  if (scope.isForRules && (isTextAndTexts(from, to) || isTextAndTexts(to, from))) {
    ask(`changes from ${typeInWords(from)} to ${typeInWords(to)}; check that commas separate the items in the string`);
    return { kind: "options", options: { separator: "," } };
  }
  const isNumberOrText = (node: SchemaNode): boolean => !["object", "array", "boolean"].includes(node.type ?? "");
  if (!isNumberOrText(from) || !isNumberOrText(to)) return undefined;
  ask(`changes from ${from.type} to ${to.type}; say what becomes of a value that does not convert exactly`);
  return { kind: "scalar" };
}

/** The new name of each member that an enum has lost, if all have one: `if-not-present` for `IfNotPresent`. */
function respelledMembers(from: SchemaNode, to: SchemaNode): Values | undefined {
  const before = stringsAt(from.source, "enum");
  const after = stringsAt(to.source, "enum");
  const lost = before.filter((member) => !after.includes(member));
  const gained = after.filter((member) => !before.includes(member));
  const newNames = lost.map((member) => gained.find((other) => normalizeName(other) === normalizeName(member)));
  const isOneToOne = !newNames.includes(undefined) && new Set(newNames).size === lost.length;
  if (lost.length === 0 || !isOneToOne) return undefined;
  return Object.fromEntries(lost.map((member, index) => [member, newNames[index] ?? null]));
}

/** Between a map and a list whose items hold the map's keys. */
function planReshape(
  nodes: Record<"from" | "to" | "fromItem" | "toItem", SchemaNode>,
  scope: MappingScope,
): ValueMapping | undefined {
  const { from, to, fromItem, toItem } = nodes;
  const [list, listItem, mapValue] = from.items ? [from, fromItem, toItem] : [to, toItem, fromItem];
  const spare = [...listItem.properties]
    .filter(([key, { type }]) => type === "string" && !mapValue.properties.has(key))
    .map(([key]) => key);
  const required = spare.filter((key) => isRequired(listItem, key));
  const only = (keys: readonly string[]): string | undefined => (keys.length === 1 ? keys[0] : undefined);
  const keyField =
    only(list.listMapKeys) ?? KEY_NAMES.find((key) => spare.includes(key)) ?? only(required) ?? only(spare);
  if (keyField === undefined) return undefined;

  const others = new Map([...listItem.properties].filter(([key]) => key !== keyField));
  const sole = only([...others.keys()]);
  const wrapped = sole === undefined ? undefined : others.get(sole);
  const isWrapped = wrapped !== undefined && (!isStructure(mapValue) || haveSameShape(wrapped, mapValue));
  if (!isWrapped && mapValue.type !== "object") return undefined;
  const value = isWrapped ? wrapped : { ...listItem, properties: others };
  const item = from.items ? planValue(value, mapValue, scope) : planValue(mapValue, value, scope);
  return (
    item && {
      kind: from.items ? "list-to-map" : "map-to-list",
      keyField,
      valueField: isWrapped ? sole : undefined,
      item,
    }
  );
}

function planLinks(from: SchemaNode, to: SchemaNode, scope: MappingScope): FieldLink[] {
  const links: FieldLink[] = [];
  const removed: SchemaField[] = [];
  const added: SchemaField[] = [];
  const link = (left: SchemaField, right: SchemaField): boolean => {
    const names = { from: joinField(scope.from, ...left.keys), to: joinField(scope.to, ...right.keys) };
    const mapping = planField(left, right, { ...scope, ...names });
    if (mapping !== undefined) links.push({ from: left, to: right, mapping });
    return mapping !== undefined;
  };
  const visit = (left: SchemaField, right: SchemaField): void => {
    for (const key of new Set([...right.node.properties.keys(), ...left.node.properties.keys()])) {
      const old = childOf(left, key);
      const next = childOf(right, key);
      // A free-form object takes a field as it comes.
      if ((!old || !next) && holdsAnyKey((old ? right : left).node)) {
        if (old) removed.push({ ...old, isEntry: true });
        if (next) added.push(...withDescendants(next).map((field) => ({ ...field, isEntry: true })));
        continue;
      }
      if (old && next && isReshapedObject(old.node, next.node, scope)) {
        links.push({ from: old, to: next, mapping: undefined });
        visit(old, next);
      } else if (!old || !next || !link(old, next)) {
        removed.push(...withDescendants(old));
        added.push(...withDescendants(next));
      }
    }
    if (!scope.isForRules) return;
    removed.push(...entriesOnlyIn(left, right));
    added.push(...entriesOnlyIn(right, left));
  };
  visit({ keys: [], node: from, isAlwaysSet: true }, { keys: [], node: to, isAlwaysSet: true });

  const pairs = pairFields(removed, added);
  for (const pair of pairs) {
    if (link(pair.from, pair.to)) askAboutPair(pair, { pairs, links }, scope);
  }
  const moved = links.filter(({ mapping }) => mapping);
  const sources = moved.map((each) => each.from);
  const targets = moved.map((each) => each.to);
  askAboutLeftovers(unlinked(removed, sources), unlinked(added, targets), { from, to }, scope);
  return links;
}

/** As `plan`, but it never lets a number pass in silence between two names that differ in a unit. */
function planField(from: SchemaField, to: SchemaField, scope: MappingScope): ValueMapping | undefined {
  const change = unitChange(from, to);
  if (change === undefined) return planValue(from.node, to.node, scope);
  const advice = {
    convertible: "check the two that were assumed",
    unknown: "the value moves as it is, so check that it means the same",
    inconvertible: "no rule converts between them, so write a template",
  };
  scope.questions.push({ field: scope.from, message: `and ${scope.to} differ in a unit; ${advice[change.kind]}` });
  if (change.kind === "convertible") return { kind: "scalar", units: change.units };
  return change.kind === "unknown" ? planValue(from.node, to.node, scope) : undefined;
}

/** Whether an object stays where it is, while its fields are to be paired one by one. */
function isReshapedObject(from: SchemaNode, to: SchemaNode, { isForRules }: MappingScope): boolean {
  if (isStructure(from) && isStructure(to))
    return !haveSameShape(from, to) || (isForRules && hasOtherEntries(from, to));
  if (!isForRules || from.type !== "object" || to.type !== "object") return false;
  if (isStructure(from) || isStructure(to)) return holdsAnyKey(from) || holdsAnyKey(to);
  return haveSameShape(from, to) && hasOtherEntries(from, to);
}
