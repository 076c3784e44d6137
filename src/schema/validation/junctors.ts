import type { Value } from "../../values/value.js";
import { junctorSchemas } from "../keywords.js";
import { buildNode } from "../node.js";
import type { SchemaNode } from "../types.js";
import { closestBranch } from "./closest-branch.js";
import { allChecks, type Check, fault, type Fault, showValue } from "./fault.js";

export interface Branch {
  node: SchemaNode;
  faultsOf: (value: Value) => Fault[];
}

/** Compiles `anyOf`, `oneOf`, `allOf` and `not`. They do not apply to a null. */
export function compileJunctors(node: SchemaNode, compile: (node: SchemaNode) => Check): Check | undefined {
  const schemas = junctorSchemas(node.source);
  if (schemas.length === 0) return undefined;
  const junctor = (keyword: string, combine: (branches: Branch[]) => Check): Check | undefined => {
    const own = schemas.filter(({ steps }) => steps[0] === keyword);
    const branches = own.map(({ schema }) => compileBranch(buildNode(schema, node.dialect), compile));
    return branches.length === 0 ? undefined : combine(branches);
  };
  return allChecks([junctor("anyOf", anyOf), junctor("oneOf", oneOf), junctor("allOf", allOf), junctor("not", not)]);
}

function compileBranch(node: SchemaNode, compile: (node: SchemaNode) => Check): Branch {
  const check = compile(node);
  const faultsOf = (value: Value): Fault[] => {
    const faults: Fault[] = [];
    check(value, faults);
    // Nothing inside a junctor is forgiven on its own: the value that the junctor applies to owns every fault.
    return faults.map((inner) => ({ ...inner, owner: [], rest: [...inner.owner, ...inner.rest] }));
  };
  return { node, faultsOf };
}

function anyOf(branches: Branch[]): Check {
  return (value, faults) => {
    const failures: Fault[][] = [];
    for (const branch of branches) {
      const found = branch.faultsOf(value);
      if (found.length === 0) return;
      failures.push(found);
    }
    report(faults, "must validate at least one schema (anyOf)", failures[closestBranch(branches, value)]);
  };
}

function oneOf(branches: Branch[]): Check {
  return (value, faults) => {
    const results = branches.map((branch) => branch.faultsOf(value));
    const met = results.filter((found) => found.length === 0).length;
    const demand = "must validate one and only one schema (oneOf)";
    if (met === 0) report(faults, `${demand}. Found none valid`, results[closestBranch(branches, value)]);
    else if (met > 1) report(faults, `${demand}. Found ${met} valid alternatives`);
  };
}

function allOf(branches: Branch[]): Check {
  return (value, faults) => {
    const failures = branches.map((branch) => branch.faultsOf(value)).filter((found) => found.length > 0);
    if (failures.length === 0) return;
    const remark = failures.length === branches.length ? ". None validated" : "";
    report(faults, `must validate all the schemas (allOf)${remark}`, failures.flat());
  };
}

function not([branch]: Branch[]): Check {
  return (value, faults) => {
    if (branch?.faultsOf(value).length === 0) report(faults, "must not validate the schema (not)");
  };
}

function report(faults: Fault[], demand: string, causes: Fault[] = []): void {
  faults.push(fault("FieldValueInvalid", (field) => `Invalid value: "": ${showValue(field)} ${demand}`));
  for (const cause of causes) faults.push(cause);
}
