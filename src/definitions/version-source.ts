import type { Loss, VersionSource } from "../conversion/types.js";
import { isDns1035Label } from "../apimachinery/names.js";
import { parsePattern } from "../values/path-pattern.js";
import type { Values } from "../values/value.js";
import type { FieldReader } from "./field-reader.js";
import { readRule } from "./rule-source.js";

/** The fields that a version has both in an ApplicationSchema and in a definition. */
export const VERSION_FIELDS = [
  "served",
  "storage",
  "deprecated",
  "deprecationWarning",
  "schema",
  "chartDefaults",
  "conversion",
];
export const CONVERSION_FIELDS = ["target", "rules", "to", "from", "losses", "tightened"];

/** Reads a version whose name is in the field `nameKey`. */
export function readVersionSource(fields: FieldReader, nameKey: string, legacyDefault: boolean): VersionSource {
  const name = fields.requiredString(nameKey);
  if (!isDns1035Label(name)) fields.fail(nameKey, "must be a name such as v1 or v2beta1, in lower case");
  const schema = fields.map("schema") ?? fields.fail("schema", "is required");
  if ((schema.type ?? "object") !== "object")
    fields.child("schema").fail("type", "must be object, as values are a map");

  const conversion = fields.child("conversion").allowOnly(...CONVERSION_FIELDS);
  return {
    name,
    served: fields.boolean("served") ?? true,
    storage: fields.boolean("storage") ?? false,
    legacyDefault,
    deprecated: fields.boolean("deprecated") ?? false,
    deprecationWarning: fields.string("deprecationWarning"),
    schema,
    chartDefaults: fields.map("chartDefaults"),
    conversion: {
      target: conversion.string("target") || undefined,
      rules: conversion.children("rules").map(readRule),
      to: conversion.string("to") || undefined,
      from: conversion.string("from") || undefined,
      losses: readReasons(conversion, "losses"),
      tightened: readReasons(conversion, "tightened"),
    },
    locate: (path, within) => fields.locate(path[0] === "version" ? [nameKey] : path, within),
  };
}

function readReasons(conversion: FieldReader, key: "losses" | "tightened"): Loss[] {
  return conversion.children(key).map((fields, index) => {
    const path = fields.allowOnly("path", "reason").requiredString("path");
    // A path that names nothing harms no conversion, so it is for `check` to report, and no reason to stop serving.
    const pattern = parsePattern(path) ?? path.split(".");
    return { path, pattern, reason: fields.requiredString("reason"), place: ["conversion", key, index, "path"] };
  });
}

/** A version as an item of a definition's `versions`. */
export function versionFields(source: VersionSource): Values {
  const { name, served, storage, deprecated, deprecationWarning, schema, chartDefaults } = source;
  const { target, rules, to, from, losses, tightened } = source.conversion;
  const reasons = (list: Loss[]): Values[] => list.map(({ path, reason }) => ({ path, reason }));
  const conversion: Values = {
    ...(target !== undefined && { target }),
    ...(rules.length > 0 && { rules: rules.map(({ fields }) => fields) }),
    ...(to !== undefined && { to }),
    ...(from !== undefined && { from }),
    ...(losses.length > 0 && { losses: reasons(losses) }),
    ...(tightened.length > 0 && { tightened: reasons(tightened) }),
  };
  return {
    name,
    served,
    storage,
    ...(deprecated && { deprecated }),
    ...(deprecationWarning !== undefined && { deprecationWarning }),
    schema,
    ...(chartDefaults !== undefined && { chartDefaults }),
    ...(Object.keys(conversion).length > 0 && { conversion }),
  };
}
