// The errors for rules that are each valid, but together give something that the target's schema does not take.

import type { SchemaNode } from "../../schema/types.js";
import { CozyschemaError } from "../../errors/errors.js";
import { formatPattern, isWithin, nodeAtPattern, type PathPattern } from "../../values/path-pattern.js";
import type { Value } from "../../values/value.js";
import { hasType } from "../fields.js";
import type { VersionSource } from "../types.js";
import { describeMissing, describeType, isContainer } from "./field.js";
import { canBecome, type Misfit, retyping } from "./fit.js";
import { checkMembers, asMapKey } from "./reshaping.js";
import { InexactValue, type Refuse, type Rule } from "./rule.js";
import type { Transfer } from "./transfer.js";

/** A version's schema, by the name that messages give it. */
export interface Named {
  name: string;
  root: SchemaNode;
}

export function refuserOfRule(version: VersionSource, rule: number): Refuse {
  return (key, problem) => {
    const location = version.locate(["conversion", "rules", rule, key]);
    throw new CozyschemaError("invalid-package", `"${key}" of rule ${rule + 1} ${problem}`, { location });
  };
}

/** `isExcused` says that a template or a declared loss may deal with a field whose type no rule converts. */
export function refuseMisfit(misfit: Misfit, version: VersionSource, target: Named, isExcused: boolean): void {
  if (misfit.kind === "retyped" || (misfit.kind === "mismatched" && isExcused)) return;
  const name = formatPattern(misfit.path);
  const rule = version.conversion.rules[misfit.rule ?? -1];
  const key = ["to", "add", "move"].find((each) => rule !== undefined && each in rule.fields) ?? "to";
  const refuse = refuserOfRule(version, misfit.rule ?? 0);
  if (misfit.kind === "no-field") {
    refuse(key, `leaves a value at ${name}, but in ${target.name} ${describeMissing(target.root, misfit.path)}`);
    return;
  }

  const { found, wanted } = misfit;
  const problem = `${name} is ${describeType(found)}, but in ${target.name} it is ${describeType(wanted)}`;
  const advice = `add the rule {move: ${JSON.stringify(name)}${optionBetween(found.type, wanted.type)}}, or declare the loss`;
  if (rule !== undefined) refuse(key, `does not fit: after it, ${problem}; ${advice}`);
  const location = version.locate(["conversion", "rules"]);
  throw new CozyschemaError("invalid-package", `after the last rule, ${problem}; ${advice}`, { location });
}

function optionBetween(found: SchemaNode["type"], wanted: SchemaNode["type"]): string {
  const types = [found, wanted];
  if (types.includes("array")) return types.includes("object") ? ", key: name" : ', separator: ","';
  if (types.includes("object")) return ", to: ...";
  return canBecome(found, wanted) ? "" : ", values: {...}";
}

/** The values that a rule itself puts in: those of its way forward, or of its way back. */
export function constantsOf(rule: Rule, isBack: boolean): { key: string; paths: PathPattern[]; values: Value[] }[] {
  if (rule.kind === "add" && !isBack) return [{ key: "value", paths: [rule.path], values: [rule.value] }];
  if (rule.kind === "drop" && isBack && rule.shown !== undefined) {
    return [{ key: "shown", paths: [rule.path], values: [rule.shown] }];
  }
  if (rule.kind !== "move" || rule.reshaping?.kind !== "values" || isBack) return [];
  return [{ key: "values", paths: rule.to, values: Object.values(rule.reshaping.values) }];
}

/** Refuses a constant that the goal cannot take. `later` are the transfers that it has yet to pass. */
export function checkConstants(
  { key, paths, values }: ReturnType<typeof constantsOf>[number],
  { later, goal }: { later: readonly Transfer[]; goal: Named },
  refuse: Refuse,
): void {
  for (const path of paths) {
    if (later.some((transfer) => takesFrom(transfer, path))) continue;
    const field = nodeAtPattern(goal.root, path);
    if (field === undefined) continue;
    const name = `${formatPattern(path)} of ${goal.name}`;
    if (!values.every((value) => fitsType(value, field)))
      refuse(key, `does not fit ${name}, which is ${describeType(field)}`);
    checkMembers(values.map(asMapKey), { name, field }, (problem) => refuse(key, problem));
  }
}

/** Whether a transfer works on a field, and so may move it or turn its value into another. */
function takesFrom({ scope, sources }: Transfer, path: PathPattern): boolean {
  return sources.some((source) => isWithin(path, [...scope, ...source.path]));
}

function fitsType(value: Value, node: SchemaNode): boolean {
  if (value === null || isContainer(node)) return value === null || hasType(value, node.type);
  try {
    retyping(node)(value);
    return true;
  } catch (error) {
    if (error instanceof InexactValue) return false;
    throw error;
  }
}
