import { readApplicationSchemas } from "../../definitions/application-schema.js";
import { compilePackage, type OpenPackage, type PackageSource } from "../../definitions/package.js";
import { CozyschemaError } from "../../values/errors.js";
import { editSpecs } from "../files/edit-specs.js";
import { type Adoption, adoptSchema, readJsonSchema } from "../init/adopt-schema.js";
import { editedFile, type GeneratedFile } from "../files/generated-file.js";

/** Takes the storage version's schema from a generator's output. Gives the package as it is once `file` is written. */
export async function importSchema(
  source: PackageSource,
  from: string,
): Promise<{ pkg: OpenPackage; file: GeneratedFile; notes: Adoption["notes"] }> {
  const document = await readJsonSchema(from);
  if (document === undefined) throw new CozyschemaError("file", "not found", { location: { file: from } });
  const storage = source.versions.find((version) => version.storage);
  if (storage === undefined) {
    const location = source.versions[0]?.locate(["storage"]);
    throw new CozyschemaError("invalid-package", "no version has storage: true, so none can be imported", { location });
  }
  const { schema, notes } = adoptSchema(document);
  const file = await editedFile(storage.file, (text = "") =>
    editSpecs(text, storage.file, (spec) => (spec.version === storage.name ? { ...spec, schema } : spec)),
  );
  // The order of keys shows in the generated files, so it must be the one that the next build will read.
  const reread = readApplicationSchemas(file.after ?? "", storage.file).find(({ version }) => version.storage);
  const versions = source.versions.map((version) => (version === storage ? (reread?.version ?? storage) : version));
  return { pkg: compilePackage({ ...source, versions }), file, notes };
}
