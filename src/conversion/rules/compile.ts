import type { SchemaNode } from "../../schema/types.js";
import { listAt, type Path } from "../../values/path.js";
import { formatPattern, isWildcard, isWithin, nodeAtPattern, type PathPattern } from "../../values/path-pattern.js";
import { isReadOnlyMetadata } from "../metadata.js";
import type { Loss, VersionSource } from "../types.js";
import {
  ANY_FIELD,
  editFields,
  type Field,
  fieldsAt,
  isContainer,
  isProperty,
  withField,
  withoutField,
} from "./field.js";
import { findMisfits, type Misfit } from "./fit.js";
import { type Plan, planRule, scopeOf } from "./plan.js";
import { checkConstants, constantsOf, type Named, refuserOfRule, refuseMisfit } from "./refusals.js";
import { createRequiredParents } from "./required-parents.js";
import { followTransfers, type TransferSource, type TransferTarget, type Transfer } from "./transfer.js";

/** One direction of a version's rules. */
export interface Program {
  transfers: Transfer[];
  /** The shape of the values after the last transfer. */
  shape: Field;
}

export interface CompiledRules {
  to: Program;
  from: Program;
  /** What the `drop` rules declare, by the paths of the version itself. */
  losses: Loss[];
}

/** Compiles the rules of a version. A rule that does not fit the two schemas is an error at its line. */
export function compileRules(version: VersionSource, own: SchemaNode, target: Named): CompiledRules {
  const { rules } = version.conversion;
  const to: Program = { transfers: [], shape: own };
  const from: Program = { transfers: [], shape: target.root };
  if (rules.length === 0) return { to, from, losses: [] };

  const isObject = own.dialect === "crd";
  const backPlans = rules.map((rule, index) => {
    const context = { shape: to.shape, target: target.root, isObject, refuse: refuserOfRule(version, index) };
    const [forward, back] = planRule(rule, context);
    appendRule(to, forward, { rule: index, goal: target.root, isObject, isBack: false });
    return back;
  });
  for (const [index, plan] of [...backPlans.entries()].reverse()) {
    appendRule(from, plan, { rule: index, goal: own, isObject, isBack: true });
  }
  const backFrom = (index: number): Transfer[] => from.transfers.slice(rules.length - index);

  const misfits = findMisfits(to.shape, target.root);
  for (const misfit of misfits) {
    const ownPaths = followTransfers(from.transfers, misfit.path);
    const isLost = version.conversion.losses.some(({ pattern }) => ownPaths.some((path) => isWithin(path, pattern)));
    refuseMisfit(misfit, version, target, isLost || version.conversion.to !== undefined);
  }
  for (const [index, rule] of rules.entries()) {
    const forward = { later: to.transfers.slice(index + 1), goal: target };
    const back = { later: backFrom(index), goal: { name: version.name, root: own } };
    for (const constants of constantsOf(rule, false)) checkConstants(constants, forward, refuserOfRule(version, index));
    for (const constants of constantsOf(rule, true)) checkConstants(constants, back, refuserOfRule(version, index));
  }

  const losses = rules.flatMap((rule, index): Loss[] => {
    if (rule.kind !== "drop") return [];
    const place = ["conversion", "rules", index, "drop"];
    const patterns = followTransfers(backFrom(index), rule.path);
    return patterns.map((pattern) => ({ path: formatPattern(pattern), pattern, reason: rule.reason, place }));
  });
  addMisfitTransfers(to, misfits);
  addMisfitTransfers(from, findMisfits(from.shape, own));
  to.transfers.push(...createRequiredParents(to.shape, target.root));
  from.transfers.push(...createRequiredParents(from.shape, own));
  return { to, from, losses };
}

interface AppendOptions {
  rule: number;
  /** The schema that this direction leads to. */
  goal: SchemaNode;
  isObject: boolean;
  isBack: boolean;
}

/** Adds a rule to a program, and edits the program's shape as the rule will edit the values. */
function appendRule(program: Program, plan: Plan, { rule, goal, isObject, isBack }: AppendOptions): void {
  const isFixed = (path: PathPattern): boolean => isObject && isReadOnlyMetadata(path);
  const scope = scopeOf(plan.sources[0] ?? plan.targets[0] ?? []);
  const relative = (path: PathPattern): Path => path.slice(scope.length).filter((step) => !isWildcard(step));
  const taken = plan.sources.filter((path) => !isFixed(path));
  const rest = taken.reduce(withoutField, program.shape);

  const sources = plan.sources.map((path): TransferSource => {
    const isTarget = plan.targets.some((target) => formatPattern(target) === formatPattern(path));
    const handling = isTarget ? "replaced" : isFixed(path) ? "read" : "taken";
    return { path: relative(path), handling, keptSteps: keptStepsOf(path, goal) - scope.length };
  });
  const targets = plan.targets.map((path): TransferTarget => {
    const isInTheWay = isProperty(rest, path) || plan.sources.some((source) => isWithin(source, path));
    return { path: relative(path), ifOccupied: isInTheWay ? "cleared" : isBack ? "replaced" : "refused" };
  });
  const transfer = { rule, scope, sources, targets, convert: plan.convert, followInside: plan.followInside };
  program.transfers.push(plan.targets.some(isFixed) ? withoutTargets(transfer, plan.targets.map(isFixed)) : transfer);

  program.shape = editFields(program.shape, scope, (item) => {
    const [source] = plan.sources.flatMap((path) => fieldsAt(item, relative(path)));
    if (source === undefined && plan.sources.length > 0) return item;
    const written = { ...plan.reshape(source ?? ANY_FIELD, rule), writtenBy: rule };
    const emptied = taken.reduce((field, path) => withoutField(field, relative(path)), item);
    return plan.targets.reduce(
      (field, path) => (isFixed(path) ? field : withField(field, relative(path), written)),
      emptied,
    );
  });
}

/** On the way back, a value that was copied from an object's name is only taken away. */
function withoutTargets(transfer: Transfer, isLeftOut: readonly boolean[]): Transfer {
  const kept = <T>(list: T[]): T[] => list.filter((_, index) => !isLeftOut[index]);
  return { ...transfer, targets: kept(transfer.targets), convert: (values) => kept(transfer.convert(values)) };
}

/**
 * Moving `volume.size` away also removes a `volume` that is left empty. But the empty parent stays if the goal would
 * tell it from an absent one: if it is required there, or if it or one of its fields has a default.
 */
function keptStepsOf(path: PathPattern, goal: SchemaNode): number {
  for (let length = path.length - 1; length > scopeOf(path).length; length--) {
    const node = nodeAtPattern(goal, path.slice(0, length));
    const required = listAt(nodeAtPattern(goal, path.slice(0, length - 1))?.source, "required");
    if (node === undefined || !isContainer(node)) continue;
    const hasDefaults = [node, ...node.properties.values()].some((each) => each.default !== undefined);
    if (hasDefaults || required.some((key) => key === path[length - 1])) return length;
  }
  return scopeOf(path).length;
}

/** Adds the transfers that give scalars the goal's types, and that take out what cannot have them. */
function addMisfitTransfers(program: Program, misfits: readonly Misfit[]): void {
  for (const misfit of misfits) {
    if (misfit.kind === "no-field") continue;
    // Without its items, a list would pass for an empty one.
    const end =
      misfit.kind === "retyped" ? misfit.path.length : misfit.path.findLastIndex((step) => !isWildcard(step)) + 1;
    const whole = misfit.path.slice(0, end);
    const scope = scopeOf(whole);
    const path = whole.slice(scope.length).filter((step) => !isWildcard(step));
    const transfer = { rule: misfit.rule ?? 0, scope };
    const source = { path, keptSteps: path.length };
    if (misfit.kind === "retyped") {
      program.transfers.push({
        ...transfer,
        sources: [{ ...source, handling: "replaced" }],
        targets: [{ path, ifOccupied: "replaced" }],
        convert: ([value]) => [misfit.convert(value ?? null)],
      });
    } else {
      program.transfers.push({
        ...transfer,
        sources: [{ ...source, handling: "taken" }],
        targets: [],
        convert: () => [],
      });
    }
    program.shape = editFields(program.shape, whole, () => ANY_FIELD);
  }
}
