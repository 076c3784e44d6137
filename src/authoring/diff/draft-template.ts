import { isEqual } from "../../values/value.js";
import { writeYaml } from "../../values/yaml/index.js";
import type { SchemaField, FieldLink, ValueMapping } from "./mapping.js";

/** What the lines that are being written read from. */
interface DraftScope {
  /** A template variable, or "" for the root. */
  variable: string;
  /** How many `range`s enclose it. */
  depth: number;
}

/** The template that carries out some links. Outside lists and maps it leaves what stays to carry-over. */
export function draftTemplate(links: readonly FieldLink[]): string[] {
  return fieldLines(links.filter(changes), 0, { variable: "", depth: 0 });
}

function changes({ from, to, mapping }: FieldLink): boolean {
  return mapping !== undefined && (mapping.kind !== "same" || !isEqual(from.keys, to.keys));
}

/** The lines for the links' targets, from their keys at `level` on. */
function fieldLines(links: readonly FieldLink[], level: number, scope: DraftScope): string[] {
  const keys = new Set(links.flatMap(({ to }) => to.keys[level] ?? []));
  return [...keys].flatMap((key) => {
    const group = links.filter(({ to }) => to.keys[level] === key);
    const head = `${writeKey(key)}:`;
    const own = group.find(({ to }) => to.keys.length === level + 1);
    if (own?.mapping) {
      const lines = valueLines(head, own.mapping, {
        expression: read(own.from.keys, scope),
        scope,
        isScalar: isScalar(own.from),
      });
      return needsGuard(own) ? guard(anyIsSet([own], scope), lines) : lines;
    }
    const inner = group.filter((link) => link !== own);
    const lines = [
      head + (own ? emptyMapUnless(inner, level + 1, scope) : ""),
      ...indent(fieldLines(inner, level + 1, scope)),
    ];
    return guard(anyIsSet(group, scope), lines);
  });
}

/** A missing value leaves its field out, but for one that may be null, and one whose parts are written one by one. */
function needsGuard({ from, to, mapping }: FieldLink): boolean {
  return from.node.nullable || to.node.nullable || (mapping?.kind !== "same" && mapping?.kind !== "scalar");
}

/** A key with no lines under it would be null. The links' keys at `level` are the fields under it. */
function emptyMapUnless(links: readonly FieldLink[], level: number, scope: DraftScope): string {
  if (links.length === 0) return " {}";
  const isMentioned = links.some((link) => link.mapping && !needsGuard(link) && link.to.keys.length === level + 1);
  const condition = isMentioned ? undefined : anyIsSet(links, scope);
  return condition === undefined ? "" : `{{ if not (${condition}) }} {}{{ end }}`;
}

function valueLines(
  head: string,
  mapping: ValueMapping,
  source: { expression: string; scope: DraftScope; isScalar: boolean },
): string[] {
  const { expression, scope } = source;
  if (mapping.kind === "scalar" && mapping.units) {
    return [`${head} {{ convertUnit "${mapping.units[0]}" "${mapping.units[1]}" ${expression} }}`];
  }
  if (mapping.kind === "scalar" || (mapping.kind === "same" && source.isScalar)) return [`${head} {{ ${expression} }}`];
  if (mapping.kind === "same" || mapping.kind === "options") return [`${head} {{ toJson ${expression} }}`];
  if (mapping.kind === "object") {
    const inner = { ...scope, variable: expression };
    return [head + emptyMapUnless(mapping.links, 0, inner), ...indent(fieldLines(mapping.links, 0, inner))];
  }
  const depth = scope.depth + 1;
  const [key, item] = depth === 1 ? ["$key", "$item"] : [`$key${depth}`, `$item${depth}`];
  const isFromMap = mapping.kind === "map" || mapping.kind === "map-to-list";
  const isToMap = mapping.kind === "map" || mapping.kind === "list-to-map";
  return [
    `${head}{{ if not ${expression} }} ${isToMap ? "{}" : "[]"}{{ end }}`,
    `{{- range ${isFromMap ? `${key}, ` : ""}${item} := ${expression} }}`,
    ...indent(itemLines(mapping, key, { variable: item, depth })),
    "{{- end }}",
  ];
}

function itemLines(mapping: Extract<ValueMapping, { item: ValueMapping }>, key: string, scope: DraftScope): string[] {
  const lines = (head: string, expression: string): string[] =>
    valueLines(head, mapping.item, { expression, scope, isScalar: false });
  if (!("keyField" in mapping)) return lines(mapping.kind === "list" ? "-" : `{{ ${key} }}:`, scope.variable);

  const { keyField, valueField, item } = mapping;
  const keyName = JSON.stringify(keyField);
  if (mapping.kind === "list-to-map") {
    const head = `{{ ${read([keyField], scope)} }}:`;
    if (valueField !== undefined) return lines(head, read([valueField], scope));
    return lines(head, item.kind === "same" ? `(omit ${scope.variable} ${keyName})` : scope.variable);
  }
  const first = `- ${writeKey(keyField)}: {{ ${key} }}`;
  if (valueField !== undefined) return [first, ...indent(lines(`${writeKey(valueField)}:`, scope.variable))];
  if (item.kind === "object") return [first, ...indent(fieldLines(item.links, 0, scope))];
  return [`- {{ set (deepCopy ${scope.variable}) ${keyName} ${key} | toJson }}`];
}

/** The condition that one of the links has a value. There is none if that is always so. */
function anyIsSet(links: readonly FieldLink[], scope: DraftScope): string | undefined {
  if (links.some(({ from }) => from.isAlwaysSet)) return undefined;
  const tests = links.map(
    ({ from: { keys } }) => `hasKey ${read(keys.slice(0, -1), scope)} ${JSON.stringify(keys.at(-1))}`,
  );
  return tests.length === 1 ? tests[0] : `or ${tests.map((test) => `(${test})`).join(" ")}`;
}

function guard(condition: string | undefined, lines: string[]): string[] {
  return condition === undefined ? lines : [`{{- if ${condition} }}`, ...lines, "{{- end }}"];
}

function read(keys: readonly string[], { variable }: DraftScope): string {
  if (keys.every((key) => /^[A-Za-z_]\w*$/.test(key))) return variable + keys.map((key) => `.${key}`).join("") || ".";
  return `(index ${variable || "."} ${keys.map((key) => JSON.stringify(key)).join(" ")})`;
}

function writeKey(key: string): string {
  return /^[\w./-]{1,100}$/.test(key) ? writeYaml(key).trimEnd() : `{{ ${JSON.stringify(key)} }}`;
}

function isScalar({ node }: SchemaField): boolean {
  return node.type !== undefined && node.type !== "object" && node.type !== "array" && !node.nullable;
}

function indent(lines: string[]): string[] {
  return lines.map((line) => `  ${line}`);
}
