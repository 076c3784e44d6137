import { LIST_TYPE, MAP_TYPE, VALIDATIONS } from "../../schema/keywords.js";
import type { SchemaNode } from "../../schema/types.js";
import { listAt, stringAt } from "../../values/path.js";
import { isEqual, isMap, type Value } from "../../values/value.js";
import { pascalCase, literal } from "./text.js";

const VALIDATION = "+kubebuilder:validation:";
/** The keywords whose marker has the keyword's name and its value. */
const PLAIN_KEYWORDS = `format minimum maximum exclusiveMinimum exclusiveMaximum multipleOf minLength maxLength pattern
  minItems maxItems minProperties maxProperties`.split(/\s+/);
const RULE_FIELDS = ["rule", "message", "messageExpression", "reason", "fieldPath", "optionalOldSelf"];

/** A field's schema as the markers of https://book.kubebuilder.io/reference/markers/crd-validation. */
export function fieldMarkers(node: SchemaNode, isRequired: boolean): string[] {
  const { source, items } = node;
  const hasScalarItems = items?.type !== undefined && items.type !== "object" && items.type !== "array";
  return [
    isRequired ? "+required" : "+optional",
    ...(source.nullable === true ? ["+nullable"] : []),
    ...(node.default === undefined ? [] : [defaultMarker(node.default)]),
    ...(source[LIST_TYPE] === undefined ? [] : [`+listType=${node.listType}`]),
    ...node.listMapKeys.map((key) => `+listMapKey=${/^\w+$/.test(key) ? key : literal(key)}`),
    ...(source[MAP_TYPE] === undefined ? [] : [`+mapType=${node.mapType}`]),
    ...(node.keepsUnknown && node.type !== "array" ? ["+kubebuilder:pruning:PreserveUnknownFields"] : []),
    ...(node.type === undefined ? [`${VALIDATION}Schemaless`] : []),
    ...(node.isEmbeddedResource ? [`${VALIDATION}EmbeddedResource`] : []),
    // The rules of a struct stand on its type, where they also reach the items of a list.
    ...(node.properties.size > 0 ? [] : validationMarkers(node)),
    ...(hasScalarItems ? validationMarkers(items, "items:") : []),
  ];
}

export function validationMarkers({ source, type }: SchemaNode, prefix = ""): string[] {
  const members = listAt(source, "enum").filter((member) => typeof member !== "object");
  // controller-gen refuses a pattern on a quantity, whose type brings its own.
  const keywords = PLAIN_KEYWORDS.filter((keyword) => keyword !== "pattern" || type === "string");
  const markers = [
    ...keywords.flatMap((keyword) => {
      const value = source[keyword];
      return value === undefined ? [] : [`${pascalCase(keyword)}=${literal(value)}`];
    }),
    ...(members.length === 0 ? [] : [`Enum=${members.map(literal).join(";")}`]),
    ...listAt(source, VALIDATIONS).flatMap((rule) => {
      if (!isMap(rule) || !stringAt(rule, "rule")) return [];
      const given = RULE_FIELDS.filter((field) => rule[field] !== undefined);
      return [`XValidation:${given.map((field) => `${field}=${literal(rule[field] ?? null)}`).join(",")}`];
    }),
  ];
  return markers.map((marker) => VALIDATION + prefix + marker);
}

/** Only Kubernetes's own marker takes JSON. */
function defaultMarker(value: Value): string {
  const isSimple = typeof value !== "object" || isEqual(value, {});
  return `${isSimple ? "+kubebuilder:default:=" : "+default="}${literal(value)}`;
}
