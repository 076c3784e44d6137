import type { ApiResource } from "../kube/discovery.js";
import { groupBy } from "../host/group-by.js";
import { splitApiVersion } from "../apimachinery/names.js";
import { listAt, mapAt, stringAt, valueAt } from "../values/path.js";
import { isMap, type Value, type Values } from "../values/value.js";
import type { Inventory } from "./hierarchy.js";
import { findKind, matchKinds, type ObjectName } from "./kind-names.js";
import { guessResource, KNOWN_KINDS } from "./known-kinds.js";
import { isSameKind, type Member, memberKey, qualifiedKind, toMember } from "./member.js";
import { chooseOne, type NamespaceScope } from "./choose-one.js";

export interface Manifests extends Inventory {
  /** The member that an object of these documents stands for. */
  memberOf(written: WrittenObject): Member | undefined;
}

export interface WrittenObject {
  /** A part of the document, not a copy. */
  object: Values;
  apiVersion: string;
  kind: string;
}

/** The Kubernetes objects in a document: itself, the items of a List, or none. */
export function objectsIn(document: Value, list?: WrittenObject): WrittenObject[] {
  if (!isMap(document)) return [];
  // The items of a list from the API, such as a PodList, leave their type to the list.
  const apiVersion = stringAt(document, "apiVersion") ?? list?.apiVersion ?? "";
  const kind = stringAt(document, "kind") ?? list?.kind.replace(/List$/, "") ?? "";
  const written = { object: document, apiVersion, kind };
  if (kind.endsWith("List") && Array.isArray(document.items)) {
    return document.items.flatMap((item) => objectsIn(item, written));
  }
  return apiVersion !== "" && kind !== "" && stringAt(document, "metadata", "name") ? [written] : [];
}

/** Takes stock of manifests. `namespace` is for those that name none. Of an object that is repeated, the last counts. */
export function readManifests(documents: readonly Value[], namespace = ""): Manifests {
  const objects = documents.flatMap((document) => objectsIn(document));
  const read = ({ object, apiVersion, kind }: WrittenObject): Member =>
    toMember(object, { ...splitApiVersion(apiVersion), kind });
  const described = [...objects.flatMap(definedKinds), ...KNOWN_KINDS];
  const resources = [...described, ...guessKinds(objects.map(read), described)];
  const namespacedKinds = new Set(resources.filter(({ isNamespaced }) => isNamespaced).map(qualifiedKind));
  const place = (written: WrittenObject): Member => {
    const member = read(written);
    return { ...member, namespace: namespacedKinds.has(qualifiedKind(member)) ? member.namespace || namespace : "" };
  };
  const byKey = new Map(objects.map(place).map((member) => [memberKey(member), member]));
  return {
    members: [...byKey.values()],
    discovery: { resources, failures: [] },
    memberOf: (written) => byKey.get(memberKey(place(written))),
  };
}

/** The kind that text means. A kind that is in the manifests outranks one that is merely known. */
export function findManifestKind({ members, discovery }: Inventory, text: string): ApiResource {
  const kinds = new Set(members.map(qualifiedKind));
  const resources = discovery.resources.filter((resource) => kinds.has(qualifiedKind(resource)));
  return findKind(text, matchKinds(text, resources).length > 0 ? { ...discovery, resources } : discovery);
}

export function findInManifests(inventory: Inventory, { kind, name }: ObjectName, place: NamespaceScope): Member {
  const resource = findManifestKind(inventory, kind);
  const members = inventory.members.filter((member) => isSameKind(member, resource));
  return chooseOne(members, { kind: resource.kind, name }, place);
}

/** What discovery would list for a CRD among the manifests. */
function definedKinds({ object, kind }: WrittenObject): ApiResource[] {
  if (kind !== "CustomResourceDefinition") return [];
  const names = mapAt(object, "spec", "names");
  const served = listAt(object, "spec", "versions").filter((version) => valueAt(version, "served") !== false);
  return served.map((version) => {
    const type = {
      group: stringAt(object, "spec", "group") ?? "",
      version: stringAt(version, "name") ?? "",
      kind: stringAt(names, "kind") ?? "",
    };
    const guess = guessResource(type, stringAt(object, "spec", "scope") !== "Cluster");
    const shortNames = listAt(names, "shortNames").filter((name) => typeof name === "string");
    return { ...guess, plural: stringAt(names, "plural") ?? guess.plural, shortNames };
  });
}

/** An unknown kind counts as cluster-scoped if its objects name no namespace although other objects do. */
function guessKinds(members: readonly Member[], described: readonly ApiResource[]): ApiResource[] {
  const hasNamespace = ({ namespace }: Member): boolean => namespace !== "";
  const areNamespacesGiven = members.some(hasNamespace);
  return [...groupBy(members, qualifiedKind).values()].flatMap((same) => {
    const versions = [...new Map(same.map((member) => [member.version, member])).values()];
    return versions.map((member) => {
      const known = described.find((resource) => isSameKind(resource, member));
      if (known !== undefined) return { ...known, version: member.version };
      return guessResource(member, !areNamespacesGiven || same.some(hasNamespace));
    });
  });
}
