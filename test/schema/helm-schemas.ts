import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { parseValues } from "../../src/values/yaml/index.js";
import { conformancePath, sharedPath } from "../support/files.js";
import { integer, list, object, text } from "./cases.js";

const read = (...parts: string[]) => parseValues(readFileSync(join(...parts), "utf8"));
const catalog = sharedPath("cozystack/catalog");
const migrations = conformancePath("migrations");

/** Everything that a schema for Helm values may leave implied. */
export const loose = {
  $schema: "http://json-schema.org/draft-07/schema#",
  additionalProperties: false,
  properties: {
    free: { type: "object" },
    extended: object({ a: integer }, { additionalProperties: true }),
    any: { description: "Anything." },
    anyList: { type: "array" },
    freeList: list({ type: "object" }),
    backup: object({ hour: { ...integer, default: 3 } }, { required: ["hour"], default: {} }),
    window: object(
      { hours: { ...integer, default: 2 } },
      { default: {}, "x-kubernetes-validations": [{ rule: "self.hours > 0" }] },
    ),
    name: { ...text, examples: ["a"] },
  },
};

const open = { "x-kubernetes-preserve-unknown-fields": true };
const usuallyAMap = { ...open, properties: { a: { ...integer, default: 1 } }, default: {} };

/** Fields that name no type. Those under `anyType` take any value, and the others only the type that they imply. */
export const implied = object({
  anyType: object({ map: usuallyAMap, list: { ...open, items: text } }),
  closed: { properties: { a: integer } },
  ruled: object({ map: usuallyAMap }, { "x-kubernetes-validations": [{ rule: "self.map.a > 0" }] }),
  set: { ...open, items: text, "x-kubernetes-list-type": "set" },
});

export const helmSchemas = [
  { name: "a schema with implied types", schema: implied },
  { name: "a loose schema", schema: loose },
  ...(catalog ? readdirSync(catalog) : []).map((name) => ({ name, schema: read(catalog, name, "values.schema.json") })),
  ...readdirSync(migrations).flatMap((name) =>
    readdirSync(join(migrations, name, "api"))
      .filter((file) => file.endsWith(".yaml"))
      .map((file) => ({ name: `${name}/${file}`, schema: read(migrations, name, "api", file).spec.schema })),
  ),
];
