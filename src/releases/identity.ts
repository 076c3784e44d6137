import type { Definition } from "../definitions/types.js";
import type { LabelSelector } from "../kube/selectors.js";
import { stringAt } from "../values/path.js";
import type { Values } from "../values/value.js";
import type { ReleaseKey } from "./store.js";

export const HELM_RELEASES = { group: "helm.toolkit.fluxcd.io", version: "v2", plural: "helmreleases" };

export const DEFAULT_GROUP = "apps.cozystack.io";

// The keys are the same whichever API group is served.
export const KIND_LABEL = "apps.cozystack.io/application.kind";
const GROUP_LABEL = "apps.cozystack.io/application.group";
const NAME_LABEL = "apps.cozystack.io/application.name";

type Kind = Pick<Definition, "kind" | "prefix">;

export function keyOf(release: Values): ReleaseKey {
  return {
    namespace: stringAt(release, "metadata", "namespace") ?? "",
    name: stringAt(release, "metadata", "name") ?? "",
  };
}

/** The labels that make a release the application `name` of a kind. */
export function identityLabels({ kind }: Kind, name: string, group = DEFAULT_GROUP): Record<string, string> {
  return { [KIND_LABEL]: kind, [GROUP_LABEL]: group, [NAME_LABEL]: name };
}

/** Selects the releases of a kind. A selector cannot see the prefix, so check each result with `belongsTo`. */
export function releaseSelector({ kind }: Pick<Kind, "kind">, group = DEFAULT_GROUP): LabelSelector {
  return [{ key: KIND_LABEL, operator: "=", values: [kind] }, ...groupSelector(group)];
}

/** Selects the releases of every kind in an API group. */
export function groupSelector(group: string): LabelSelector {
  return [{ key: GROUP_LABEL, operator: "=", values: [group] }];
}

/** Whether a release is an application of a kind: it has the kind's labels, and a name after the kind's prefix. */
export function belongsTo(release: Values, { kind, prefix }: Kind, group = DEFAULT_GROUP): boolean {
  const { name } = keyOf(release);
  return (
    stringAt(release, "metadata", "labels", KIND_LABEL) === kind &&
    stringAt(release, "metadata", "labels", GROUP_LABEL) === group &&
    name.startsWith(prefix) &&
    name.length > prefix.length
  );
}
