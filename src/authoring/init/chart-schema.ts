import { existsSync } from "node:fs";
import { join } from "node:path";
import type { PackageSource } from "../../definitions/package.js";
import { PRESERVE_UNKNOWN } from "../../schema/keywords.js";
import { CozyschemaError } from "../../errors/errors.js";
import type { Values } from "../../values/value.js";
import { readValuesFile } from "../chart.js";
import { type Adoption, type AdoptionOptions, adoptSchema, readJsonSchema } from "./adopt-schema.js";
import { dropRefused } from "./drop-refused.js";
import { completeSchema, correctDefaults, inferSchema } from "./infer-schema.js";

export interface ChartSchemaOptions extends AdoptionOptions {
  /** Whether values.yaml overrules the defaults in values.schema.json. */
  correctsDefaults?: boolean;
}

const INFERRED_NOTE =
  "values.yaml does not say what else the chart takes, so every object takes any key and every field any " +
  "value; add a type where you know it";

/** The schema that a chart has without an api/ folder. */
export async function chartSchema(dir: string, options: ChartSchemaOptions = {}): Promise<Adoption> {
  const valuesFile = await readValuesFile(dir);
  const document = await readJsonSchema(join(dir, "values.schema.json"));
  if (document === undefined) {
    if (!existsSync(valuesFile.file) && !existsSync(join(dir, "Chart.yaml"))) refuseFolder(dir);
    return { schema: inferSchema(valuesFile), notes: [INFERRED_NOTE] };
  }
  return adoptForChart(document, valuesFile, options);
}

/** A JSON Schema as a structural one, with what only the chart's values.yaml says. */
export function adoptForChart(
  document: Values,
  valuesFile: Awaited<ReturnType<typeof readValuesFile>>,
  options: ChartSchemaOptions,
): Adoption {
  const { schema, notes } = adoptSchema(document, options);
  if (options.correctsDefaults) notes.push(...correctDefaults(schema, valuesFile.values));
  notes.push(...completeSchema(schema, valuesFile), ...dropRefused(schema, { dialect: "helm" }));
  return { schema, notes };
}

/** The options with which `init` gave a package this schema. */
export function optionsBehind(schema: Values | undefined, { mode }: PackageSource): ChartSchemaOptions {
  return { takesWhatHelmTook: schema?.[PRESERVE_UNKNOWN] === true, correctsDefaults: mode === "standalone" };
}

function refuseFolder(dir: string): never {
  const detail = existsSync(dir)
    ? "is not a chart: it has no Chart.yaml, values.yaml or values.schema.json"
    : "no such folder";
  throw new CozyschemaError("file", detail, { location: { file: dir } });
}
