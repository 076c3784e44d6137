import { assertFitsCozystack, splitDefinition } from "../../definitions/application-versions.js";
import { definitionPath, findDefinition } from "../../definitions/definition-file.js";
import {
  defaultDefinition,
  definitionFields,
  parseDefinition,
  VERSIONED_FIELDS,
} from "../../definitions/definition.js";
import type { OpenPackage } from "../../definitions/package.js";
import { readTextFile } from "../../definitions/text-file.js";
import type { Definition } from "../../definitions/types.js";
import { CozyschemaError } from "../../errors/errors.js";
import { mapAt } from "../../values/path.js";
import { filterKeys, isEqual, type Values } from "../../values/value.js";
import { editYaml } from "../files/edit-yaml.js";
import { formatYaml } from "../files/format-yaml.js";
import { editedFile, type GeneratedFile, wholeFile } from "../files/generated-file.js";
import { readViews } from "../views/read-views.js";
import type { ViewFile } from "../views/view-file.js";
import { withKeysOrder } from "./keys-order.js";

const HEADER = `# \`cozyschema build\` writes openAPISchema, legacyDefault and versions from api/. The rest is yours to edit.\n`;
const COZYSTACK_HEADER = `# \`cozyschema build\` writes openAPISchema from api/. The rest is yours to edit.\n`;
const VERSIONS_HEADER = "# `cozyschema build` writes this file from api/. Do not edit it.";

/**
 * The ApplicationDefinition, in which only the fields that describe versions are ours. For a live Cozystack, whose CRD
 * has no place for most of them, they go into an ApplicationVersions beside it.
 */
export async function definitionFiles(
  pkg: OpenPackage,
  options: { definition?: string | undefined; addedViews?: ReadonlyMap<string, string> },
): Promise<GeneratedFile[]> {
  const path = options.definition ?? definitionPath(pkg);
  const text = (await readTextFile(path))?.text;
  const present = text === undefined ? undefined : findDefinition(text, path, pkg.name);
  const views = await readViews(pkg, options.addedViews);
  const whole = withKeysOrder(
    withOwnFields(present ?? defaultDefinition(pkg.name, pkg.converter), pkg, views),
    pkg,
    views,
  );
  const { kind } = assertServable(whole, path);

  const isSplit = pkg.mode === "cozystack";
  if (isSplit) assertFitsCozystack(kind, pkg.versions);
  const { definition, versions } = isSplit ? splitDefinition(whole) : { definition: whole, versions: undefined };
  const edit = (before: string | undefined): string => {
    if (before === undefined) return (isSplit ? COZYSTACK_HEADER : HEADER) + formatYaml(definition);
    return editYaml(before, (document) => (isEqual(document, present) ? definition : document), path);
  };
  return [await editedFile(path, edit), ...(await versionsFiles(path, versions))];
}

function withOwnFields(present: Values, { converter }: OpenPackage, views: readonly ViewFile[]): Values {
  const spec = mapAt(present, "spec");
  const fields = {
    ...definitionFields(converter),
    ...(views.length > 0 && { views: views.map(({ written }) => written) }),
  };
  const isKept = (key: string): boolean => !VERSIONED_FIELDS.includes(key) || Object.hasOwn(fields, key);
  const application = { ...filterKeys(mapAt(spec, "application"), isKept), ...fields };
  return { ...present, spec: { ...spec, application } };
}

/** Writes `NAME-versions.yaml` beside `NAME.yaml`, or removes the one that an earlier build wrote. */
async function versionsFiles(definitionFile: string, versions: Values | undefined): Promise<GeneratedFile[]> {
  const path = `${definitionFile.replace(/\.(ya?ml|json)$/, "")}-versions.yaml`;
  const file = await wholeFile(path, versions && `${VERSIONS_HEADER}\n${formatYaml(versions)}`);
  const isOurs = file.before === undefined || /^kind: ApplicationVersions\s*$/m.test(file.before);
  if (isOurs) return file.before === undefined && versions === undefined ? [] : [file];
  if (versions === undefined) return [];
  const detail = "is where the ApplicationVersions goes, but holds something else; rename it";
  throw new CozyschemaError("file", detail, { location: { file: path } });
}

/** Refuses a definition that the server would refuse. */
function assertServable(definition: Values, file: string): Definition {
  try {
    return parseDefinition(definition);
  } catch (error) {
    if (!(error instanceof CozyschemaError)) throw error;
    throw new CozyschemaError(error.code, error.detail, { location: { file }, cause: error });
  }
}
