import type { ApiResource } from "../kube/discovery.js";
import { type Parent, parentLabels } from "../kube/parent-labels.js";
import { CozyschemaError, type Location } from "../errors/errors.js";
import { mapAt, type Path } from "../values/path.js";
import { isMap, type Value, type Values } from "../values/value.js";
import { matchKinds, parseObjectName } from "./kind-names.js";
import { guessResource } from "./known-kinds.js";
import {
  type Assignment,
  assignOwners,
  assignParent,
  isSameObject,
  type LabelPlan,
  type LabelRequest,
  withDependents,
} from "./label-plan.js";
import { findInManifests, findManifestKind, type Manifests, objectsIn, readManifests } from "./manifests.js";
import { describeMember, isSameKind, type Member } from "./member.js";
import { chooseOne } from "./choose-one.js";

export interface ManifestLabelling extends LabelPlan {
  /** Sets the labels in one of the documents, or in a copy of one, and returns it. */
  edit: (document: Values, locate: (path: Path) => Location) => Values;
}

/** Plans parent labels for manifests, with no cluster. The parent need not be among them. */
export function labelManifests(documents: readonly Value[], request: LabelRequest): ManifestLabelling {
  const manifests = readManifests(documents, request.namespace);
  const planned = plan(manifests, request);
  const warnings = new Set(planned.warnings);
  const assignments = planned.assignments.map(({ child, parent }): Assignment => {
    const isNamespaced = manifests.discovery.resources.find((it) => isSameKind(it, parent))?.isNamespaced ?? true;
    if (parent.namespace || !isNamespaced || request.parentNamespace === "") return { child, parent };
    const namespace = child.namespace || "default";
    if (child.namespace === "")
      warnings.add(`${describeMember(parent)} is taken to be in default; -n gives another namespace`);
    return { child, parent: { ...parent, namespace } };
  });
  const parents = new Map<Member | undefined, Parent>(assignments.map(({ child, parent }) => [child, parent]));

  function edit(document: Values, locate: (path: Path) => Location): Values {
    for (const written of objectsIn(document)) {
      const parent = parents.get(manifests.memberOf(written));
      if (parent === undefined) continue;
      const metadata = mapAt(written.object, "metadata");
      const labels = metadata?.labels ?? {};
      if (!isMap(labels)) {
        const location = locate(["metadata", "labels"]);
        throw new CozyschemaError("invalid-values", "metadata.labels must be a map", { location });
      }
      written.object.metadata = { ...metadata, labels: { ...labels, ...parentLabels(parent) } };
    }
    return document;
  }
  return { assignments, warnings: [...warnings], edit };
}

function plan(manifests: Manifests, request: LabelRequest): LabelPlan {
  const named = request.objects.map((object) => findInManifests(manifests, parseObjectName(object), request));
  if (request.parent === undefined) {
    return assignOwners(named.length > 0 ? withDependents(named, manifests) : manifests.members, manifests, request);
  }
  const parent = findParent(manifests, request.parent, request);
  const others = manifests.members.filter((member) => !isSameObject(member, parent));
  return assignParent(named.length > 0 ? named : others, parent);
}

function findParent(manifests: Manifests, text: string, request: LabelRequest): Parent {
  const { kind, name } = parseObjectName(text);
  const resource = findParentKind(manifests, kind);
  const namespace = resource.isNamespaced ? (request.parentNamespace ?? request.namespace) : "";
  const written = manifests.members.filter((member) => isSameKind(member, resource) && member.name === name);
  const candidates = written.filter((member) => !request.parentNamespace || member.namespace === namespace);
  if (candidates.length === 0) return { ...resource, name, namespace };
  const found = chooseOne(candidates, { kind: resource.kind, name }, candidates.length > 1 ? { namespace } : {});
  return { ...found, namespace: request.parentNamespace === "" ? "" : found.namespace };
}

function findParentKind(manifests: Manifests, text: string): ApiResource {
  if (matchKinds(text, manifests.discovery.resources).length > 0) return findManifestKind(manifests, text);
  const [, kind, version, group] = /^([A-Z][A-Za-z0-9]*)\.(v\d[a-z0-9]*)\.(.*)$/.exec(text) ?? [];
  if (kind !== undefined && version !== undefined && group !== undefined) {
    return guessResource({ group, version, kind }, true);
  }
  const example = "Postgres.v1.apps.cozystack.io";
  throw new CozyschemaError(
    "usage",
    `the manifests have no kind ${JSON.stringify(text)}; write it in full, as in ${example}`,
  );
}
