import { isMap, type Value } from "../../values/value.js";
import { toCrdSchema } from "../crd-schema.js";
import { junctorSchemas } from "../keywords.js";
import { buildNode, descendants } from "../node.js";
import { checkCelRules } from "../rules/check.js";
import type { Finding, SchemaOptions } from "../types.js";
import { checkUnions } from "../unions/check.js";
import { checkDefaults } from "./defaults.js";
import { checkBranchFields, checkJunctors } from "./junctors.js";
import { checkKeywords } from "./keywords.js";
import { checkStructure, checkWholeObject } from "./structure.js";
import { checkSyntax } from "./syntax.js";
import { checkTopology } from "./topology.js";

/**
 * The reasons for kube-apiserver to refuse a schema, once `toCrdSchema` has written it out. Like kube-apiserver, it
 * looks at rules and defaults only when the structure is sound.
 * https://github.com/kubernetes/apiextensions-apiserver/blob/v0.35.0/pkg/apis/apiextensions/validation/validation.go
 */
export function checkStructuralSchema(schema: Value, options: SchemaOptions = {}): Finding[] {
  const { dialect = "crd", rootField } = options;
  const unreadable = checkSyntax(schema);
  if (!isMap(schema)) return unreadable;
  if (unreadable.length > 0) return [...unreadable, ...checkKeywords(schema, dialect)];

  const root = buildNode(schema, dialect);
  const published = buildNode(toCrdSchema(schema, options), "crd");
  const findings = [...checkKeywords(schema, dialect), ...checkUnions(root)];
  for (const { node, path } of descendants(published)) {
    findings.push(...checkStructure(node, path), ...checkTopology(node, path));
  }
  for (const { node, path } of descendants(root)) findings.push(...checkJunctors(node, path));
  if (rootField === "") {
    findings.push(...checkWholeObject(published));
    for (const branch of junctorSchemas(schema))
      findings.push(...checkBranchFields(schema, branch.schema, branch.steps));
  }
  if (findings.length > 0) return findings;
  const ruleFindings = checkCelRules(published, options);
  if (ruleFindings.length > 0) return ruleFindings;
  return [...checkDefaults(rootField === "" ? { ...root, isEmbeddedResource: true } : root)];
}
