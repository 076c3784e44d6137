import type { Discovery } from "../kube/discovery.js";
import { labelledParent, toLabelValue } from "../kube/parent-labels.js";
import { matchesLabels } from "../kube/selectors.js";
import { groupBy } from "../values/group-by.js";
import { getOwn } from "../values/value.js";
import { componentQuery } from "./application.js";
import {
  APPLICATION,
  describeObject,
  type GroupKind,
  isSameKind,
  type Member,
  type Owner,
  qualifiedKind,
} from "./member.js";

const HELM_RELEASE = { group: "helm.toolkit.fluxcd.io", kind: "HelmRelease" };
const FLUX_PARENTS = [HELM_RELEASE, { group: "kustomize.toolkit.fluxcd.io", kind: "Kustomization" }];

export interface Link {
  parent: Member;
  child: Member;
}

/** A link that could not be made. It matters to whoever looks up from `child`, or down from `parent`. */
export interface BrokenLink extends Partial<Link> {
  warning: string;
}

interface Reference extends GroupKind {
  name: string;
  namespace?: string | undefined;
}

/** Finds the object that a label or an owner reference names, in whatever version. */
export class MemberIndex {
  readonly #byName: Map<string, Member[]>;
  readonly #byUid: Map<string, Member[]>;

  constructor(members: readonly Member[]) {
    this.#byName = groupBy(members, labelKey);
    this.#byUid = groupBy(members, ({ uid }) => uid);
    this.#byUid.delete("");
  }

  /** A reference with no namespace may also mean the child's, and a manifest with none matches any. */
  named(reference: Reference, child: Member): Member | undefined {
    const namespaces = [reference.namespace || child.namespace, ""];
    return namespaces.map((namespace) => this.#byName.get(labelKey({ ...reference, namespace }))?.[0]).find(Boolean);
  }

  /** An application and its HelmRelease share a uid, so that alone is not enough. */
  owner(owner: Owner, child: Member): Member | undefined {
    const same = this.#byUid.get(owner.uid)?.filter(({ kind, name }) => kind === owner.kind && name === owner.name);
    return same?.find(({ group }) => group === owner.group) ?? same?.[0] ?? this.named(owner, child);
  }
}

function labelKey({ group, kind, namespace = "", name }: Reference): string {
  return [group, kind, namespace, name].map(toLabelValue).join("/");
}

/** Every link among members. A child's links come strongest first: labels, owners, and then Applications. */
export function findLinks(members: readonly Member[], discovery: Discovery): { links: Link[]; broken: BrokenLink[] } {
  const index = new MemberIndex(members);
  const links: Link[] = [];
  const broken: BrokenLink[] = [];
  const link = (child: Member, reference: Reference, parent: Member | undefined): void => {
    if (parent !== undefined) links.push({ parent, child });
    else
      broken.push({
        child,
        warning: `${describeObject(child)}: its parent ${describeObject(reference)} was not found`,
      });
  };

  for (const child of members) {
    const linkedBefore = links.length;
    for (const reference of labelledParents(child)) link(child, reference, index.named(reference, child));
    for (const owner of child.owners) {
      const parent = index.owner(owner, child);
      const isReplaced = parent !== undefined && parent.uid !== "" && owner.uid !== "" && parent.uid !== owner.uid;
      if (!isReplaced) link(child, owner, parent);
      else if (!links.slice(linkedBefore).some((made) => made.parent === parent)) {
        const warning = `${describeObject(child)}: its owner is an earlier ${describeObject(owner)}, with another uid`;
        broken.push({ child, parent, warning });
      }
    }
  }

  const byPlace = groupBy(members, (member) => `${qualifiedKind(member)}/${member.namespace}`);
  for (const parent of members.filter((member) => isSameKind(member, APPLICATION))) {
    const { resources, selector, warnings } = componentQuery(parent, discovery);
    for (const warning of warnings) broken.push({ parent, warning });
    const places = new Set(resources.map(qualifiedKind).flatMap((kind) => [`${kind}/${parent.namespace}`, `${kind}/`]));
    for (const child of [...places].flatMap((place) => byPlace.get(place) ?? [])) {
      if (matchesLabels(selector, child.labels)) links.push({ parent, child });
    }
  }
  return { links, broken };
}

function labelledParents(member: Member): Reference[] {
  const label = (key: string): string => getOwn(member.labels, key) ?? "";
  const references: (Reference | undefined)[] = [labelledParent(member.labels)];
  for (const type of FLUX_PARENTS) {
    references.push({ ...type, name: label(`${type.group}/name`), namespace: label(`${type.group}/namespace`) });
  }
  // A release that was adopted has no parent labels, only those by which Cozystack finds its application.
  if (isSameKind(member, HELM_RELEASE)) {
    const identity = (part: string): string => label(`apps.cozystack.io/application.${part}`);
    references.push({
      group: identity("group"),
      kind: identity("kind"),
      name: identity("name"),
      namespace: member.namespace,
    });
  }
  return references.filter((reference) => reference !== undefined).filter(({ name }) => name !== "");
}
