import { INT_OR_STRING, PRESERVE_UNKNOWN } from "../../schema/keywords.js";
import { listAt } from "../../values/path.js";
import { filterKeys, isEqual, type Value, type Values } from "../../values/value.js";

function typeOfValue(value: Value): string {
  if (value === null) return "null";
  if (Array.isArray(value)) return "array";
  return typeof value === "bigint" || Number.isInteger(value) ? "integer" : typeof value;
}

/** The types that a JSON Schema allows, by its `type` or by its constants. There are none if it does not say. */
function typesOf(schema: Values): Value[] {
  if (schema.type !== undefined) return [schema.type].flat();
  return (schema.const === undefined ? listAt(schema, "enum") : [schema.const]).map(typeOfValue);
}

/**
 * Replaces an `anyOf` or `oneOf` that only chooses between types or constants with what it amounts to.
 * `branches` are its flattened alternatives. Any other is left as it is.
 */
export function foldAlternatives(schema: Values, keyword: string, branches: readonly Values[]): Values {
  const rest = filterKeys(schema, (key) => key !== keyword);
  const types = branches.map(typesOf);
  const constants = branches.map((branch, index) => {
    if (isEqual(types[index], ["null"])) return [null];
    return branch.const === undefined ? listAt(branch, "enum") : [branch.const];
  });
  if (constants.every((list) => list.length > 0)) return { ...rest, enum: constants.flat() };
  if (types.some((list) => list.length === 0)) return schema;
  const all = types.flat();
  // Each keyword speaks of one type, so branches of different types can stand side by side.
  const kinds = all.map((type) => (type === "integer" ? "number" : type));
  const others = branches.filter((_, index) => !isEqual(types[index], ["null"]));
  const hasConstants = others.some((branch) => (branch.enum ?? branch.const) !== undefined);
  const canMerge = others.length === 1 || (new Set(kinds).size === kinds.length && !hasConstants);
  if (!canMerge) return { type: [...new Set(all)], ...schema };
  return { ...Object.fromEntries(others.flatMap(Object.entries)), type: all, ...rest };
}

/** Gives a schema the one type that a structural schema must have, or marks it as one that takes any. */
export function settleType(schema: Values, note: (text: string) => void): Values {
  if (schema[INT_OR_STRING] === true || typeof schema.type === "string")
    return schema.type === "null" ? anything(schema) : schema;
  const listed = new Set(typesOf(schema));
  if (listed.size === 0) {
    // Its fields and items say what a map or a list must be like, and let any other value pass.
    if (schema.additionalProperties === false && schema.properties !== undefined) {
      note("it has no type, so it takes any value, and only Helm refuses keys other than its properties");
    }
    return { ...schema, [PRESERVE_UNKNOWN]: true };
  }
  const result = { ...schema };
  if (listed.delete("null")) result.nullable = true;
  if (listed.has("number")) listed.delete("integer");

  const [first, second] = listed;
  if (first !== undefined && second === undefined) return { ...result, type: first };
  delete result.type;
  if (listed.size === 2 && listed.has("integer") && listed.has("string")) return { ...result, [INT_OR_STRING]: true };
  if (second !== undefined && schema.enum === undefined) {
    const names = [...listed].filter((type) => typeof type === "string").join(" or ");
    note(`a field has one type, not ${names}, so any type is accepted`);
  }
  return anything(result);
}

function anything(schema: Values): Values {
  const structure = ["type", "properties", "additionalProperties", "items", "required"];
  const kept = Object.entries(schema).filter(([keyword]) => !structure.includes(keyword));
  return { ...Object.fromEntries(kept), ...(schema.type === "null" && { nullable: true }), [PRESERVE_UNKNOWN]: true };
}
