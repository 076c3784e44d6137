import { createConverter } from "../conversion/converter.js";
import type { Converter, VersionSource } from "../conversion/types.js";
import { unlessRefused } from "../errors/errors.js";
import { parseJson, stringifyJson } from "../values/json.js";
import { isDns1035Label } from "../apimachinery/names.js";
import { formatPath, listAt, stringAt, valueAt } from "../values/path.js";
import { isMap, type Value, type Values } from "../values/value.js";
import { FieldReader, type Locate } from "./field-reader.js";
import { pluralOf } from "./plural.js";
import type { Definition } from "./types.js";
import { readVersionSource, versionFields } from "./version-source.js";

/** The one version of a definition that has no `versions`, and the one that Cozystack's dashboard writes to. */
export const FIRST_VERSION = "v1alpha1";

/** The fields of `spec.application` that Cozystack's own CRD lacks. Beside it, an ApplicationVersions holds them. */
export const VERSIONED_FIELDS = ["legacyDefault", "versions", "views"];

/** Checks an ApplicationDefinition and compiles its versions. */
export function parseDefinition(object: Values): Definition {
  return { ...definitionNames(object), object, converter: createConverter(definitionVersions(object)) };
}

function definitionNames(object: Values): Omit<Definition, "object" | "converter"> {
  const fields = readerOf(object);
  const application = fields.child("spec").child("application");
  const kind = application.requiredString("kind");
  if (!isDns1035Label(kind.toLowerCase())) application.fail("kind", "must be a name such as Postgres");
  const resourceName = (key: string): string => {
    const name = application.requiredString(key);
    return isDns1035Label(name) ? name : application.fail(key, "must be lower-case letters, digits and dashes");
  };
  return {
    name: fields.child("metadata").requiredString("name"),
    kind,
    singular: resourceName("singular"),
    plural: resourceName("plural"),
    prefix: fields.child("spec").child("release").string("prefix") ?? "",
  };
}

/** The versions that an ApplicationDefinition declares, not yet compiled. */
export function definitionVersions(object: Values): VersionSource[] {
  const application = readerOf(object).child("spec").child("application");
  const versions = application.children("versions");
  if (versions.length === 0) return [onlyVersion(application)];

  const legacyDefault = application.string("legacyDefault") || undefined;
  const sources = versions.map((fields) => readVersionSource(fields, "name", fields.string("name") === legacyDefault));
  if (legacyDefault !== undefined && !sources.some((source) => source.legacyDefault)) {
    application.fail("legacyDefault", "must name one of the versions");
  }
  return sources;
}

/** The names of the versions that a definition wants served, as far as they can be read from one that is broken. */
export function offeredVersions(object: Values): string[] {
  const versions = listAt(object, "spec", "application", "versions");
  if (versions.length === 0) return [FIRST_VERSION];
  return versions
    .filter((version) => valueAt(version, "served") !== false)
    .map((version) => stringAt(version, "name") ?? "")
    .filter(isDns1035Label);
}

function onlyVersion(application: FieldReader): VersionSource {
  const text = application.string("openAPISchema")?.trim();
  const schema = text ? parseSchema(text) : { type: "object" };
  if (!isMap(schema)) application.fail("openAPISchema", "must be a JSON object");
  const version = { name: FIRST_VERSION, storage: true, schema };
  return readVersionSource(new FieldReader(version, () => application.locate(["openAPISchema"])), "name", false);
}

function parseSchema(text: string): Value {
  return unlessRefused(() => parseJson(text)) ?? null;
}

/** A definition in a cluster has no lines, so a place is its field, and for a template the line within that. */
function readerOf(object: Values): FieldReader {
  const name = stringAt(object, "metadata", "name") ?? "";
  const locate: Locate = (path, within) => ({ file: `ApplicationDefinition/${name} ${formatPath(path)}`, ...within });
  return new FieldReader(object, locate);
}

/** The fields of a definition's `spec.application` that a package decides. Those that are absent must be removed. */
export function definitionFields(converter: Converter): Values {
  const { versions } = converter;
  const shown = shownVersion(converter);
  const fields: Values = { openAPISchema: stringifyJson(versions.find(({ name }) => name === shown)?.schema ?? {}) };
  if (versions.every(({ name, served, deprecated }) => name === FIRST_VERSION && served && !deprecated)) return fields;

  const legacyDefault = versions.find((version) => version.legacyDefault)?.name;
  return { ...fields, ...(legacyDefault !== undefined && { legacyDefault }), versions: versions.map(versionFields) };
}

/** The version that Cozystack's dashboard reads and writes. */
export function shownVersion({ versions, storageVersion }: Converter): string {
  return versions.find(({ name, served }) => name === FIRST_VERSION && served)?.name ?? storageVersion;
}

/** The ApplicationDefinition of a package that has none yet, named as Cozystack names its own. */
export function defaultDefinition(name: string, converter: Converter): Values {
  const words = name.split(/[^a-zA-Z0-9]+/);
  const kind = words.map((word) => word.charAt(0).toUpperCase() + word.slice(1)).join("");
  const singular = kind.toLowerCase();
  const source = `cozystack-${name}-application-default-${name}`;
  return {
    apiVersion: "cozystack.io/v1alpha1",
    kind: "ApplicationDefinition",
    metadata: { name },
    spec: {
      application: { kind, singular, plural: pluralOf(singular), ...definitionFields(converter) },
      release: { prefix: `${name}-`, chartRef: { kind: "ExternalArtifact", name: source, namespace: "cozy-system" } },
    },
  };
}
