import { isMap, type Value, type Values } from "../values/value.js";

/** A copy of a structural schema without some keywords, at any depth. Properties of those names stay. */
export function withoutKeywords(schema: Values, keywords: readonly string[]): Values {
  const strip = (value: Value): Value => (isMap(value) ? withoutKeywords(value, keywords) : value);
  const entries = Object.entries(schema).filter(([keyword]) => !keywords.includes(keyword));
  return Object.fromEntries(
    entries.map(([keyword, value]) => {
      if (keyword === "items" || keyword === "additionalProperties") return [keyword, strip(value)];
      if (keyword !== "properties" || !isMap(value)) return [keyword, value];
      return [keyword, Object.fromEntries(Object.entries(value).map(([name, child]) => [name, strip(child)]))];
    }),
  );
}
