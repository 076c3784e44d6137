import { messageOf } from "../../errors/errors.js";
import type { Path } from "../../values/path.js";
import { didYouMean } from "../../errors/did-you-mean.js";
import { isMap, type Value } from "../../values/value.js";
import { childSchemas, crdKeywords, junctorSchemas, unionKeywords } from "../keywords.js";
import { TYPES } from "../node.js";
import { compilePattern } from "../patterns/pattern.js";
import type { Finding } from "../types.js";
import { forbiddenKeyword, invalidKeyword, unsupportedKeyword } from "./finding.js";

const LIST_OF_TYPES = "; for several types use nullable or x-kubernetes-int-or-string";

/** Finds what has no meaning at all, so that nothing can be compiled from it. */
export function checkSyntax(schema: Value, path: Path = []): Finding[] {
  if (!isMap(schema)) return [invalidKeyword(path, "a schema must be a map")];
  const findings: Finding[] = [];
  for (const [keyword, value] of Object.entries(schema)) {
    const wanted = crdKeywords.get(keyword) ?? unionKeywords.get(keyword);
    if (value !== null && wanted?.fits(value) === false) {
      findings.push(
        invalidKeyword([...path, keyword], `must be ${wanted.name}${keyword === "type" ? LIST_OF_TYPES : ""}`),
      );
    }
  }
  const { type, pattern, $ref } = schema;
  if (typeof type === "string" && type !== "" && !TYPES.some((known) => known === type)) {
    const advice = type === "null" ? "; use nullable: true" : didYouMean(type, TYPES);
    findings.push(unsupportedKeyword([...path, "type"], `must be one of ${TYPES.join(", ")}${advice}`));
  }
  if (typeof $ref === "string") {
    findings.push(forbiddenKeyword([...path, "$ref"], "$ref is not supported; write the schema out in its place"));
  }
  try {
    if (typeof pattern === "string") compilePattern(pattern);
  } catch (error) {
    findings.push(invalidKeyword([...path, "pattern"], `must be a valid RE2 regular expression: ${messageOf(error)}`));
  }
  const inside = [...childSchemas(schema), ...junctorSchemas(schema)];
  return findings.concat(inside.flatMap((child) => checkSyntax(child.schema, [...path, ...child.steps])));
}
