import { utf8Length } from "../../host/index.js";
import type { Declaration } from "../../cel/data/declaration.js";
import { escapeName } from "../../cel/data/names.js";
import {
  BOOL,
  BYTES,
  DOUBLE,
  DURATION,
  DYN,
  INT,
  listOf,
  mapOf,
  objectOf,
  STRING,
  TIMESTAMP,
  type Type,
} from "../../cel/types.js";
import { listAt, stringsAt } from "../../values/path.js";
import { numberAt } from "../keywords.js";
import { buildNode } from "../node.js";
import type { SchemaNode } from "../types.js";

/** What has no bound in its schema is taken to be as large as a request to kube-apiserver can be. */
export const MAX_REQUEST_BYTES = 3 * 1024 * 1024;
const MAX_CONTENT_BYTES = MAX_REQUEST_BYTES - 2;

export interface SizedDeclaration extends Declaration {
  /** The length of the shortest JSON for it, which bounds how many a request can hold. */
  readonly minBytes: number;
}

type Basics = Omit<SizedDeclaration, "nullable">;

const SCALARS = {
  boolean: { form: "boolean", type: BOOL, maxSize: 0, minBytes: 4 },
  integer: { form: "integer", type: INT, maxSize: 0, minBytes: 1 },
  number: { form: "number", type: DOUBLE, maxSize: 0, minBytes: 1 },
} satisfies Record<string, Basics>;

const FORMATS: readonly Basics[] = [
  { form: "duration", type: DURATION, maxSize: 32, minBytes: 3 },
  { form: "date", type: TIMESTAMP, maxSize: 12, minBytes: 12 },
  { form: "date-time", type: TIMESTAMP, maxSize: 32, minBytes: 21 },
];

const declarations = new WeakMap<SchemaNode, SizedDeclaration>();

/**
 * How rules see the values of a schema. `isResource` says that they are whole Kubernetes objects. The sizes are those
 * of `SchemaDeclType` in https://github.com/kubernetes/apiserver/blob/v0.35.0/pkg/cel/common/schemas.go
 */
export function declare(node: SchemaNode, isResource = node.isEmbeddedResource): SizedDeclaration {
  const build = (): SizedDeclaration => ({
    ...basicsOf(node, isResource),
    nullable: node.nullable,
    keepsQuirks: node.dialect === "crd",
  });
  if (isResource !== node.isEmbeddedResource) return build();
  const declaration = declarations.get(node) ?? build();
  declarations.set(node, declaration);
  return declaration;
}

function limitAt(node: SchemaNode, keyword: string): number | undefined {
  const limit = numberAt(node.source, keyword);
  return limit === undefined ? undefined : Math.max(limit, 0);
}

function basicsOf(node: SchemaNode, isResource: boolean): Basics {
  switch (node.type) {
    case undefined:
      return { form: "any", type: undefined, maxSize: 0, minBytes: 0 };
    case "int-or-string":
      return { form: "int-or-string", type: DYN, maxSize: longestString(node) ?? MAX_CONTENT_BYTES, minBytes: 1 };
    case "string":
      return stringBasics(node);
    case "array":
      return listBasics(node);
    case "object":
      return node.additional === undefined || node.properties.size > 0
        ? objectBasics(node, isResource)
        : mapBasics(node, declare(node.additional));
    default:
      return SCALARS[node.type];
  }
}

/** In bytes, of which a character may take four. */
function longestString(node: SchemaNode): number | undefined {
  const limit = limitAt(node, "maxLength");
  return limit === undefined ? undefined : limit * 4;
}

function stringBasics(node: SchemaNode): Basics {
  const { format } = node.source;
  if (format === "byte") {
    return { form: "byte", type: BYTES, maxSize: limitAt(node, "maxLength") ?? MAX_CONTENT_BYTES, minBytes: 2 };
  }
  const longestOption = stringsAt(node.source, "enum").reduce((most, text) => Math.max(most, utf8Length(text)), 0);
  const maxSize = longestString(node) ?? (listAt(node.source, "enum").length > 0 ? longestOption : MAX_CONTENT_BYTES);
  return FORMATS.find(({ form }) => form === format) ?? { form: "string", type: STRING, maxSize, minBytes: 2 };
}

function listBasics(node: SchemaNode): Basics {
  const element = node.items && declare(node.items);
  return {
    form: "list",
    type: element?.type && listOf(element.type),
    element,
    identifiedBy: node.listType === "atomic" ? undefined : node.listMapKeys,
    maxSize: limitAt(node, "maxItems") ?? Math.floor(MAX_CONTENT_BYTES / ((element?.minBytes ?? 0) + 1)),
    minBytes: 2,
  };
}

function mapBasics(node: SchemaNode, element: SizedDeclaration): Basics {
  const maxSize = limitAt(node, "maxProperties") ?? Math.floor(MAX_CONTENT_BYTES / (element.minBytes + 6));
  return { form: "map", type: element.type && mapOf(STRING, element.type), element, maxSize, minBytes: 2 };
}

/** A resource shows these to rules. Its own schemas for them count only if it declares every one. */
function withResourceFields(properties: SchemaNode["properties"]): SchemaNode["properties"] {
  const metadata = properties.get("metadata")?.properties;
  const own = [
    properties.get("apiVersion"),
    properties.get("kind"),
    metadata?.get("name"),
    metadata?.get("generateName"),
  ];
  if (own.every((field) => field?.type === "string")) return properties;
  const text = { type: "string" };
  const standard = {
    apiVersion: text,
    kind: text,
    metadata: { type: "object", properties: { name: text, generateName: text } },
  };
  return new Map([...properties, ...buildNode({ properties: standard }, "crd").properties]);
}

function objectBasics(node: SchemaNode, isResource: boolean): Basics {
  const required = new Set(stringsAt(node.source, "required"));
  const properties = new Map<string, Declaration>();
  const fields = new Map<string, Declaration>();
  const types = new Map<string, Type>();
  let minBytes = 2;
  for (const [key, child] of isResource ? withResourceFields(node.properties) : node.properties) {
    const declaration = declare(child);
    properties.set(key, declaration);
    if (declaration.type === undefined) continue;
    if (required.has(key) && child.default === undefined) minBytes += utf8Length(key) + declaration.minBytes + 4;
    const name = escapeName(key);
    if (name === undefined) continue;
    fields.set(name, declaration);
    types.set(name, declaration.type);
    // A reserved word may also be written as it is, but cost estimation does not know it so.
    if (name === `__${key}__`) types.set(key, declaration.type);
  }
  return { form: "object", type: objectOf(types), properties, fields, maxSize: 0, minBytes };
}
