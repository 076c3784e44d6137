// OpenAPI v2 (Swagger), made from our v3 documents. Terraform's and OpenTofu's `kubernetes_manifest` read only this one.
import { listAt, mapAt, stringAt } from "../../values/path.js";
import { filterKeys, isMap, type Value, type Values } from "../../values/value.js";

const NOT_IN_V2 = new Set(["allOf", "anyOf", "oneOf", "not", "nullable", "default"]);
const STRUCTURE = new Set(["type", "properties", "required", "items"]);

/** One document for all versions. Each of `documents` is the v3 document of one. */
export function toOpenApiV2(title: string, documents: readonly Values[]): Values {
  const paths: Values = {};
  const definitions: Values = {};
  for (const document of documents) {
    const version = stringAt(document, "info", "version") ?? "";
    Object.assign(
      paths,
      mapValues(document.paths, (item) => pathItem(item, version)),
    );
    Object.assign(definitions, mapValues(mapAt(document, "components", "schemas"), schemaInV2));
  }
  return { swagger: "2.0", info: { title, version: "unversioned" }, paths, definitions };
}

/**
 * Where v2 cannot say what a value may be, it says less, so that no client refuses what we accept. The rules are those
 * for a CRD: https://kubernetes.io/docs/tasks/extend-kubernetes/custom-resources/custom-resource-definitions/#compatibility-with-openapi-v2
 */
function schemaInV2(given: Value | undefined): Values {
  const source = mapAt(given) ?? {};
  // v3 allows nothing beside a reference, so one with a description is wrapped in `allOf`.
  const reference = stringAt(source, "$ref") ?? stringAt(source, "allOf", 0, "$ref");
  const isOpen = source.nullable === true || source["x-kubernetes-preserve-unknown-fields"] === true;
  const schema = filterKeys(source, (key) => !NOT_IN_V2.has(key) && !(isOpen && STRUCTURE.has(key)));
  if (reference !== undefined) schema.$ref = reference.replace("#/components/schemas/", "#/definitions/");
  if (isMap(schema.properties)) schema.properties = mapValues(schema.properties, schemaInV2);
  for (const key of ["items", "additionalProperties"]) if (isMap(schema[key])) schema[key] = schemaInV2(schema[key]);
  if (Array.isArray(schema.required)) {
    const mayBeNull = (key: Value): boolean => typeof key === "string" && !!mapAt(source, "properties", key)?.nullable;
    schema.required = schema.required.filter((key) => !mayBeNull(key));
  }
  return schema;
}

function pathItem(item: Value, version: string): Values {
  return mapValues(item, (part) => (Array.isArray(part) ? part.map(parameter) : operation(mapAt(part) ?? {}, version)));
}

function operation({ requestBody, responses, ...rest }: Values, version: string): Values {
  const accepted = mapAt(requestBody, "content");
  const body = accepted && { name: "body", in: "body", required: true, schema: schemaOfContent(accepted) };
  const [success] = Object.values(mapAt(responses) ?? {});
  return {
    ...rest,
    // Here the operations of all versions share one document.
    operationId: `${stringAt(rest, "operationId")}_${version}`,
    ...(accepted && { consumes: Object.keys(accepted) }),
    produces: Object.keys(mapAt(success, "content") ?? {}),
    parameters: [...(body ? [body] : []), ...listAt(rest, "parameters").map(parameter)],
    responses: mapValues(responses, (response) => ({
      description: stringAt(response, "description") ?? "",
      schema: schemaOfContent(mapAt(response, "content") ?? {}),
    })),
  };
}

function parameter(given: Value): Values {
  const { schema, ...rest } = mapAt(given) ?? {};
  return { ...rest, ...mapAt(schema) };
}

/** All media types of one body have the same schema. */
function schemaOfContent(content: Values): Values {
  return schemaInV2(mapAt(Object.values(content), 0, "schema"));
}

function mapValues(map: Value | undefined, change: (value: Value) => Value): Values {
  return Object.fromEntries(Object.entries(mapAt(map) ?? {}).map(([key, value]) => [key, change(value)]));
}
