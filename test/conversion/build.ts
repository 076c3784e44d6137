import { createConverter } from "../../src/conversion/converter.js";
import { readApplicationSchemas } from "../../src/definitions/application-schema.js";
import { readPackage } from "../../src/definitions/package.js";
import { stringifyJson } from "../../src/values/json.js";
import { conformancePath } from "../support/files.js";

export const string = { type: "string" };
export const integer = { type: "integer" };
export const boolean = { type: "boolean" };
export const object = (properties, more = {}) => ({ type: "object", properties, ...more });
export const list = (items, more = {}) => ({ type: "array", items, ...more });
export const map = (additionalProperties, more = {}) => ({ type: "object", additionalProperties, ...more });

export function applicationSchema(spec) {
  return stringifyJson({ apiVersion: "cozystack.io/v1", kind: "ApplicationSchema", metadata: { name: "app" }, spec });
}

/** A converter for the given ApplicationSchema specs. */
export function converterOf(specs, options?) {
  const sources = specs.map(
    (spec) => readApplicationSchemas(applicationSchema(spec), `${spec.version}.yaml`)[0].version,
  );
  return createConverter(sources, options);
}

/** A converter from v1alpha1 to the storage version v1, given the properties of each. */
export function twoVersions(old, current, conversion = {}) {
  return converterOf([
    { version: "v1alpha1", legacyDefault: true, schema: object(old), conversion },
    { version: "v1", storage: true, schema: object(current) },
  ]);
}

/** One of the shape changes from Cozystack's history, with v1alpha1 as the version of releases that have no stamp. */
export async function realPackage(name: string) {
  const { versions } = await readPackage(conformancePath("migrations", name));
  return createConverter(versions.map((version) => ({ ...version, legacyDefault: version.name === "v1alpha1" })));
}

export function write(converter, spec, version: string, previous?) {
  return converter.write({ spec, version, previous }).stored;
}

/** What a client does: read, change, write. */
export function edit(converter, stored, version: string, change: (spec) => unknown) {
  const spec = structuredClone(converter.read(stored, version));
  change(spec);
  return write(converter, spec, version, stored);
}

/** Gives nothing for a write that is refused because it leaves open which item is which. */
export function unlessItemsAreUnclear(writing: () => unknown) {
  try {
    return writing();
  } catch (error) {
    if (/not clear which item/.test(error.message)) return undefined;
    throw error;
  }
}
