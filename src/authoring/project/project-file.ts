import { existsSync } from "node:fs";
import { dirname, isAbsolute, join, resolve } from "node:path";
import { ancestorsOf } from "../../definitions/definition-file.js";
import { FieldReader } from "../../definitions/field-reader.js";
import { readTextFile } from "../../definitions/text-file.js";
import { valueAt } from "../../values/path.js";
import { isMap, type Value, type Values } from "../../values/value.js";
import { parseValues } from "../../values/yaml/index.js";
import { locatorOf } from "../files/locator.js";

export const PROJECT_FILE = "cozyschema.yaml";
export const PROJECT_FORMAT = 1;
const SETTINGS = ["values", "releaseName", "namespace", "group", "goTypes"];

/** What cozyschema.yaml says about one package. Paths in it are made relative to the working folder. */
export interface ProjectSettings {
  /** The file that they are from. */
  file?: string;
  /** Platform values, each a file or the values themselves. Later ones win. */
  values: (string | Values)[];
  releaseName?: string | undefined;
  namespace?: string | undefined;
  group?: string | undefined;
  /** The file of each version's Go types, with `{version}` in it. */
  goTypes?: string | undefined;
}

/** The nearest cozyschema.yaml in or above a folder. The search ends at the top of a git checkout. */
export function findProjectFile(dir: string): string | undefined {
  for (const folder of [dir, ...ancestorsOf(dir)]) {
    if (existsSync(join(folder, PROJECT_FILE))) return join(folder, PROJECT_FILE);
    if (existsSync(join(folder, ".git"))) break;
  }
  return undefined;
}

/** The settings for all packages, with those for this one on top. */
export async function readProjectSettings(dir: string): Promise<ProjectSettings> {
  const file = findProjectFile(dir);
  if (file === undefined) return { values: [] };
  const text = (await readTextFile(file))?.text ?? "";
  const document = parseValues(text, file);
  const fields = new FieldReader(document, locatorOf({ text, file })).allowOnly("version", "packages", ...SETTINGS);
  if ((document.version ?? PROJECT_FORMAT) !== PROJECT_FORMAT) {
    fields.fail("version", `must be ${PROJECT_FORMAT}; a later one needs a later cozyschema`);
  }
  const fromHere = (path: string): string => (isAbsolute(path) ? path : join(dirname(file), path));

  const shared = readSettings(fields, document.values, fromHere);
  let own: ProjectSettings | undefined;
  const folderByGoTypes = new Map<string, string>();
  for (const [folder, entry] of Object.entries(fields.map("packages") ?? {})) {
    const packages = fields.child("packages");
    if (!existsSync(fromHere(folder)))
      packages.fail(folder, `names no folder; its path starts where ${PROJECT_FILE} is`);
    const settings = readSettings(packages.child(folder).allowOnly(...SETTINGS), valueAt(entry, "values"), fromHere);
    if (resolve(fromHere(folder)) === resolve(dir)) own = settings;
    if (settings.goTypes === undefined) continue;
    // The mistake is in this file, so it is refused at its line, before either package has written anything.
    const other = folderByGoTypes.get(resolve(settings.goTypes));
    if (other !== undefined) packages.child(folder).fail("goTypes", `is that of ${other} too; give each its own file`);
    folderByGoTypes.set(resolve(settings.goTypes), folder);
  }
  return {
    file,
    values: [...shared.values, ...(own?.values ?? [])],
    releaseName: own?.releaseName ?? shared.releaseName,
    namespace: own?.namespace ?? shared.namespace,
    group: own?.group ?? shared.group,
    goTypes: own?.goTypes ?? shared.goTypes,
  };
}

function readSettings(
  fields: FieldReader,
  values: Value | undefined,
  fromHere: (path: string) => string,
): ProjectSettings {
  const goTypes = fields.string("goTypes");
  if (goTypes !== undefined && !(goTypes.includes("{version}") && goTypes.endsWith(".go"))) {
    fields.fail("goTypes", "must be a Go file with {version} in its path, such as api/{version}/shop/types.go");
  }
  return {
    values: [values ?? []].flat().map((source) => {
      if (typeof source === "string") return fromHere(source);
      return isMap(source) ? source : fields.fail("values", "must be a map of values, a file or a list of those");
    }),
    releaseName: fields.string("releaseName"),
    namespace: fields.string("namespace"),
    group: fields.string("group"),
    goTypes: goTypes && fromHere(goTypes),
  };
}
