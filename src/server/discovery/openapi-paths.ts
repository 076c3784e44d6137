import type { Values } from "../../values/value.js";
import { JSON_TYPE, YAML_TYPE } from "../http/media.js";
import { PATCH_TYPES } from "../resource/patch.js";
import { type GroupVersionKind, metaReference, reference } from "./openapi-schemas.js";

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
  const [one, many, status] = [reference(schemaName), reference(`${schemaName}List`), metaReference("Status")];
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
