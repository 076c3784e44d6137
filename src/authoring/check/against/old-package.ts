import { existsSync } from "node:fs";
import { join } from "node:path";
import { createConverter } from "../../../conversion/converter.js";
import type { Converter } from "../../../conversion/types.js";
import { FIRST_VERSION } from "../../../definitions/definition.js";
import { FieldReader } from "../../../definitions/field-reader.js";
import { type OpenPackage, openPackage } from "../../../definitions/package.js";
import { readVersionSource } from "../../../definitions/version-source.js";
import { CozyschemaError } from "../../../errors/errors.js";
import { chartSchema, optionsBehind } from "../../init/chart-schema.js";
import { checkOutPackage } from "./checkout.js";

/** A package as it was at a git revision. */
export interface OldPackage {
  ref: string;
  dir: string;
  converter: Converter;
}

/** Gives nothing if there was no such package yet. A chart that had no api/ counts as `init` would adopt it. */
export async function openOldPackage(pkg: OpenPackage, ref: string, scratch: string): Promise<OldPackage | undefined> {
  const dir = await checkOutPackage(pkg.dir, ref, scratch);
  if (dir === undefined) return undefined;
  try {
    if (existsSync(join(dir, "api"))) return { ref, dir, converter: (await openPackage(dir)).converter };
    // A schema that is only inferred from values.yaml promised nothing, so the present one stands in for it.
    const name = pkg.converter.legacyDefault ?? FIRST_VERSION;
    const present = pkg.versions.find((version) => version.name === name)?.schema;
    const hadSchema = existsSync(join(dir, "values.schema.json"));
    const schema = hadSchema || !present ? (await chartSchema(dir, optionsBehind(present, pkg))).schema : present;
    const fields = new FieldReader({ name, storage: true, schema }, () => ({}));
    return { ref, dir, converter: createConverter([readVersionSource(fields, "name", true)]) };
  } catch (error) {
    if (!(error instanceof CozyschemaError)) throw error;
    const detail = `the package at ${ref} does not load: ${error.message.replaceAll(dir, pkg.dir)}`;
    throw new CozyschemaError(error.code, detail, { cause: error });
  }
}
