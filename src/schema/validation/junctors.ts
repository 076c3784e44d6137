import { isEqual, type Value } from "../../values/value.js";
import { junctorSchemas } from "../keywords.js";
import { buildBranchNode } from "../node.js";
import type { SchemaNode } from "../types.js";
import { type Branch, closestBranch, type Junctors } from "./closest-branch.js";
import { allChecks, type Check, fault, type Fault, faultsOf, showValue } from "./fault.js";

const compiled = new WeakMap<SchemaNode, ReturnType<Junctors>>();

/** Compiles `anyOf`, `oneOf`, `allOf` and `not`. They do not apply to a null. */
export function compileJunctors(node: SchemaNode, compile: (node: SchemaNode) => Check): Check | undefined {
  if (junctorSchemas(node.source).length === 0) return undefined;
  const junctorsOf: Junctors = (owner) => {
    const branches = compiled.get(owner) ?? compileBranches(owner, compile);
    compiled.set(owner, branches);
    return branches;
  };
  const closest = (branches: Branch[], value: Value): Fault[] =>
    closestBranch(branches, value, junctorsOf)?.faultsOf(value) ?? [];
  const { anyOf, oneOf, allOf, not } = junctorsOf(node);

  // Every quantity has this anyOf, and most are strings: spare them the fault that its first branch would build.
  const takesAnyString = anyOf.some((branch) => isEqual(branch.node.source, { type: "string" }));

  const checkAnyOf: Check = (value, faults) => {
    if (takesAnyString && typeof value === "string") return;
    for (const branch of anyOf) if (branch.isMet(value)) return;
    report(faults, "must validate at least one schema (anyOf)", closest(anyOf, value));
  };
  const checkOneOf: Check = (value, faults) => {
    const met = oneOf.filter((branch) => branch.isMet(value)).length;
    const demand = "must validate one and only one schema (oneOf)";
    if (met === 0) report(faults, `${demand}. Found none valid`, closest(oneOf, value));
    else if (met > 1) report(faults, `${demand}. Found ${met} valid alternatives`);
  };
  const checkAllOf: Check = (value, faults) => {
    const failures = allOf.map((branch) => branch.faultsOf(value)).filter((found) => found.length > 0);
    if (failures.length === 0) return;
    const remark = failures.length === allOf.length ? ". None validated" : "";
    report(faults, `must validate all the schemas (allOf)${remark}`, failures.flat());
  };
  const checkNot: Check = (value, faults) => {
    if (not[0]?.isMet(value)) report(faults, "must not validate the schema (not)");
  };
  return allChecks([anyOf[0] && checkAnyOf, oneOf[0] && checkOneOf, allOf[0] && checkAllOf, not[0] && checkNot]);
}

function compileBranches(owner: SchemaNode, compile: (node: SchemaNode) => Check): ReturnType<Junctors> {
  const schemas = junctorSchemas(owner.source);
  const under = (keyword: string): Branch[] =>
    schemas
      .filter(({ steps }) => steps[0] === keyword)
      .map(({ schema }) => compileBranch(buildBranchNode(schema, owner.dialect), compile));
  return { anyOf: under("anyOf"), oneOf: under("oneOf"), allOf: under("allOf"), not: under("not") };
}

function compileBranch(node: SchemaNode, compile: (node: SchemaNode) => Check): Branch {
  const check = compile(node);
  return {
    node,
    isMet: (value) => faultsOf(check, value).length === 0,
    // Nothing inside a junctor is forgiven on its own: the value that the junctor applies to owns every fault.
    faultsOf: (value) =>
      faultsOf(check, value).map((inner) => ({ ...inner, owner: [], rest: [...inner.owner, ...inner.rest] })),
  };
}

function report(faults: Fault[], demand: string, causes: Fault[] = []): void {
  faults.push(fault("FieldValueInvalid", (field) => `Invalid value: "": ${showValue(field)} ${demand}`));
  for (const cause of causes) faults.push(cause);
}
