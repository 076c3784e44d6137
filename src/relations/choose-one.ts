import { CozyschemaError } from "../errors/errors.js";
import { didYouMean } from "../errors/did-you-mean.js";
import type { ObjectName } from "./kind-names.js";
import { describeMember, type Member } from "./member.js";

/** Where to look for a named object. */
export interface NamespaceScope {
  /** In a cluster the default is `default`; in manifests, any namespace. */
  namespace?: string | undefined;
  allNamespaces?: boolean | undefined;
}

/** The one object with a name, among objects of one kind. */
export function chooseOne(members: readonly Member[], wanted: ObjectName, place: NamespaceScope): Member {
  const namespace = place.allNamespaces ? undefined : place.namespace || undefined;
  const within = members.filter((member) => namespace === undefined || [namespace, ""].includes(member.namespace));
  const [first, ...others] = within.filter(({ name }) => name === wanted.name);
  if (first === undefined) {
    const hint = didYouMean(wanted.name, new Set(within.map(({ name }) => name)));
    throw new CozyschemaError("cluster", `there is no ${describeMember({ ...wanted, namespace })}${hint}`);
  }
  if (others.length === 0) return first;
  const namespaces = [first, ...others].map((member) => member.namespace || "(none)").join(", ");
  throw new CozyschemaError(
    "cluster",
    `${describeMember(wanted)} is in several namespaces; choose one of ${namespaces}`,
  );
}
