import { cpSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { editSpecs } from "../../src/authoring/files/edit-specs.js";
import { parseValues } from "../../src/index.js";
import { conformancePath } from "../support/files.js";

/** Copies a migration's package into a folder, with the conversion of its with-rules.yaml in place of its templates. */
export function copyWithRules(name: string, folder: string) {
  cpSync(conformancePath("migrations", name), folder, { recursive: true });
  const conversion = parseValues(readFileSync(join(folder, "with-rules.yaml"), "utf8"));
  const file = join(folder, "api/v1alpha1.yaml");
  writeFileSync(
    file,
    editSpecs(readFileSync(file, "utf8"), file, (spec) => ({ ...spec, conversion })),
  );
  return folder;
}
