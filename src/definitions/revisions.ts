import { createHash } from "node:crypto";
import { unlessNotFound } from "../kube/errors.js";
import { resourcePath } from "../kube/paths.js";
import { clusterSource, listAll } from "../kube/source.js";
import type { KubeClient } from "../kube/types.js";
import { canonicalJson } from "../values/json.js";
import { mapAt, stringAt, valueAt } from "../values/path.js";
import type { Value, Values } from "../values/value.js";
import { REVISIONS } from "./crds/revision.js";

const FORMAT = 1;

/** A form of an ApplicationDefinition that has been in service. It has no owner, so it outlives the definition. */
export interface Revision {
  name: string;
  resourceVersion: string;
  definition: string;
  kind: string;
  sequence: number;
  uid: string;
  generation: number;
  application: Values;
  release: Values;
}

/** Every revision in a format that we know, the latest first. None if their CRD is not installed. */
export async function listRevisions(client: KubeClient): Promise<Revision[]> {
  const objects = (await unlessNotFound(listAll(clusterSource(client, REVISIONS)))) ?? [];
  const revisions = objects.filter((object) => valueAt(object, "spec", "format") === FORMAT).map(readRevision);
  return revisions.sort((left, right) => right.sequence - left.sequence);
}

function readRevision(object: Values): Revision {
  const spec = mapAt(object, "spec");
  return {
    name: stringAt(object, "metadata", "name") ?? "",
    resourceVersion: stringAt(object, "metadata", "resourceVersion") ?? "",
    definition: stringAt(spec, "definition") ?? "",
    kind: stringAt(spec, "application", "kind") ?? "",
    sequence: Number(spec?.sequence ?? 0),
    uid: stringAt(spec, "uid") ?? "",
    generation: Number(spec?.generation ?? 0),
    application: mapAt(spec, "application") ?? {},
    release: mapAt(spec, "release") ?? {},
  };
}

/** The ApplicationDefinition as it was in a revision, with the metadata that it has now. */
export function restoreRevision(object: Values, { application, release }: Revision): Values {
  return { ...object, spec: { ...mapAt(object, "spec"), application, release } };
}

/** The name of the revision that holds a definition's present form. Equal forms have equal names. */
export function revisionNameOf(object: Values): string {
  const content = contentOf(object);
  const hash = createHash("sha256").update(canonicalJson(content)).digest("hex").slice(0, 16);
  // An object's name has at most 253 characters, and no dash after a dot.
  const prefix = content.definition.slice(0, 200).replace(/\.$/, "");
  return `${prefix}-${hash}`;
}

function contentOf(object: Values): { format: number; definition: string; application: Value; release: Value } {
  const { application = {}, release = {} } = mapAt(object, "spec") ?? {};
  return { format: FORMAT, definition: stringAt(object, "metadata", "name") ?? "", application, release };
}

/** Makes the definition's present form its latest revision. Fails with 409 if `revisions` is out of date. */
export async function keepRevision(client: KubeClient, object: Values, revisions: readonly Revision[]): Promise<void> {
  const uid = stringAt(object, "metadata", "uid") ?? "";
  const generation = Number(valueAt(object, "metadata", "generation"));
  const content = contentOf(object);
  const { definition, application } = content;
  const name = revisionNameOf(object);

  const related = revisions.filter(
    (kept) => kept.definition === definition || kept.kind === stringAt(application, "kind"),
  );
  const existing = related.find((kept) => kept.name === name);
  // Another replica has seen a later form than we have. Ours is still kept, but must not count as the latest.
  const isOvertaken = related.some((kept) => kept.uid === uid && kept.generation > generation);
  // Deleting an ApplicationVersions brings back an earlier form, with the uid and generation that it had then.
  const isLatest = existing === related[0] && existing?.uid === uid && existing.generation === generation;
  if (existing && (isOvertaken || isLatest)) return;

  const sequence = isOvertaken ? 0 : (related[0]?.sequence ?? 0) + 1;
  const body = {
    apiVersion: `${REVISIONS.group}/${REVISIONS.version}`,
    kind: "ApplicationDefinitionRevision",
    metadata: { name, ...(existing && { resourceVersion: existing.resourceVersion }) },
    spec: { ...content, sequence, uid, generation },
  };
  const path = resourcePath({ ...REVISIONS, name: existing?.name });
  await client.request({ method: existing ? "PUT" : "POST", path, body });
}
