import { labelledParent, type Parent, PARENT_LABELS, parentLabels } from "../kube/parent-labels.js";
import { CozyschemaError } from "../errors/errors.js";
import { getOwn } from "../values/value.js";
import { buildHierarchy, type Inventory } from "./hierarchy.js";
import { MemberIndex } from "./links.js";
import { compareMembers, describeMember, isSameKind, type Member, type OwnerReference } from "./member.js";
import type { NamespaceScope } from "./choose-one.js";

export interface LabelRequest extends NamespaceScope {
  /** Each as `KIND/NAME`. None means every object in the manifests, or with no `parent`, in the namespace. */
  objects: readonly string[];
  /** `KIND/NAME`. Without it, the objects and all that belongs to them get their owners as parents. */
  parent?: string | undefined;
  parentNamespace?: string | undefined;
  /** Lets an owner replace another parent that labels already name. */
  overwrite?: boolean | undefined;
}

export interface Assignment {
  child: Member;
  parent: Parent;
}

export interface LabelPlan {
  assignments: Assignment[];
  warnings: string[];
}

export function assignParent(children: readonly Member[], parent: Parent): LabelPlan {
  const itself = children.find((child) => isSameObject(child, parent));
  if (itself !== undefined) throw new CozyschemaError("usage", `${describeMember(itself)} cannot be its own parent`);
  return { assignments: children.map((child) => ({ child, parent })), warnings: [] };
}

/** The roots and all that belongs to them. */
export function withDependents(roots: readonly Member[], inventory: Inventory): Member[] {
  return [...new Set(roots.flatMap((root) => [...buildHierarchy(root, inventory).branches.keys()]))];
}

/** Gives each child its controlling owner, or else its first, as parent. Labels that name another parent stay. */
export function assignOwners(children: readonly Member[], inventory: Inventory, { overwrite = false } = {}): LabelPlan {
  const index = new MemberIndex(inventory.members);
  const plan: LabelPlan = { assignments: [], warnings: [] };
  for (const child of children.toSorted(compareMembers)) {
    const warn = (problem: string): void => void plan.warnings.push(`${describeMember(child)}: ${problem}`);
    const owner = child.owners.find(({ isController }) => isController) ?? child.owners[0];
    if (owner === undefined) continue;
    const namespace = index.owner(owner, child)?.namespace ?? impliedNamespace(owner, child, inventory);
    const parent = { ...owner, namespace };
    const labelled = labelledParent(child.labels);
    if (labelled !== undefined && !overwrite && !isSameObject(labelled, parent)) {
      warn(`keeps its parent ${describeMember(labelled)}; --overwrite would make it ${describeMember(parent)}`);
      continue;
    }
    if (child.owners.length > 1) warn(`has ${child.owners.length} owners; labels name only ${describeMember(parent)}`);
    plan.assignments.push({ child, parent });
  }
  return plan;
}

/** An owner reference has no namespace: the owner is in that of its dependent, or is cluster-scoped. */
function impliedNamespace(owner: OwnerReference, child: Member, { discovery }: Inventory): string {
  const resource = discovery.resources.find((candidate) => isSameKind(candidate, owner));
  return resource?.isNamespaced === false ? "" : child.namespace;
}

export function isAlreadyLabelled({ child, parent }: Assignment): boolean {
  return Object.entries(parentLabels(parent)).every(([key, value]) => getOwn(child.labels, key) === value);
}

/** Whether two parents get the same labels, whatever their versions. */
export function isSameObject(left: Parent, right: Parent): boolean {
  const ours = parentLabels(left);
  const theirs = parentLabels(right);
  return Object.keys(ours).every((key) => key === PARENT_LABELS.version || ours[key] === theirs[key]);
}
