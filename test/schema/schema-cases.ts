// Model-written cases. check.test.ts holds `checkSchema` to them, and cluster.test.ts a real kube-apiserver.
import { integer, keyed, list, map, mapList, object, open, resource, text, union } from "./cases.js";

const intOrString = { "x-kubernetes-int-or-string": true };
const types = [integer, text];
const set = (items) => list(items, { "x-kubernetes-list-type": "set" });
const withKey = (key) => mapList(object({ k: key }, { required: ["k"] }), "k");
const rule = (source) => ({ "x-kubernetes-validations": [{ rule: source }] });

/** Each row is a rule, a schema, and the keyword at fault if the schema is refused. */
export const schemaCases: [string, object, string?][] = [
  ["a field needs a type", object({ a: {} }), "properties.a.type"],
  ["an open field needs none", object({ a: open })],
  ["a type is one string", { type: ["string", "null"] }, "type"],
  ["null is no type", { type: "null" }, "type"],
  ["a list needs items", { type: "array" }, "items"],
  ["items are one schema", list([text]), "items"],
  ["a length is whole", { ...text, maxLength: 1.5 }, "maxLength"],
  ["unknown keywords are dropped", { ...text, const: "a", maxLenght: 1 }],
  ["$schema is refused", { ...text, $schema: "a" }, "$schema"],
  ["patternProperties is refused", { type: "object", patternProperties: { a: text } }, "patternProperties"],
  ["definitions is refused", { ...text, definitions: { a: text } }, "definitions"],
  ["properties may be open", object({ a: text }, { additionalProperties: true })],
  ["properties may not be closed", object({ a: text }, { additionalProperties: false }), "additionalProperties"],
  [
    "preserving is never false",
    { ...text, "x-kubernetes-preserve-unknown-fields": false },
    "x-kubernetes-preserve-unknown-fields",
  ],
  ["int-or-string is not open", { ...intOrString, ...open }, "x-kubernetes-preserve-unknown-fields"],
  ["int-or-string may name its types", { ...intOrString, allOf: [{ anyOf: types }, { minimum: 1 }] }],
  ["only anyOf may name them", { ...intOrString, oneOf: types }, "oneOf[0].type"],
  ["a branch has no description", { ...text, not: { description: "a" } }, "not.description"],
  ["a branch has no rules", { ...text, anyOf: [rule("true")] }, "anyOf[0].x-kubernetes-validations"],
  ["a branch names no metadata", object({}, { not: { properties: { metadata: {} } } }), "not.properties.metadata"],
  ["a branch below the root may name new fields", object({}, { not: { properties: { a: {} } } })],
  ["a resource is an object", { ...resource, ...text }, "type"],
  ["a resource has content", { type: "object", "x-kubernetes-embedded-resource": true }, "properties"],
  ["a kind is a string", { ...resource, properties: { kind: integer } }, "properties.kind.type"],
  ["a list type needs a list", { ...text, "x-kubernetes-list-type": "set" }, "type"],
  ["a map type is known", object({}, { "x-kubernetes-map-type": "loose" }), "x-kubernetes-map-type"],
  ["a set holds atomic objects", set(object({})), "items.x-kubernetes-map-type"],
  ["a set holds atomic lists", set(set(text)), "items.x-kubernetes-list-type"],
  ["a set holds no null", set({ ...text, nullable: true }), "items.nullable"],
  ["keys need a map list", list(text, { "x-kubernetes-list-map-keys": ["k"] }), "x-kubernetes-list-type"],
  ["a key exists", mapList(object({}), "k"), "x-kubernetes-list-map-keys[0]"],
  ["a key is a scalar", withKey(object({})), "items.properties.k.type"],
  ["a key is not null", withKey({ ...text, nullable: true }), "items.properties.k.nullable"],
  ["a default meets its bounds", { ...integer, minimum: 2, default: 1 }, "default"],
  ["a default meets its rules", { ...integer, ...rule("self > 1"), default: 1 }, "default"],
  [
    "a default meets the rules inside it",
    object({ a: { ...integer, ...rule("self > 1") } }, { default: { a: 1 } }),
    "default",
  ],
  ["a default is whole", object({ a: { ...text, default: "a" } }, { required: ["a"], default: {} }), "default"],
  ["a default may hold duplicates", { ...set(text), default: ["a", "a"] }],
  ["a default in a map is not looked at", map({ ...text, default: 1 })],
  [
    "a default in metadata is valid there",
    { ...resource, properties: { metadata: object({ name: { ...text, default: "a/b" } }) } },
    "properties.metadata.properties.name.default",
  ],
  ["a default is one member of a union", union({ a: text, b: text }, { default: {} }), "default"],
  ["unique members need no bound", list(union({ a: keyed("name"), b: keyed("id") }))],
  ["unique members fit in 200 items", list(union({ a: keyed("name"), b: keyed("id") }), { maxItems: 200 })],
  ["unique members may be too many for a rule", list(union({ a: keyed("name") }), { maxItems: 5000 })],
  ["unique members may be too often for a rule", list(list(union({ a: keyed("name") }), { maxItems: 100 }))],
];

/** As above, for the schema of a whole object. */
export const rootCases: [string, object, string?][] = [
  ["the root is an object", text, "type"],
  ["the root is no map", map(text), "additionalProperties"],
  ["the root is not null", object({}, { nullable: true }), "nullable"],
  ["a name may be constrained", object({ metadata: object({ name: { ...text, maxLength: 5 } }) })],
  ["labels may not", object({ metadata: object({ labels: map(text) }) }), "properties.metadata.properties"],
  ["a kind has no default", object({ kind: { ...text, default: "A" } }), "properties.kind.default"],
  ["a branch names known fields", object({}, { not: { properties: { a: {} } } }), "not.properties.a"],
];
