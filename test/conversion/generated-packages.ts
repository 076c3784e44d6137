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
const asList = (fields, id = "name") =>
  named(fields).map((entries) => entries.map(([name, item]) => ({ [id]: name, ...item })));

const mapToList = (key: string, id: string) =>
  `${key}:\n{{- range $name, $item := .${key} }}\n- ${id}: {{ $name }}\n  size: {{ $item.size }}\n{{- end }}`;
const listToMap = (key: string, id: string) =>
  `${key}:\n{{- range .${key} }}\n  {{ .${id} }}:\n    size: {{ .size }}\n{{- end }}`;

/** Items that share a `size`. Only the old version has `gone`, and only the new one `extra`. */
const mapSide = (hidden: string) => [
  map(object({ size: integer, [hidden]: string }), { default: {} }),
  asMap({ size: number, [hidden]: text }),
];
const listSide = (hidden: string, id: string, more = {}) => [
  list(object({ [id]: string, size: integer, [hidden]: string }, { required: [id] }), { default: [], ...more }),
  asList({ size: number, [hidden]: text }, id),
];
const fromMap = (id: string) => (key) => ({
  id,
  old: mapSide("gone"),
  now: listSide("extra", id),
  to: mapToList(key, id),
  from: listToMap(key, id),
});
const toMap = (id: string) => (key) => ({
  id,
  old: listSide("gone", id),
  now: mapSide("extra"),
  to: listToMap(key, id),
  from: mapToList(key, id),
});
const keyedById = { "x-kubernetes-list-type": "map", "x-kubernetes-list-map-keys": ["id"] };

/**
 * The ways in which one field can change between two versions: its schema and values on each side, and its part of each
 * template. A side that does not have the field has no schema. `id` is the field that tells items apart, and `isLossy`
 * says that an edit may rightly cost the other side something that undoing it does not bring back.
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
    isLossy: true,
    old: [{ ...boolean, default: true }, fc.boolean()],
    now: [{ ...string, enum: ["On", "Off", "Auto"], default: "Auto" }, fc.constantFrom("On", "Off", "Auto")],
    to: `${key}: {{ ternary "On" "Off" .${key} }}`,
    from: `${key}: {{ ne .${key} "Off" }}`,
  }),
  split: (key) => ({
    isLossy: true,
    old: [{ ...string, default: "" }, fc.array(fc.constantFrom("a", " b", "", "no"), few).map((parts) => parts.join())],
    now: [list(string, { default: [] }), fc.array(text, few)],
    to: `${key}:\n{{- range splitList "," .${key} | compact | uniq }}\n- {{ trim . }}\n{{- end }}`,
    from: `${key}: {{ join "," .${key} }}`,
  }),
  mapToList: fromMap("name"),
  mapToListById: fromMap("id"),
  listToMap: toMap("name"),
  listByIdToMap: toMap("id"),
  keyedItems: () => ({ id: "id", old: listSide("gone", "id", keyedById), now: listSide("extra", "id", keyedById) }),
  mapOfLists: () => {
    const side = (hidden: string) => [
      map(listSide(hidden, "name")[0]),
      fc.dictionary(fc.constantFrom("a", "no"), listSide(hidden, "name")[1], { noNullPrototype: true }),
    ];
    return { old: side("gone"), now: side("extra") };
  },
  nullable: (key) => ({
    old: [{ ...string, nullable: true }, fc.option(text)],
    now: [object({ value: { ...string, nullable: true } }, { default: {} }), optional({ value: fc.option(text) })],
    to: `${key}: {{ dict "value" .${key} | toJson }}`,
    from: `${key}: {{ .${key}.value }}`,
  }),
  freeForm: (key) => {
    const values = optional({ a: fc.option(text), b: fc.array(optional({ c: number, d: text }), few) });
    const template = `${key}: {{ toYaml .${key} | nindent 2 }}`;
    return { old: [{ type: "object" }, values], now: [{ type: "object" }, values], to: template };
  },
  units: (key) => ({
    isLossy: true,
    old: [
      object({ size: { ...integer, default: 0 }, isDoubled: { ...boolean, default: false } }, { default: {} }),
      optional({ size: fc.nat(4), isDoubled: fc.boolean() }),
    ],
    now: [{ ...integer, default: 0 }, fc.nat(8)],
    to: `${key}: {{ mul .${key}.size (ternary 2 1 .${key}.isDoubled) }}`,
    from: `${key}: {size: {{ .${key} }} }`,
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
    return { isLossy: true, old: side({ default: 1 }), now: side({}), from: `${key}:\n  zones:\n${zones}` };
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
  return { converter: converterOf(specs), fields, valuesOf };
}
