import type { Discovery } from "../kube/discovery.js";
import { CozyschemaError } from "../errors/errors.js";
import { groupBy } from "../host/group-by.js";
import { findLinks } from "./links.js";
import { compareMembers, type Member } from "./member.js";

const MAX_DEPTH = 500;

export interface Hierarchy {
  root: Member;
  /** Every member that the root leads to, the root included, with those that are shown under it. */
  branches: Map<Member, Member[]>;
  warnings: string[];
}

export interface Inventory {
  members: readonly Member[];
  discovery: Discovery;
}

/**
 * Arranges the descendants of a member, or its ancestors, so that each has one place. Where several lead to it, it goes
 * under the one farthest from the root: a Pod under its ReplicaSet, although an Application selects both.
 */
export function buildHierarchy(root: Member, { members, discovery }: Inventory, { up = false } = {}): Hierarchy {
  const { links, broken } = findLinks(members, discovery);
  // The end of a link that is nearer to the root, and the other one.
  const [near, far] = up ? (["child", "parent"] as const) : (["parent", "child"] as const);
  const leaving = groupBy(links, (link) => link[near]);
  const arriving = groupBy(links, (link) => link[far]);
  const order = sortTopologically(root, (member) => (leaving.get(member) ?? []).map((link) => link[far]));

  const depths = new Map<Member, number>();
  const branches = new Map<Member, Member[]>();
  for (const member of order) {
    // What has no depth yet is outside the hierarchy, or closes a cycle.
    let place: { above?: Member; depth: number } = { depth: 0 };
    for (const { [near]: above } of arriving.get(member) ?? []) {
      const depth = (depths.get(above) ?? -1) + 1;
      if (depth > place.depth) place = { above, depth };
    }
    checkDepth(place.depth);
    depths.set(member, place.depth);
    branches.set(member, []);
    if (place.above !== undefined) branches.get(place.above)?.push(member);
  }
  for (const below of branches.values()) below.sort(compareMembers);

  const relevant = broken.filter(({ [near]: member }) => member !== undefined && branches.has(member));
  return { root, branches, warnings: [...new Set(relevant.map(({ warning }) => warning))] };
}

/**
 * Everything that the root leads to, each member after all that lead to it. The link that closes a cycle is ignored.
 */
function sortTopologically(root: Member, next: (member: Member) => Member[]): Member[] {
  const seen = new Set<Member>();
  const finished: Member[] = [];
  const visit = (member: Member, depth: number): void => {
    if (seen.has(member)) return;
    checkDepth(depth);
    seen.add(member);
    for (const other of next(member).sort(compareMembers)) visit(other, depth + 1);
    finished.push(member);
  };
  visit(root, 0);
  return finished.reverse();
}

function checkDepth(depth: number): void {
  if (depth > MAX_DEPTH) throw new CozyschemaError("limit-exceeded", `the hierarchy is more than ${MAX_DEPTH} deep`);
}
