import { MODE_ANNOTATION, type PackageMode, readApplicationSchemas } from "../../definitions/application-schema.js";
import { packageOf, type PackageSource } from "../../definitions/package.js";
import { withAnnotation } from "../../apimachinery/annotations.js";
import { CozyschemaError } from "../../errors/errors.js";
import { isMap, type Value } from "../../values/value.js";
import { editYaml } from "../files/edit-yaml.js";
import { editedFile, type GeneratedFile } from "../files/generated-file.js";

/**
 * Makes a package remember a mode, or forget its mode, in each of its ApplicationSchemas. It writes nothing: it gives
 * the edited files, and the package as they describe it. `pending` are edits to those files that come first.
 */
async function withMode(
  source: PackageSource,
  mode: PackageMode | undefined,
  pending: readonly GeneratedFile[] = [],
): Promise<{ source: PackageSource; files: GeneratedFile[] }> {
  const annotate = (document: Value): Value =>
    isMap(document) ? withAnnotation(document, MODE_ANNOTATION, mode) : document;
  const files: GeneratedFile[] = [];
  for (const path of new Set(source.versions.map(({ file }) => file))) {
    const edited = pending.find((file) => file.path === path)?.after;
    files.push(await editedFile(path, (text = "") => editYaml(edited ?? text, annotate, path)));
  }
  const schemas = files.flatMap(({ path, after = "" }) => readApplicationSchemas(after, path));
  return { source: await packageOf(source.dir, schemas), files };
}

/** What `build --cozystack` and `--no-cozystack` make of a package. */
export function withCozystack(
  source: PackageSource,
  isCozystack: boolean,
  pending: readonly GeneratedFile[],
): ReturnType<typeof withMode> {
  if (source.mode !== "standalone") return withMode(source, isCozystack ? "cozystack" : undefined, pending);
  const detail = `is a standalone chart, which has no definition; to change that, first remove ${MODE_ANNOTATION} from api/`;
  throw new CozyschemaError("usage", detail, { location: { file: source.dir } });
}
