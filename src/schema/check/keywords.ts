import type { Path } from "../../values/path.js";
import { didYouMean } from "../../errors/did-you-mean.js";
import { isMap, type Value, type Values } from "../../values/value.js";
import { childSchemas, crdKeywords, junctorSchemas, PRESERVE_UNKNOWN, unionKeywords } from "../keywords.js";
import type { Dialect, Finding } from "../types.js";
import { forbiddenKeyword, invalidKeyword } from "./finding.js";

const UNSUPPORTED = ["additionalItems", "dependencies", "patternProperties"];
/** These constrain nothing, so in a schema for Helm values they can simply be left out of the CRD. */
const UNSUPPORTED_NOTES = ["id", "$schema", "definitions"];
/** Keywords of JSON Schema that look like typos of ours. */
const LOOKALIKES = ["examples", "$id", "$defs", "if", "then", "else", "const", ...UNSUPPORTED, ...UNSUPPORTED_NOTES];

/** Finds the keywords that no part of a CRD's schema may have. */
export function checkKeywords(schema: Values, dialect: Dialect, path: Path = []): Finding[] {
  const findings: Finding[] = [];
  for (const [keyword, value] of Object.entries(schema)) {
    const at = [...path, keyword];
    const isUnsupported = UNSUPPORTED.includes(keyword) || (dialect === "crd" && UNSUPPORTED_NOTES.includes(keyword));
    if (isUnsupported && !isBlank(keyword, value)) findings.push(forbiddenKeyword(at, `${keyword} is not supported`));
    if (keyword === "uniqueItems" && value === true) {
      findings.push(forbiddenKeyword(at, "uniqueItems cannot be true; use x-kubernetes-list-type: set"));
    }
    if (keyword === PRESERVE_UNKNOWN && value === false) findings.push(invalidKeyword(at, "must be true or absent"));
    const suggestion = typoSuggestion(keyword, dialect);
    if (suggestion !== "") findings.push(forbiddenKeyword(at, `unknown keyword${suggestion}`));
  }
  const inside = [...childSchemas(schema), ...junctorSchemas(schema)];
  return findings.concat(inside.flatMap((child) => checkKeywords(child.schema, dialect, [...path, ...child.steps])));
}

function isBlank(keyword: string, value: Value): boolean {
  const mayBeEmpty = keyword === "definitions" || keyword === "patternProperties";
  return value === null || value === "" || (mayBeEmpty && isMap(value) && Object.keys(value).length === 0);
}

/** kube-apiserver drops a keyword that it does not know. In a package, one that is nearly right is a lost constraint. */
function typoSuggestion(keyword: string, dialect: Dialect): string {
  if (crdKeywords.has(keyword) || unionKeywords.has(keyword)) return "";
  if (keyword.startsWith("x-cozystack-un")) return didYouMean(keyword, unionKeywords.keys());
  const isOthers = keyword.startsWith("x-") && !keyword.startsWith("x-kubernetes-");
  if (dialect === "crd" || isOthers || keyword === "$ref" || LOOKALIKES.includes(keyword)) return "";
  // A long common prefix would make any two extensions look alike.
  const stem = (name: string): string => name.replace("x-kubernetes-", "");
  const candidates = [...crdKeywords.keys()];
  return didYouMean(stem(keyword), candidates.map(stem)) && didYouMean(keyword, candidates);
}
