import { badRequest, type KubeError } from "../../kube/errors.js";
import { formatPath, listAt, mapAt, type Path, stringAt, valueAt } from "../../values/path.js";
import { isMap, type Value, type Values } from "../../values/value.js";
import { METADATA_FIELDS, OWNER_REFERENCE_FIELDS } from "../discovery/openapi-schemas.js";
import { invalid, invalidApplication, invalidValue } from "../failures.js";
import type { NamespacedScope, Scope } from "../types.js";
import type { Decoded } from "./decode.js";
import type { WriteOptions } from "./options.js";

/** `appVersion` is in manifests that were written for Cozystack, which ignores it too. */
const TOP_LEVEL_FIELDS = ["apiVersion", "kind", "metadata", "spec", "status", "appVersion"];
const MAX_COMPLAINTS = 100;

/**
 * Checks that what a client sent, or what its patch gave, is an application of this kind in this namespace, and applies
 * `fieldValidation`. The spec is passed on as it is: admitting it is the converter's job.
 */
export function readSubmitted(scope: NamespacedScope, { value, complaints }: Decoded, options: WriteOptions): Values {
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
  const all = [...complaints, ...unknown].slice(0, MAX_COMPLAINTS);
  if (all.length > 0 && options.fieldValidation === "Strict")
    throw undecodable(scope, `strict decoding error: ${all.join(", ")}`);
  if (options.fieldValidation === "Warn") for (const complaint of all) scope.call.warnings.add(complaint);
  const { apiVersion = "", kind = "", spec = null } = value;
  return { apiVersion, kind, metadata, ...(spec !== null && { spec }) };
}

function checkType(scope: Scope, object: Values): void {
  const expected = `${scope.backend.group}/${scope.version.name}`;
  const [apiVersion, kind] = [stringAt(object, "apiVersion") ?? "", stringAt(object, "kind") ?? ""];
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
function readMetadata(scope: Scope, given: Value): Values {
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

export function unknownFields({ version }: Scope, object: Values): Path[] {
  const strangers = (path: Path, known: readonly string[]): Path[] => {
    const keys = Object.keys(mapAt(object, ...path) ?? {}).filter((key) => !known.includes(key));
    return keys.sort().map((key) => [...path, key]);
  };
  const owners = listAt(object, "metadata", "ownerReferences");
  const inSpec = version.compiled.unknownFields(object.spec ?? {}).map((path) => ["spec", ...path]);
  const pruned = [...strangers([], TOP_LEVEL_FIELDS), ...inSpec];
  return [
    ...strangers(["metadata"], Object.keys(METADATA_FIELDS)),
    ...owners.flatMap((_, index) =>
      strangers(["metadata", "ownerReferences", index], Object.keys(OWNER_REFERENCE_FIELDS)),
    ),
    ...pruned.sort((left, right) => (formatPath(left) < formatPath(right) ? -1 : 1)),
  ];
}

function undecodable({ definition: { kind }, version, call }: Scope, why: string): KubeError {
  if (call.method === "PATCH") return invalid({ group: "", kind: "", name: "" }, [invalidValue("patch", "", why)]);
  return badRequest(`${kind} in version "${version.name}" cannot be handled as a ${kind}: ${why}`);
}
