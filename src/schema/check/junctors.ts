import { mapAt, type Path, valueAt } from "../../values/path.js";
import { isEqual, type Value, type Values } from "../../values/value.js";
import { childSchemas, crdKeywords, junctorSchemas, LIST_TYPE, MAP_TYPE, unionKeywords } from "../keywords.js";
import type { Finding, SchemaNode } from "../types.js";
import { forbiddenKeyword, requiredKeyword } from "./finding.js";

/** These give a value its structure, which must be known without choosing a branch. */
const STRUCTURAL = new Set([
  ...["type", "additionalProperties", "default", "title", "description", "nullable"],
  ...[...crdKeywords.keys(), ...unionKeywords.keys()].filter((keyword) => keyword.startsWith("x-")),
]);

/** Checks what lies under one node's `allOf`, `anyOf`, `oneOf` and `not`. */
export function* checkJunctors({ source }: SchemaNode, path: Path): Generator<Finding> {
  for (const { schema, steps } of junctorSchemas(source)) {
    if (steps[0] === "anyOf" && isIntOrString(source.anyOf)) continue;
    const isExempt = steps[0] === "allOf" && steps[1] === 0 && isIntOrString(schema.anyOf);
    yield* checkBranch(isExempt ? { ...schema, anyOf: null } : schema, [...path, ...steps]);
  }
}

/** The one way in which a branch may name types. */
function isIntOrString(anyOf: Value | undefined): boolean {
  return isEqual(anyOf, [{ type: "integer" }, { type: "string" }]);
}

function* checkBranch(schema: Values, path: Path): Generator<Finding> {
  for (const [keyword, value] of Object.entries(schema)) {
    if (STRUCTURAL.has(keyword) && !isBlank(keyword, value)) {
      yield forbiddenKeyword([...path, keyword], "must not be used inside allOf, anyOf, oneOf or not");
    }
  }
  if (schema.additionalProperties === false && childSchemas(schema).some(({ steps }) => steps[0] === "properties")) {
    yield forbiddenKeyword([...path, "additionalProperties"], "additionalProperties and properties exclude each other");
  }
  if (valueAt(schema, "properties", "metadata") !== undefined) {
    yield forbiddenKeyword([...path, "properties", "metadata"], "must not be named inside allOf, anyOf, oneOf or not");
  }
  for (const child of [...childSchemas(schema), ...junctorSchemas(schema)]) {
    if (child.steps[0] !== "additionalProperties") yield* checkBranch(child.schema, [...path, ...child.steps]);
  }
}

function isBlank(keyword: string, value: Value): boolean {
  if (value === null || ["default", LIST_TYPE, MAP_TYPE].includes(keyword)) return value === null;
  return value === false || value === "" || isEqual(value, []);
}

/** Branches may name only fields that the structure has. kube-apiserver asks this only of a whole object's own. */
export function* checkBranchFields(structure: Values, branch: Values, path: Path): Generator<Finding> {
  for (const { schema, steps } of junctorSchemas(branch))
    yield* checkBranchFields(structure, schema, [...path, ...steps]);
  for (const { schema, steps } of childSchemas(branch)) {
    const counterpart = mapAt(structure, ...steps);
    if (counterpart) yield* checkBranchFields(counterpart, schema, [...path, ...steps]);
    else yield requiredKeyword([...path, ...steps], "must also be specified outside allOf, anyOf, oneOf and not");
  }
}
