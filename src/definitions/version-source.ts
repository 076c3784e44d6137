import type { VersionSource } from "../conversion/types.js";
import { isDns1035Label } from "../values/names.js";
import type { Values } from "../values/value.js";
import type { FieldReader } from "./field-reader.js";

/** The fields that a version has both in an ApplicationSchema and in a definition. */
export const VERSION_FIELDS = ["served", "storage", "deprecated", "deprecationWarning", "schema", "conversion"];

/** Reads a version whose name is in the field `nameKey`. */
export function readVersionSource(fields: FieldReader, nameKey: string, legacyDefault: boolean): VersionSource {
  const name = fields.requiredString(nameKey);
  if (!isDns1035Label(name)) fields.fail(nameKey, "must be a name such as v1 or v2beta1, in lower case");
  const schema = fields.map("schema") ?? fields.fail("schema", "is required");
  if ((schema.type ?? "object") !== "object")
    fields.child("schema").fail("type", "must be object, as values are a map");

  const conversion = fields.child("conversion").allowOnly("target", "to", "from", "losses");
  const losses = conversion.children("losses").map((loss) => {
    loss.allowOnly("path", "reason");
    return { path: loss.requiredString("path"), reason: loss.requiredString("reason") };
  });
  return {
    name,
    served: fields.boolean("served") ?? true,
    storage: fields.boolean("storage") ?? false,
    legacyDefault,
    deprecated: fields.boolean("deprecated") ?? false,
    deprecationWarning: fields.string("deprecationWarning"),
    schema,
    conversion: {
      target: conversion.string("target") || undefined,
      to: conversion.string("to") || undefined,
      from: conversion.string("from") || undefined,
      losses,
    },
    locate: (path, within) => fields.locate(path[0] === "version" ? [nameKey] : path, within),
  };
}

/** A version as an item of a definition's `versions`. */
export function versionFields(source: VersionSource): Values {
  const { name, served, storage, deprecated, deprecationWarning, schema } = source;
  const { losses, ...texts } = source.conversion;
  const conversion: Values = {};
  for (const [key, text] of Object.entries(texts)) if (text !== undefined) conversion[key] = text;
  if (losses.length > 0) conversion.losses = losses.map(({ path, reason }) => ({ path, reason }));
  return {
    name,
    served,
    storage,
    ...(deprecated && { deprecated }),
    ...(deprecationWarning !== undefined && { deprecationWarning }),
    schema,
    ...(Object.keys(conversion).length > 0 && { conversion }),
  };
}
