import type { Discovery } from "../kube/discovery.js";
import { labelledParent, toLabelValue } from "../kube/parent-labels.js";
import { matchesLabels } from "../kube/selectors.js";
import { groupBy } from "../host/group-by.js";
import { getOwn } from "../values/value.js";
import { componentQuery } from "./application.js";
import {
  APPLICATION,
  describeMember,
  type GroupKind,
  isSameKind,
  type Member,
  type OwnerReference,
  qualifiedKind,
} from "./member.js";

const HELM_RELEASE = { group: "helm.toolkit.fluxcd.io", kind: "HelmRelease" };
const FLUX_PARENTS = [HELM_RELEASE, { group: "kustomize.toolkit.fluxcd.io", kind: "Kustomization" }];

export interface ParentLink {
  parent: Member;
  child: Member;
}

/** A link that could not be made. It matters to whoever looks up from `child`, or down from `parent`. */
interface BrokenLink extends Partial<ParentLink> {
  warning: string;
}

interface ObjectReference extends GroupKind {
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
  named(reference: ObjectReference, child: Member): Member | undefined {
    const namespaces = [reference.namespace || child.namespace, ""];
    return namespaces.map((namespace) => this.#byName.get(labelKey({ ...reference, namespace }))?.[0]).find(Boolean);
  }

  /** An application and its HelmRelease share a uid, so that alone is not enough. */
  owner(owner: OwnerReference, child: Member): Member | undefined {
    const same = this.#byUid.get(owner.uid)?.filter(({ kind, name }) => kind === owner.kind && name === owner.name);
    return same?.find(({ group }) => group === owner.group) ?? same?.[0] ?? this.named(owner, child);
  }
}

function labelKey({ group, kind, namespace = "", name }: ObjectReference): string {
  return [group, kind, namespace, name].map(toLabelValue).join("/");
}

/** Every link among members. A child's links come strongest first: labels, owners, and then Applications. */
export function findLinks(members: readonly Member[], discovery: Discovery): FoundLinks {
  const found: FoundLinks = { links: [], broken: [] };
  const index = new MemberIndex(members);
  for (const child of members) addNamedParents(found, child, index);
  addApplications(found, members, discovery);
  return found;
}

interface FoundLinks {
  links: ParentLink[];
  broken: BrokenLink[];
}

/** Links a child to the parents that it names itself, in its labels and its owner references. */
function addNamedParents({ links, broken }: FoundLinks, child: Member, index: MemberIndex): void {
  const parents: Member[] = [];
  const link = (reference: ObjectReference, parent: Member | undefined): void => {
    if (parent === undefined) {
      const warning = `${describeMember(child)}: its parent ${describeMember(reference)} was not found`;
      broken.push({ child, warning });
      return;
    }
    parents.push(parent);
    links.push({ parent, child });
  };
  for (const reference of labelledParents(child)) link(reference, index.named(reference, child));
  for (const owner of child.owners) {
    const parent = index.owner(owner, child);
    const isRecreated = parent !== undefined && parent.uid !== "" && owner.uid !== "" && parent.uid !== owner.uid;
    if (!isRecreated) link(owner, parent);
    else if (!parents.includes(parent)) {
      const warning = `${describeMember(child)}: its owner is an earlier ${describeMember(owner)}, with another uid`;
      broken.push({ child, parent, warning });
    }
  }
}

/** Links each Application to the objects that it selects, in its own namespace or cluster-scoped. */
function addApplications({ links, broken }: FoundLinks, members: readonly Member[], discovery: Discovery): void {
  const byKindAndNamespace = groupBy(members, (member) => `${qualifiedKind(member)}/${member.namespace}`);
  for (const parent of members.filter((member) => isSameKind(member, APPLICATION))) {
    const { resources, selector, warnings } = componentQuery(parent, discovery);
    for (const warning of warnings) broken.push({ parent, warning });
    const keys = new Set(resources.map(qualifiedKind).flatMap((kind) => [`${kind}/${parent.namespace}`, `${kind}/`]));
    const candidates = [...keys].flatMap((key) => byKindAndNamespace.get(key) ?? []);
    for (const child of candidates) {
      if (matchesLabels(selector, child.labels)) links.push({ parent, child });
    }
  }
}

function labelledParents(member: Member): ObjectReference[] {
  const label = (key: string): string => getOwn(member.labels, key) ?? "";
  const references: (ObjectReference | undefined)[] = [labelledParent(member.labels)];
  for (const type of FLUX_PARENTS) {
    references.push({ ...type, name: label(`${type.group}/name`), namespace: label(`${type.group}/namespace`) });
  }
  // Cozystack labels a release with its application, and its lineage webhook does the same for Pods, Services and other
  // parts. That is the only way from a part to its application for a tenant, who may not list HelmReleases.
  const lineage = (part: string): string => label(`apps.cozystack.io/application.${part}`);
  const application = { group: lineage("group"), kind: lineage("kind"), name: lineage("name") };
  const isItself = isSameKind(member, application) && member.name === application.name;
  if (!isItself) references.push({ ...application, namespace: member.namespace });
  return references.filter((reference) => reference !== undefined).filter(({ name }) => name !== "");
}
