import type { SchemaNode } from "../../schema/types.js";
import { listAt, stringAt } from "../../values/path.js";
import { isEqual, isMap } from "../../values/value.js";
import { describeType, isRequired, joinField } from "./compare-schemas.js";
import { haveSameShape, isStructure, isWithin, nameOf, type Field, type Link, type Mapping } from "./mapping.js";
import { pairFields } from "./pair-fields.js";
import { show } from "../show.js";

/** Something that the author has to decide. */
export interface Question {
  field: string;
  message: string;
}

/** Where two schemas are being compared, by the names that the field has in each. */
interface Scope {
  from: string;
  to: string;
  questions: Question[];
}

const KEY_NAMES = ["name", "key", "id"];

/** Works out which field of one schema is which of another. */
export function planMapping(from: SchemaNode, to: SchemaNode): { mapping: Mapping; questions: Question[] } {
  const questions: Question[] = [];
  return { mapping: planObject(from, to, { from: "", to: "", questions }), questions };
}

function plan(from: SchemaNode, to: SchemaNode, scope: Scope): Mapping | undefined {
  const ask = (message: string): number => scope.questions.push({ field: scope.from, message });
  if (isStructure(from) && isStructure(to)) {
    const mapping = planObject(from, to, scope);
    return haveSameShape(from, to) ? { kind: "same" } : mapping;
  }
  const [fromItem, toItem] = [from.items ?? from.additional, to.items ?? to.additional];
  if (fromItem && toItem) {
    const inner = (name: string, { items }: SchemaNode): string => (items ? `${name}[]` : `${name}.*`);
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
    const item = plan(fromItem, toItem, itemScope);
    return item?.kind === "same" ? item : item && { kind: from.items ? "list" : "map", item };
  }
  if (from.type === to.type || from.type === undefined || to.type === undefined) {
    askAboutEnums(from, to, scope);
    return { kind: "same" };
  }
  const isNumberOrText = (node: SchemaNode): boolean => !["object", "array", "boolean"].includes(node.type ?? "");
  if (!isNumberOrText(from) || !isNumberOrText(to)) return undefined;
  ask(`changes from ${from.type} to ${to.type}; say what becomes of a value that does not convert exactly`);
  return { kind: "scalar" };
}

function askAboutEnums(from: SchemaNode, to: SchemaNode, scope: Scope): void {
  for (const [field, own, other] of [
    [scope.from, from, to],
    [scope.to, to, from],
  ] as const) {
    const allowed = listAt(other.source, "enum");
    const stranded = listAt(own.source, "enum").filter((value) => !allowed.some((member) => isEqual(member, value)));
    if (allowed.length === 0 || stranded.length === 0) continue;
    scope.questions.push({ field, message: `may be ${show(stranded)} in one version only; map these values` });
  }
}

/** Between a map and a list whose items hold the map's keys. */
function planReshape(
  nodes: Record<"from" | "to" | "fromItem" | "toItem", SchemaNode>,
  scope: Scope,
): Mapping | undefined {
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
  const item = from.items ? plan(value, mapValue, scope) : plan(mapValue, value, scope);
  return (
    item && {
      kind: from.items ? "list-to-map" : "map-to-list",
      keyField,
      valueField: isWrapped ? sole : undefined,
      item,
    }
  );
}

function planObject(from: SchemaNode, to: SchemaNode, scope: Scope): Mapping {
  const links: Link[] = [];
  const [gone, come]: [Field[], Field[]] = [[], []];
  const link = (left: Field, right: Field): boolean => {
    const names = { from: joinField(scope.from, nameOf(left)), to: joinField(scope.to, nameOf(right)) };
    const mapping = plan(left.node, right.node, { ...scope, ...names });
    return mapping !== undefined && links.push({ from: left, to: right, mapping }) > 0;
  };
  const visit = (left: Field, right: Field): void => {
    for (const key of new Set([...right.node.properties.keys(), ...left.node.properties.keys()])) {
      const [old, next] = [childOf(left, key), childOf(right, key)];
      if (old && next && isStructure(old.node) && isStructure(next.node) && !haveSameShape(old.node, next.node)) {
        links.push({ from: old, to: next, mapping: undefined });
        visit(old, next);
      } else if (!old || !next || !link(old, next)) {
        gone.push(...withDescendants(old));
        come.push(...withDescendants(next));
      }
    }
  };
  visit({ keys: [], node: from, isAlwaysSet: true }, { keys: [], node: to, isAlwaysSet: true });

  for (const pair of pairFields(gone, come)) {
    if (!link(pair.from, pair.to) || !pair.isGuess) continue;
    const message = `is taken to be ${joinField(scope.to, nameOf(pair.to))} only because of its type; check that`;
    scope.questions.push({ field: joinField(scope.from, nameOf(pair.from)), message });
  }
  const moved = links.filter(({ mapping }) => mapping);
  askAboutLeftovers(
    unlinked(
      gone,
      moved.map((each) => each.from),
    ),
    unlinked(
      come,
      moved.map((each) => each.to),
    ),
    { from, to },
    scope,
  );
  return { kind: "object", links };
}

function childOf(parent: Field, key: string): Field | undefined {
  const node = parent.node.properties.get(key);
  return node && { keys: [...parent.keys, key], node, isAlwaysSet: parent.isAlwaysSet && node.default !== undefined };
}

function withDescendants(field: Field | undefined): Field[] {
  return field
    ? [field, ...[...field.node.properties.keys()].flatMap((key) => withDescendants(childOf(field, key)))]
    : [];
}

/** The outermost fields of which no part is linked. */
function unlinked(fields: Field[], linked: Field[]): Field[] {
  const free = fields.filter((field) => !linked.some((other) => isWithin(field, other) || isWithin(other, field)));
  return free.filter((field) => !free.some((outer) => outer !== field && isWithin(field, outer)));
}

function askAboutLeftovers(
  gone: Field[],
  come: Field[],
  roots: { from: SchemaNode; to: SchemaNode },
  scope: Scope,
): void {
  for (const field of gone) {
    const heir = come.find((other) => nameOf(other) === nameOf(field));
    const fate = heir ? `changes from ${describeType(field.node)} to ${describeType(heir.node)}` : "has no counterpart";
    scope.questions.push({
      field: joinField(scope.from, nameOf(field)),
      message: `${fate}; map it or declare the loss`,
    });
  }
  for (const field of come.filter((each) => !gone.some((other) => nameOf(other) === nameOf(each)))) {
    const message = doubtAbout(field, roots, scope);
    if (message !== undefined) scope.questions.push({ field: joinField(scope.to, nameOf(field)), message });
  }
}

/** Why a new field may need a value from the template. */
function doubtAbout(
  { keys, node }: Field,
  roots: { from: SchemaNode; to: SchemaNode },
  scope: Scope,
): string | undefined {
  const key = keys.at(-1) ?? "";
  const spell = (name: string): string => name.toLowerCase().replace(/[_-]/g, "");
  for (const old of withDescendants({ keys: [], node: roots.from, isAlwaysSet: true })) {
    const entries = old.node.additional && isMap(old.node.default) ? Object.keys(old.node.default) : [];
    const entry = entries.find((name) => spell(name) === spell(key));
    if (entry !== undefined)
      return `is new, and may come from the entry ${entry} of ${joinField(scope.from, nameOf(old))}`;
  }
  const parent = keys.slice(0, -1).reduce((outer, step) => outer.properties.get(step) ?? outer, roots.to);
  if (node.default === undefined) return isRequired(parent, key) ? "is new and required; give it a value" : undefined;
  const isChoice = stringAt(node.source, "enum", 0) !== undefined;
  return isChoice
    ? `is new, so existing releases get ${show(node.default)}; set it if they run something else`
    : undefined;
}
