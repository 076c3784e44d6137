import { withoutReservedKeys } from "../conversion/fields.js";
import { CozyschemaError, type FieldError } from "../errors/errors.js";
import { valuesFromCaller } from "../values/from-caller.js";
import type { Values } from "../values/value.js";
import { compilePackage, packageOfTexts } from "./package-source.js";
import { type Package, publicPackage } from "./public-package.js";

export interface ParsedPackage extends Package {
  /** The names of the versions, oldest first. */
  readonly versions: readonly string[];
  readonly storageVersion: string;
  /** What the version's schema refuses in these values, once they have their defaults. */
  validate(values: Values, version: string): FieldError[];
}

/** Compiles a package from the texts of its files, by their paths in it: `api/v1.yaml`, `values.yaml`. */
export function parsePackage(files: Readonly<Record<string, string>>): ParsedPackage {
  const texts = new Map(Object.entries(files));
  for (const [file, text] of texts) {
    if (typeof text !== "string") throw new CozyschemaError("usage", "must be given as text", { location: { file } });
  }
  const { converter } = compilePackage(packageOfTexts(texts));
  return {
    ...publicPackage(converter),
    versions: converter.versions.map(({ name }) => name),
    storageVersion: converter.storageVersion,
    validate(values, version) {
      const spec = withoutReservedKeys(valuesFromCaller(values, "values"));
      return converter.version(version).compiled.admit(spec).errors;
    },
  };
}
