import { badRequest, type KubeError, STALE_OBJECT } from "../../kube/errors.js";
import { formatPath, listAt, mapAt, type Path, stringAt, valueAt } from "../../values/path.js";
import { isMap, type Value, type Values } from "../../values/value.js";
import { METADATA_FIELDS, OWNER_REFERENCE_FIELDS } from "../discovery/openapi-schemas.js";
import { conflict, invalidObject, invalidApplication, invalidValue } from "../failures.js";
import type { WorkScope } from "../types.js";
import type { Decoded } from "./decode.js";
import type { WriteOptions } from "./options.js";

/** `appVersion` is in manifests that were written for Cozystack, which ignores it too. */
const TOP_LEVEL_FIELDS = ["apiVersion", "kind", "metadata", "spec", "status", "appVersion"];
const MAX_STRICT_ERRORS = 100;

/**
 * Checks that what a client sent, or what its patch gave, is an application of this kind in this namespace, and applies
 * `fieldValidation`. The spec is passed on as it is: admitting it is the converter's job.
 */
export function readSubmitted(scope: WorkScope, { value, strictErrors }: Decoded, options: WriteOptions): Values {
  if (!isMap(value)) throw undecodable(scope, "the body is not an object");
  checkType(scope, value);
  const metadata = readMetadata(scope, value.metadata ?? {});
  if ((stringAt(metadata, "namespace") || scope.namespace) !== scope.namespace) {
    throw badRequest("the namespace of the provided object does not match the namespace sent on the request");
  }
  const reserved = Object.keys(mapAt(value, "spec") ?? {}).find((key) => key.startsWith("_"));
  if (reserved !== undefined) {
    throw badRequest(`spec.${reserved} cannot be set: keys that start with "_" are reserved for the platform`);
  }

  const unknown = unknownFields(scope, value).map((path) => `unknown field ${JSON.stringify(formatPath(path))}`);
  const all = [...strictErrors, ...unknown].slice(0, MAX_STRICT_ERRORS);
  if (all.length > 0 && options.fieldValidation === "Strict")
    throw undecodable(scope, `strict decoding error: ${all.join(", ")}`);
  if (options.fieldValidation === "Warn") for (const strictError of all) scope.call.warnings.add(strictError);
  const { apiVersion = "", kind = "", spec = null } = value;
  return { apiVersion, kind, metadata, ...(spec !== null && { spec }) };
}

export function assertSameName(application: Values, name: string): void {
  const given = stringAt(application, "metadata", "name") ?? "";
  if (given !== name)
    throw badRequest(`the name of the object (${given}) does not match the name on the URL (${name})`);
}

/** Fails with 409 if the application names a resourceVersion that is no longer the release's. */
export function assertFresh(scope: WorkScope, application: Values, release: Values): void {
  const wanted = stringAt(application, "metadata", "resourceVersion");
  if (wanted && wanted !== stringAt(release, "metadata", "resourceVersion")) {
    throw conflict(scope, stringAt(application, "metadata", "name") ?? "", STALE_OBJECT);
  }
}

function checkType(scope: WorkScope, object: Values): void {
  const expected = `${scope.backend.group}/${scope.version.name}`;
  const apiVersion = stringAt(object, "apiVersion") ?? "";
  const kind = stringAt(object, "kind") ?? "";
  if (kind === "") throw undecodable(scope, "Object 'Kind' is missing");
  if (apiVersion !== expected) {
    throw badRequest(
      `the API version in the data (${apiVersion}) does not match the expected API version (${expected})`,
    );
  }
  if (kind !== scope.definition.kind) {
    const name = stringAt(object, "metadata", "name") ?? "";
    throw invalidApplication(scope, name, [invalidValue("kind", kind, `must be ${scope.definition.kind}`)]);
  }
}

/** Metadata with the right types throughout. As in Go, null is the same as nothing, and an empty label value. */
function readMetadata(scope: WorkScope, given: Value): Values {
  const read = (value: Value, schema: Value | undefined, path: Path): Value => {
    const type = stringAt(schema, "type");
    const actual = Array.isArray(value) ? "array" : Number.isInteger(value) ? "integer" : typeof value;
    if (value === null && type === "string") return "";
    if (value === null || actual !== type) throw undecodable(scope, `${formatPath(path)} must be of type ${type}`);
    if (Array.isArray(value)) return value.map((item, index) => read(item, valueAt(schema, "items"), [...path, index]));
    if (!isMap(value) || valueAt(schema, "x-kubernetes-preserve-unknown-fields")) return value;
    const entries = Object.entries(value).flatMap(([key, item]): [string, Value][] => {
      const inner =
        (item === null ? undefined : valueAt(schema, "properties", key)) ?? valueAt(schema, "additionalProperties");
      return inner === undefined ? [] : [[key, read(item, inner, [...path, key])]];
    });
    return Object.fromEntries(entries);
  };
  return mapAt(read(given, { type: "object", properties: METADATA_FIELDS }, ["metadata"])) ?? {};
}

export function unknownFields({ version }: WorkScope, object: Values): Path[] {
  const unknownKeys = (path: Path, known: readonly string[]): Path[] => {
    const keys = Object.keys(mapAt(object, ...path) ?? {}).filter((key) => !known.includes(key));
    return keys.sort().map((key) => [...path, key]);
  };
  const owners = listAt(object, "metadata", "ownerReferences");
  const inSpec = version.compiled.unknownFields(object.spec ?? {}).map((path) => ["spec", ...path]);
  const pruned = [...unknownKeys([], TOP_LEVEL_FIELDS), ...inSpec];
  return [
    ...unknownKeys(["metadata"], Object.keys(METADATA_FIELDS)),
    ...owners.flatMap((_, index) =>
      unknownKeys(["metadata", "ownerReferences", index], Object.keys(OWNER_REFERENCE_FIELDS)),
    ),
    ...pruned.sort((left, right) => (formatPath(left) < formatPath(right) ? -1 : 1)),
  ];
}

function undecodable({ definition: { kind }, version, call }: WorkScope, why: string): KubeError {
  if (call.method === "PATCH")
    return invalidObject({ group: "", kind: "", name: "" }, [invalidValue("patch", "", why)]);
  return badRequest(`${kind} in version "${version.name}" cannot be handled as a ${kind}: ${why}`);
}
