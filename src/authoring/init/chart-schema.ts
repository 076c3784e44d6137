import { existsSync } from "node:fs";
import { join } from "node:path";
import { CozyschemaError } from "../../values/errors.js";
import { readValuesFile } from "../chart.js";
import { type Adoption, adoptSchema, readJsonSchema } from "./adopt-schema.js";
import { completeSchema, inferSchema } from "./infer-schema.js";

/** The schema that a chart has without an api/ folder. */
export async function chartSchema(dir: string): Promise<Adoption> {
  const valuesFile = await readValuesFile(dir);
  const document = await readJsonSchema(join(dir, "values.schema.json"));
  if (document !== undefined) {
    const { schema, notes } = adoptSchema(document);
    return { schema, notes: [...notes, ...completeSchema(schema, valuesFile)] };
  }
  if (!existsSync(valuesFile.file) && !existsSync(join(dir, "Chart.yaml"))) {
    const detail = existsSync(dir)
      ? "is not a chart: it has no Chart.yaml, values.yaml or values.schema.json"
      : "no such folder";
    throw new CozyschemaError("file", detail, { location: { file: dir } });
  }
  const note = "the schema has only the keys of values.yaml; add any others that the chart reads, or they are dropped";
  return { schema: inferSchema(valuesFile), notes: [note] };
}
