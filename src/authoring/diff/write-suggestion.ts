import type { PackageVersion } from "../../definitions/application-schema.js";
import { CozyschemaError } from "../../values/errors.js";
import { mapAt } from "../../values/path.js";
import type { Values } from "../../values/value.js";
import { editedFile } from "../files/generated-file.js";
import { editSpecs } from "../files/edit-specs.js";
import { writeFiles } from "../files/write-files.js";
import type { Suggestion } from "./suggest.js";

/** Puts drafted templates into a version's file. Templates that are there already are never replaced. */
export async function writeSuggestion(version: PackageVersion, { to, from }: Suggestion): Promise<void> {
  const { name, file, conversion } = version;
  if ((conversion.to ?? conversion.from) !== undefined) {
    const detail = `${name} has templates already; remove them, or leave out --write to see the draft`;
    throw new CozyschemaError("invalid-package", detail, { location: version.locate(["conversion"]) });
  }
  const edit = (spec: Values): Values =>
    spec.version === name ? { ...spec, conversion: { ...mapAt(spec, "conversion"), to, from } } : spec;
  await writeFiles([await editedFile(file, (text = "") => editSpecs(text, file, edit))]);
}
