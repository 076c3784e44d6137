import fc from "fast-check";
import { boolean, converterOf, integer, list, map, object, string } from "./build.js";

/** Texts that YAML would read as something else, or that a careless engine would trip over. */
const text = fc.constantFrom(
  "a",
  "b",
  "zed",
  "no",
  "007",
  "null",
  "a: b",
  "__proto__",
  "x\n- y",
  " pad ",
  "{{ . }}",
  "",
);
const number = fc.constantFrom(0, 1, -1, 1000000, 9007199254740993n);
const optional = <T>(fields: { [K in keyof T]: fc.Arbitrary<T[K]> }) =>
  fc.record(fields, { requiredKeys: [], noNullPrototype: true });
const few = { maxLength: 4 };
const named = (fields) => fc.uniqueArray(fc.tuple(text, optional(fields)), { ...few, selector: ([name]) => name });
const asMap = (fields) => named(fields).map((entries) => Object.fromEntries(entries));
const asList = (fields) => named(fields).map((entries) => entries.map(([name, item]) => ({ name, ...item })));

const mapToList = (from: string, to: string) =>
  `${to}:\n{{- range $name, $item := .${from} }}\n- name: {{ $name }}\n  size: {{ $item.size }}\n{{- end }}`;
const listToMap = (from: string, to: string) =>
  `${to}:\n{{- range .${from} }}\n  {{ .name }}:\n    size: {{ .size }}\n{{- end }}`;

/**
 * The ways in which one field can change between two versions: its schema and values on each side, and its part of each
 * template. A side that does not have the field has no schema.
 */
const changes = {
  same: () => ({ old: [list(string), fc.array(text, few)], now: [list(string), fc.array(text, few)] }),
  added: () => ({ now: [{ ...string, default: "d" }, text] }),
  dropped: () => ({ old: [object({ a: string, b: integer }), optional({ a: text, b: number })] }),
  nested: (key) => ({
    old: [{ ...integer, default: 2 }, number],
    now: [
      object({ count: { ...integer, default: 3 }, extra: string }, { default: {} }),
      optional({ count: number, extra: text }),
    ],
    to: `${key}:\n  count: {{ .${key} }}`,
    from: `${key}: {{ .${key}.count }}`,
  }),
  widened: (key) => ({
    old: [{ ...boolean, default: true }, fc.boolean()],
    now: [{ ...string, enum: ["On", "Off", "Auto"], default: "Auto" }, fc.constantFrom("On", "Off", "Auto")],
    to: `${key}: {{ ternary "On" "Off" .${key} }}`,
    from: `${key}: {{ ne .${key} "Off" }}`,
  }),
  split: (key) => ({
    old: [{ ...string, default: "" }, fc.array(fc.constantFrom("a", " b", "", "no"), few).map((parts) => parts.join())],
    now: [list(string, { default: [] }), fc.array(text, few)],
    to: `${key}:\n{{- range splitList "," .${key} | compact | uniq }}\n- {{ trim . }}\n{{- end }}`,
    from: `${key}: {{ join "," .${key} }}`,
  }),
  mapToList: (key) => ({
    old: [map(object({ size: integer, gone: string }), { default: {} }), asMap({ size: number, gone: text })],
    now: [
      list(object({ name: string, size: integer, extra: string }), { default: [] }),
      asList({ size: number, extra: text }),
    ],
    to: mapToList(key, key),
    from: listToMap(key, key),
  }),
  listToMap: (key) => ({
    old: [
      list(object({ name: string, size: integer, gone: string }), { default: [] }),
      asList({ size: number, gone: text }),
    ],
    now: [map(object({ size: integer, extra: string }), { default: {} }), asMap({ size: number, extra: text })],
    to: listToMap(key, key),
    from: mapToList(key, key),
  }),
  unnamedItems: () => ({
    old: [list(object({ host: string, gone: string })), fc.array(optional({ host: text, gone: text }), few)],
    now: [
      list(object({ host: string, extra: { ...string, default: "d" } })),
      fc.array(optional({ host: text, extra: text }), few),
    ],
  }),
  inherited: (key) => {
    const side = (zone) => [
      object(
        { size: { ...integer, default: 1 }, zones: map(object({ size: { ...integer, ...zone } }), { default: {} }) },
        { default: {} },
      ),
      optional({ size: number, zones: asMap({ size: number }) }),
    ];
    const zones = `{{- range $name, $zone := .${key}.zones }}\n    {{ $name }}:\n      size: {{ dig "size" $.${key}.size $zone }}\n{{- end }}`;
    return { old: side({ default: 1 }), now: side({}), from: `${key}:\n  zones:\n${zones}` };
  },
};

export const VERSIONS = ["v1alpha1", "v1beta1", "v1"];

/** Each field changes in one way, on the first step or on the second, or on the way to one sibling of storage. */
export const packagePlans = fc.record({
  isChain: fc.boolean(),
  fields: fc.array(fc.record({ change: fc.constantFrom(...Object.keys(changes)), isEarly: fc.boolean() }), {
    minLength: 1,
    maxLength: 4,
  }),
});

export function buildPackage({ isChain, fields: plans }) {
  const fields = plans.map(({ change, isEarly }, index) => {
    const key = `${change}${index}`;
    const field = changes[change](key);
    const hasOldShape = [isChain || isEarly, !isEarly, false];
    const converts = isChain ? [isEarly, !isEarly] : hasOldShape;
    return { key, ...field, converts, sides: hasOldShape.map((isOld) => (isOld ? field.old : field.now)) };
  });
  const specs = VERSIONS.map((version, i) => {
    const template = (direction) => fields.flatMap((field) => (field.converts[i] && field[direction]) || []).join("\n");
    const properties = Object.fromEntries(fields.flatMap(({ key, sides }) => (sides[i] ? [[key, sides[i][0]]] : [])));
    const conversion = { target: isChain ? VERSIONS[i + 1] : "v1", to: template("to"), from: template("from") };
    return { version, schema: object(properties), ...(version === "v1" ? { storage: true } : { conversion }) };
  });
  const valuesOf = (key: string, version: string) =>
    fields.find((field) => field.key === key).sides[VERSIONS.indexOf(version)]?.[1];
  return { converter: converterOf(specs), keys: fields.map(({ key }) => key), valuesOf };
}
