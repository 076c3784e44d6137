import { splitApiVersion } from "../apimachinery/names.js";
import { listAt, mapAt, stringAt, stringMapAt, valueAt } from "../values/path.js";
import { compareStrings, type Values } from "../values/value.js";
import { type Readiness, readinessOf } from "./readiness.js";

export interface GroupKind {
  /** Empty for the built-in group. */
  group: string;
  kind: string;
}

export interface OwnerReference extends GroupKind {
  version: string;
  name: string;
  uid: string;
  isController: boolean;
}

/** What relations need to know of an object. Its content, which may be large or secret, is not kept. */
export interface Member extends GroupKind {
  version: string;
  /** Empty for a cluster-scoped object, and for a manifest that names no namespace. */
  namespace: string;
  name: string;
  uid: string;
  labels: Record<string, string>;
  owners: OwnerReference[];
  readiness: Readiness;
  /** Only of an Application. */
  spec: Values | undefined;
}

export const APPLICATION: GroupKind = { group: "app.k8s.io", kind: "Application" };

/** `type` is given apart because items of lists, and objects read as metadata, do not state theirs. */
export function toMember(object: Values, type: GroupKind & { version: string }): Member {
  const read = (field: string): string => stringAt(object, "metadata", field) ?? "";
  return {
    group: type.group,
    version: type.version,
    kind: type.kind,
    namespace: read("namespace"),
    name: read("name"),
    uid: read("uid"),
    labels: stringMapAt(object, "metadata", "labels"),
    owners: listAt(object, "metadata", "ownerReferences").map((owner) => ({
      ...splitApiVersion(stringAt(owner, "apiVersion") ?? ""),
      kind: stringAt(owner, "kind") ?? "",
      name: stringAt(owner, "name") ?? "",
      uid: stringAt(owner, "uid") ?? "",
      isController: valueAt(owner, "controller") === true,
    })),
    readiness: readinessOf(object, qualifiedKind(type)),
    spec: isSameKind(type, APPLICATION) ? mapAt(object, "spec") : undefined,
  };
}

export function isSameKind(left: GroupKind, right: GroupKind): boolean {
  return left.kind === right.kind && left.group === right.group;
}

/** `Deployment.apps`, or `Service` in the built-in group. */
export function qualifiedKind({ group, kind }: GroupKind): string {
  return group === "" ? kind : `${kind}.${group}`;
}

/** Equal for one object in any version. */
export function memberKey({ group, kind, namespace, name }: Member): string {
  return JSON.stringify([group, kind, namespace, name]);
}

export function describeMember(object: { kind: string; name: string; namespace?: string | undefined }): string {
  return `${object.kind}/${object.name}${object.namespace ? ` in ${object.namespace}` : ""}`;
}

export function compareMembers(left: Member, right: Member): number {
  const field = (["kind", "group", "namespace", "name"] as const).find((name) => left[name] !== right[name]);
  return field === undefined ? 0 : compareStrings(left[field], right[field]);
}
