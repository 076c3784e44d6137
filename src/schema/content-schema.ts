import { listAt, mapAt, stringAt } from "../values/path.js";
import { filterKeys, type Values } from "../values/value.js";
import { VALIDATIONS } from "./keywords.js";
import { RESOURCE_KEYS } from "./object-meta.js";

const READS_RESOURCE_KEY = /\b(self|oldSelf)\.\??(apiVersion|kind|metadata)\b/;

/** The schema of a whole object without what it says about `apiVersion`, `kind` and `metadata`, which never convert. */
export function contentSchema(schema: Values): Values {
  const content = { ...schema };
  const properties = mapAt(schema, "properties");
  if (properties) content.properties = filterKeys(properties, (key) => !RESOURCE_KEYS.has(key));
  if (Array.isArray(schema.required)) {
    content.required = schema.required.filter((key) => typeof key !== "string" || !RESOURCE_KEYS.has(key));
  }
  if (Array.isArray(schema[VALIDATIONS])) {
    content[VALIDATIONS] = listAt(schema, VALIDATIONS).filter(
      (rule) => !READS_RESOURCE_KEY.test(stringAt(rule, "rule") ?? ""),
    );
  }
  return content;
}
