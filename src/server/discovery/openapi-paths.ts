import type { Values } from "../../values/value.js";
import { APPLY_PATCH, JSON_PATCH, JSON_TYPE, MERGE_PATCH, YAML_TYPE } from "../http/media.js";
import { type GroupVersionKind, metaReference, reference } from "./openapi-schemas.js";

/**
 * Strategic merge patch is accepted and not listed. If it were, `kubectl apply` would work one out from the schema, which
 * it cannot do for free-form values.
 */
const PATCH_TYPES = [JSON_PATCH, MERGE_PATCH, APPLY_PATCH];

/** kubectl leaves validation to the server only if it finds `fieldValidation` here. */
const WRITE = queryParameters({ dryRun: "string", fieldManager: "string", fieldValidation: "string" });
const DELETE = queryParameters({ dryRun: "string", gracePeriodSeconds: "integer", propagationPolicy: "string" });
const SELECT = queryParameters({ labelSelector: "string", fieldSelector: "string" });
const LIST = queryParameters({
  limit: "integer",
  continue: "string",
  resourceVersion: "string",
  resourceVersionMatch: "string",
  watch: "boolean",
  allowWatchBookmarks: "boolean",
  sendInitialEvents: "boolean",
  timeoutSeconds: "integer",
});

function queryParameters(types: Record<string, string>): Values[] {
  return Object.entries(types).map(([name, type]) => ({ name, in: "query", schema: { type } }));
}

function pathParameter(name: string): Values {
  return { name, in: "path", required: true, schema: { type: "string" } };
}

function content(schema: Values, mediaTypes: readonly string[] = [JSON_TYPE, YAML_TYPE]): Values {
  return Object.fromEntries(mediaTypes.map((mediaType) => [mediaType, { schema }]));
}

/** The operations on one kind. `kubectl explain` finds a kind's schema through them. */
export function describePaths(type: GroupVersionKind, plural: string, schemaName: string): Values {
  const one = reference(schemaName);
  const many = reference(`${schemaName}List`);
  const status = metaReference("Status");
  const operation = (id: string, action: string, result: Values, parameters: Values[], body?: Values): Values => ({
    operationId: `${id}${type.kind}`,
    parameters,
    ...(body && { requestBody: { required: true, content: body } }),
    responses: { [action === "post" ? 201 : 200]: { description: "Success", content: content(result) } },
    "x-kubernetes-action": action,
    "x-kubernetes-group-version-kind": type,
  });
  const root = `/apis/${type.group}/${type.version}`;
  return {
    [`${root}/${plural}`]: { get: operation("listAll", "list", many, [...SELECT, ...LIST]) },
    [`${root}/namespaces/{namespace}/${plural}`]: {
      parameters: [pathParameter("namespace")],
      get: operation("listNamespaced", "list", many, [...SELECT, ...LIST]),
      post: operation("createNamespaced", "post", one, WRITE, content(one)),
      delete: operation("deleteCollectionNamespaced", "deletecollection", many, [...SELECT, ...DELETE]),
    },
    [`${root}/namespaces/{namespace}/${plural}/{name}`]: {
      parameters: [pathParameter("name"), pathParameter("namespace")],
      get: operation("readNamespaced", "get", one, []),
      put: operation("replaceNamespaced", "put", one, WRITE, content(one)),
      patch: operation("patchNamespaced", "patch", one, WRITE, content(metaReference("Patch"), PATCH_TYPES)),
      delete: operation("deleteNamespaced", "delete", status, DELETE),
    },
  };
}
