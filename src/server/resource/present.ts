import { hasStatus } from "../../kube/errors.js";
import { stringAt } from "../../values/path.js";
import type { Values } from "../../values/value.js";
import type { Scope } from "../types.js";
import { applicationOf, shellOf } from "./releases.js";
import { TABLE_COLUMNS, tableRow } from "./table.js";

/** One item of a list, in the form that the caller asked for. Metadata alone needs no conversion, and never fails. */
export function presentItem(scope: Scope, release: Values): Values {
  return scope.representation.form === "metadata"
    ? presentShell(scope, release)
    : shape(scope, applicationOf(scope, release));
}

/** As `presentItem`, but a release that cannot be converted is shown without a spec, and the caller is warned. */
export function presentItemOrShell(scope: Scope, release: Values): Values {
  try {
    return presentItem(scope, release);
  } catch (error) {
    if (!hasStatus(error, 410, 500)) throw error;
    scope.call.warnings.add(error.message);
    return presentShell(scope, release);
  }
}

/** An answer that is one application. */
export function present(scope: Scope, release: Values, asItem = presentItem): Values {
  const item = asItem(scope, release);
  if (scope.representation.form !== "table") return item;
  const { head, itemsKey } = listFrame(scope, {
    resourceVersion: stringAt(release, "metadata", "resourceVersion") ?? "",
  });
  return { ...head, [itemsKey]: [item] };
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

function presentShell(scope: Scope, release: Values): Values {
  const shell = shellOf(scope, release);
  if (scope.representation.form !== "metadata") return shape(scope, shell);
  return { ...itemType(scope), metadata: shell.metadata ?? {} };
}

function shape(scope: Scope, application: Values): Values {
  if (scope.representation.form === "whole") return application;
  const included = scope.call.query.includeObject;
  const metadataOnly = { ...itemType(scope), metadata: application.metadata ?? {} };
  return tableRow(application, included === "Object" ? application : included === "None" ? null : metadataOnly);
}
