import { basename, join, relative, resolve, sep } from "node:path";
import {
  DEFINITION_ANNOTATION,
  MODE_ANNOTATION,
  readApplicationSchemas,
} from "../../definitions/application-schema.js";
import { definitionVersions, FIRST_VERSION } from "../../definitions/definition.js";
import { compilePackage, listSchemaFiles, packageOf } from "../../definitions/package.js";
import { CozyschemaError } from "../../errors/errors.js";
import { listAt, stringAt } from "../../values/path.js";
import { isEqual, type Values } from "../../values/value.js";
import { chartFiles } from "../build/chart-files.js";
import { type GeneratedFile, isStale, wholeFile } from "../files/generated-file.js";
import { readChart } from "../chart.js";
import { findDefinition, usualDefinitionPath } from "../../definitions/definition-file.js";
import { checkValuesFile } from "../check/chart/values-file.js";
import { planCrdInit } from "../crd/init-crd.js";
import { formatYaml } from "../files/format-yaml.js";
import { readTextFile } from "../../definitions/text-file.js";
import { chartSchema } from "./chart-schema.js";

export interface InitOptions {
  definition?: string | undefined;
  guard?: boolean | undefined;
  /** The file of a plain CRD, to adopt instead of a chart. */
  crd?: string | undefined;
  /** Which of the CRDs in that file. */
  kind?: string | undefined;
  /** The chart's users install it with Helm themselves, so it has no definition and nothing stamps their values. */
  standalone?: boolean | undefined;
}

/** The files that make a chart a package with one version, and what the author should know about them. */
export async function planInit(
  dir: string,
  options: InitOptions,
): Promise<{ files: GeneratedFile[]; notes: string[] }> {
  await assertNotAdopted(dir);
  if (options.crd !== undefined) return planCrdInit(dir, options.crd, options.kind);
  if (options.kind !== undefined) throw new CozyschemaError("usage", "--kind needs --crd");
  const chartName = (await readChart(dir))?.name ?? basename(resolve(dir));
  const definitionFile = options.definition ?? usualDefinitionPath({ dir, name: chartName });
  const definition = options.standalone
    ? undefined
    : await definitionToAdopt(definitionFile, chartName, options.definition !== undefined);
  // A chart with a definition is an API already, and publishes its schema as one that names every field.
  const { schema, notes } = await chartSchema(dir, {
    takesWhatHelmTook: definition === undefined,
    correctsDefaults: options.standalone === true,
  });
  if (definition && !isEqual(definitionVersions(definition)[0]?.schema, schema)) {
    notes.push(`${definitionFile} has another openAPISchema, which build will replace`);
  }

  // Helm allows names that an object in a cluster cannot have.
  const name = stringAt(definition, "metadata", "name") ?? chartName.toLowerCase().replace(/[^a-z0-9]+/g, "-");
  const isUsual = definition === undefined || resolve(definitionFile) === resolve(usualDefinitionPath({ dir, name }));
  const annotations: Values = {};
  if (!isUsual) annotations[DEFINITION_ANNOTATION] = relative(dir, definitionFile).replaceAll(sep, "/");
  if (options.standalone) annotations[MODE_ANNOTATION] = "standalone";
  const file = join(dir, "api", `${FIRST_VERSION}.yaml`);
  const text = formatYaml({
    apiVersion: "cozystack.io/v1",
    kind: "ApplicationSchema",
    metadata: { name, ...(Object.keys(annotations).length > 0 && { annotations }) },
    spec: { version: FIRST_VERSION, served: true, storage: true, legacyDefault: true, schema },
  });
  const pkg = compilePackage(await packageOf(dir, readApplicationSchemas(text, file)));
  for (const { message } of await checkValuesFile(dir, pkg.converter)) notes.push(`check will report that ${message}`);
  const guarded = options.guard ? await chartFiles(pkg, options) : [];
  return { files: [await wholeFile(file, text), ...guarded.filter(isStale)], notes };
}

async function assertNotAdopted(dir: string): Promise<void> {
  const [file] = await listSchemaFiles(dir).catch(() => []);
  if (file === undefined) return;
  const detail =
    "is there already; start another version with `cozyschema bump`, or take a schema with `build --import`";
  throw new CozyschemaError("invalid-package", detail, { location: { file } });
}

async function definitionToAdopt(file: string, name: string, isRequired: boolean): Promise<Values | undefined> {
  const text = (await readTextFile(file))?.text;
  if (text === undefined) {
    if (isRequired) throw new CozyschemaError("file", "not found", { location: { file } });
    return undefined;
  }
  const definition = findDefinition(text, file, name);
  if (listAt(definition, "spec", "application", "versions").length > 1) {
    const detail =
      "has several versions, which a new package would drop; restore the api/ folder that it was built from";
    throw new CozyschemaError("invalid-package", detail, { location: { file } });
  }
  return definition;
}
