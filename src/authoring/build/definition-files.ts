import { defaultDefinition, definitionFields, parseDefinition } from "../../definitions/definition.js";
import type { OpenPackage } from "../../definitions/package.js";
import { CozyschemaError } from "../../values/errors.js";
import { mapAt } from "../../values/path.js";
import { isEqual, type Values } from "../../values/value.js";
import { definitionPath, findDefinition } from "../../definitions/definition-file.js";
import { editYaml } from "../files/edit-yaml.js";
import { formatYaml } from "../files/format-yaml.js";
import { editedFile, type GeneratedFile } from "../files/generated-file.js";

const OWNED_FIELDS = ["openAPISchema", "legacyDefault", "versions"];
const HEADER = `# \`cozyschema build\` writes openAPISchema, legacyDefault and versions from api/. The rest is yours to edit.\n`;

/** The ApplicationDefinition, in which only the fields that describe versions are ours. */
export async function definitionFiles(
  pkg: OpenPackage,
  options: { definition?: string | undefined },
): Promise<GeneratedFile[]> {
  const path = options.definition ?? definitionPath(pkg);
  const edit = (text: string | undefined): string => {
    if (text === undefined) return HEADER + formatYaml(servable(defaultDefinition(pkg.name, pkg.converter), path));
    const present = findDefinition(text, path, pkg.name);
    const spec = mapAt(present, "spec");
    const fields = definitionFields(pkg.converter);
    const kept = Object.entries(mapAt(spec, "application") ?? {}).filter(
      ([key]) => !OWNED_FIELDS.includes(key) || Object.hasOwn(fields, key),
    );
    const application = { ...Object.fromEntries(kept), ...fields };
    const wanted = servable({ ...present, spec: { ...spec, application } }, path);
    return editYaml(text, (document) => (isEqual(document, present) ? wanted : document), path);
  };
  return [await editedFile(path, edit)];
}

/** Refuses a definition that the server would refuse. */
function servable(definition: Values, file: string): Values {
  try {
    parseDefinition(definition);
    return definition;
  } catch (error) {
    if (!(error instanceof CozyschemaError)) throw error;
    throw new CozyschemaError(error.code, error.detail, { location: { file }, cause: error });
  }
}
