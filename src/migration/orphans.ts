import type { KindNames } from "../definitions/catalog-state.js";
import { FIRST_VERSION } from "../definitions/definition.js";
import { listRevisions } from "../definitions/revisions.js";
import { objectKey } from "../kube/informer.js";
import type { KubeClient } from "../kube/types.js";
import { groupSelector, KIND_LABEL } from "../releases/identity.js";
import { groupBy } from "../host/group-by.js";
import { stringAt } from "../values/path.js";
import { type Fleet, listReleases } from "./survey.js";

/** A kind that has releases and no definition. Its names are those of its last revision, if one was kept. */
export interface OrphanedKind extends KindNames {
  releases: { key: string; version: string }[];
}

/** The releases that are labelled as applications of a kind that none of `defined` has. */
export async function findOrphans(
  fleet: Fleet & { client: KubeClient },
  defined: readonly string[],
): Promise<OrphanedKind[]> {
  const selector = [...groupSelector(fleet.group), { key: KIND_LABEL, operator: "exists", values: [] } as const];
  const labelValues = defined.filter((kind) => /^[a-z][a-z0-9]{0,62}$/i.test(kind));
  const others = labelValues.length > 0 ? [{ key: KIND_LABEL, operator: "notin", values: labelValues } as const] : [];
  const found: { kind: string; key: string; stamp: string | undefined }[] = [];
  for await (const release of listReleases(fleet, [...selector, ...others])) {
    const kind = stringAt(release, "metadata", "labels", KIND_LABEL) ?? "";
    const stamp = stringAt(release, "spec", "values", "_version");
    if (!defined.includes(kind)) found.push({ kind, key: objectKey(release), stamp });
  }
  if (found.length === 0) return [];

  const revisions = await listRevisions(fleet.client);
  return [...groupBy(found, ({ kind }) => kind)].map(([kind, releases]) => {
    const latest = revisions.find((revision) => revision.kind === kind);
    const legacy = stringAt(latest?.application, "legacyDefault") ?? FIRST_VERSION;
    return {
      kind,
      name: latest?.definition ?? kind.toLowerCase(),
      plural: stringAt(latest?.application, "plural") ?? "",
      releases: releases.map(({ key, stamp = legacy }) => ({ key, version: stamp })),
    };
  });
}
