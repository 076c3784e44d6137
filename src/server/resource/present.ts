import { hasStatus } from "../../kube/errors.js";
import { withSpec } from "../../releases/application.js";
import { listAt, mapAt, stringAt } from "../../values/path.js";
import { filterKeys, type Values } from "../../values/value.js";
import type { Scope } from "../types.js";
import { fitsMainThread } from "../work/work.js";
import { specOf } from "./read.js";
import { shellOf } from "./releases.js";
import { TABLE_COLUMNS, tableRow } from "./table.js";

/** One item of a list, in the form that the caller asked for. Metadata alone needs no conversion, and never fails. */
export async function presentItem(scope: Scope, release: Values): Promise<Values> {
  const spec = scope.representation.form === "metadata" ? undefined : await specOf(scope, release);
  return itemOf(scope, release, spec);
}

/** As `presentItem`, but a release that cannot be converted is shown without a spec, and the caller is warned. */
export async function presentItemOrShell(scope: Scope, release: Values): Promise<Values> {
  try {
    return await presentItem(scope, release);
  } catch (error) {
    if (!hasStatus(error, 410, 429, 500)) throw error;
    scope.call.warnings.add(error.message);
    return itemOf(scope, release, undefined);
  }
}

/** An answer that is one application. */
export async function present(scope: Scope, release: Values, asItem = presentItem): Promise<Values> {
  const item = await asItem(scope, release);
  if (scope.representation.form !== "table") return item;
  const { head, itemsKey } = listFrame(scope, {
    resourceVersion: stringAt(release, "metadata", "resourceVersion") ?? "",
  });
  return { ...head, [itemsKey]: [item] };
}

/** As `present`, for a release whose spec has been worked out already. */
export function presentWithSpec(scope: Scope, release: Values, spec: Values): Promise<Values> {
  return present(scope, release, () => itemOf(scope, release, spec));
}

/** What stands around the items of a list. */
export function listFrame(scope: Scope, metadata: Values): { head: Values; itemsKey: string } {
  const { form, apiVersion } = scope.representation;
  if (form === "table") {
    return { head: { apiVersion, kind: "Table", metadata, columnDefinitions: TABLE_COLUMNS }, itemsKey: "rows" };
  }
  const { apiVersion: itemVersion, kind } = itemType(scope);
  return { head: { apiVersion: itemVersion, kind: `${kind}List`, metadata }, itemsKey: "items" };
}

/** The object of a BOOKMARK event. */
export function presentBookmark(scope: Scope, metadata: Values): Values {
  return scope.representation.form === "table"
    ? { ...listFrame(scope, metadata).head, rows: [] }
    : { ...itemType(scope), metadata };
}

function itemType({ backend, definition, version, representation }: Scope): { apiVersion: string; kind: string } {
  if (representation.form === "whole") return { apiVersion: `${backend.group}/${version.name}`, kind: definition.kind };
  return { apiVersion: representation.apiVersion, kind: "PartialObjectMetadata" };
}

async function itemOf(scope: Scope, release: Values, spec: Values | undefined): Promise<Values> {
  const shell = shellOf(scope, release);
  if (scope.representation.form === "metadata")
    return { ...itemType(scope), metadata: metadataForGarbageCollector(shell, release) };
  const application = withConditions(shell, await addedConditions(scope, release));
  return asWholeOrTableRow(scope, spec === undefined ? application : withSpec(application, spec));
}

/**
 * The garbage collector reads metadata alone, and takes an application and its release for one object. An owner that
 * only the application named would wait for ever in a foreground deletion, so it is shown only the release's owners.
 */
function metadataForGarbageCollector(shell: Values, release: Values): Values {
  const ownerReferences = listAt(release, "metadata", "ownerReferences");
  const metadata = filterKeys(mapAt(shell, "metadata"), (key) => key !== "ownerReferences");
  return ownerReferences.length === 0 ? metadata : { ...metadata, ownerReferences };
}

/** The conditions of an application that are not Flux's. */
async function addedConditions({ backend, definition }: Scope, release: Values): Promise<Values[]> {
  const workloads = backend.workloads?.conditionOf(release);
  const migrated = await backend.rollout?.conditionOf(definition, release, fitsMainThread);
  return [workloads, migrated].filter((condition) => condition !== undefined);
}

function withConditions(application: Values, added: Values[]): Values {
  if (added.length === 0) return application;
  const conditions = [...listAt(application, "status", "conditions"), ...added];
  return { ...application, status: { ...mapAt(application, "status"), conditions } };
}

function asWholeOrTableRow(scope: Scope, application: Values): Values {
  if (scope.representation.form === "whole") return application;
  const included = scope.call.query.includeObject;
  const metadataOnly = { ...itemType(scope), metadata: application.metadata ?? {} };
  return tableRow(application, included === "Object" ? application : included === "None" ? null : metadataOnly);
}
