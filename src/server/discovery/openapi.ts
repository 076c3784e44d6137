import { createHash } from "node:crypto";
import type { Version } from "../../conversion/types.js";
import { toCrdSchema } from "../../schema/index.js";
import { stringifyJson } from "../../values/json.js";
import type { Values } from "../../values/value.js";
import { unknownPath } from "../failures.js";
import type { Backend } from "../types.js";
import { describePaths } from "./openapi-paths.js";
import { applicationSchema, listSchema, META_SCHEMAS } from "./openapi-schemas.js";
import { toOpenApiV2 } from "./openapi-v2.js";
import { assertLoaded, type ServedKind, servedKinds, servedVersions } from "./served.js";

/** Each version's part of the document is worked out once: a version that changes is a new object. */
const parts = new WeakMap<Version, { paths: Values; schemas: Values; hash: string }>();

/** Answers `/openapi/v2`, `/openapi/v3` and `/openapi/v3/apis/GROUP/VERSION`. */
export function describeApi(backend: Backend, [, edition, ...rest]: string[]): Values {
  if (edition !== "v3" && (edition !== "v2" || rest.length > 0)) throw unknownPath();
  assertLoaded(backend.catalog);
  const versions = servedVersions(backend.catalog);
  if (edition === "v2") {
    const documents = versions.map((version) => describeVersion(backend, version));
    return toOpenApiV2(backend.group, documents);
  }
  const pathOf = (version: string): string => `apis/${backend.group}/${version}`;
  if (rest.length === 0) {
    const entries = versions.map((version): [string, Values] => {
      const serverRelativeURL = `/openapi/v3/${pathOf(version)}?hash=${fingerprint(backend, version)}`;
      return [pathOf(version), { serverRelativeURL }];
    });
    return { paths: Object.fromEntries(entries) };
  }

  const version = versions.find((name) => pathOf(name) === rest.join("/"));
  if (version === undefined) throw unknownPath();
  return describeVersion(backend, version);
}

function describeVersion(backend: Backend, version: string): Values {
  const paths: Values = {};
  const schemas = { ...META_SCHEMAS };
  for (const kind of servedKinds(backend.catalog, version)) {
    const part = partOf(backend.group, kind);
    Object.assign(paths, part.paths);
    Object.assign(schemas, part.schemas);
  }
  return { openapi: "3.0.0", info: { title: backend.group, version }, paths, components: { schemas } };
}

/** Changes whenever what is served in a version does, and is the same on every replica. */
export function fingerprint({ group, catalog }: Pick<Backend, "group" | "catalog">, version: string): string {
  const hashes = servedKinds(catalog, version).map((kind) => partOf(group, kind).hash + kind.definition.singular);
  return hashOf(hashes.sort().join());
}

function partOf(group: string, { definition, version }: ServedKind): { paths: Values; schemas: Values; hash: string } {
  let part = parts.get(version);
  if (part === undefined) {
    const type = { group, version: version.name, kind: definition.kind };
    const schemaName = [...group.split(".").reverse(), version.name, definition.kind].join(".");
    const schemas = {
      [schemaName]: applicationSchema(type, toCrdSchema(version.schema, { dialect: "helm" })),
      [`${schemaName}List`]: listSchema(type, schemaName),
    };
    const paths = describePaths(type, definition.plural, schemaName);
    part = { paths, schemas, hash: hashOf(stringifyJson([paths, schemas])) };
    parts.set(version, part);
  }
  return part;
}

function hashOf(text: string): string {
  return createHash("sha256").update(text).digest("hex").toUpperCase();
}
