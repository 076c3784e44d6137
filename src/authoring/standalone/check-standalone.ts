import { join } from "node:path";
import { withoutReservedKeys } from "../../conversion/fields.js";
import type { Version } from "../../conversion/types.js";
import type { OpenPackage } from "../../definitions/package.js";
import { compileStructuralSchema } from "../../schema/index.js";
import type { CompiledSchema } from "../../schema/types.js";
import { withoutKeywords } from "../../schema/without-keywords.js";
import { unlessRefused } from "../../errors/errors.js";
import { formatPattern, patternOf } from "../../values/path-pattern.js";
import { formatPath, valueAt } from "../../values/path.js";
import { isEqual, type Values } from "../../values/value.js";
import { readValuesFile } from "../chart.js";
import type { CheckFinding } from "../check/finding.js";
import { roundsOf } from "../check/generate/rounds.js";
import { PlainValues, type FieldValue } from "../check/generate/plain-values.js";
import { readIdentity } from "../convert/open-chart.js";
import { ambiguousFields } from "../convert/values/choose-version.js";
import { type ValuesConversion, migrateValues, ownFieldsOf } from "../convert/values/migrate-values.js";
import { signsAgainst } from "../convert/values/version-signs.js";
import { pathOfError } from "../../schema/paths.js";
import { locatorOf } from "../files/locator.js";
import { adoptSchema, readJsonSchema } from "../init/adopt-schema.js";
import { checkHelmignore } from "./helmignore.js";
import { unseenChanges } from "./unseen-changes.js";

/** How often a group of settings that does not convert is halved, to find those that do. */
const MAX_HALVINGS = 5;

interface ConvertedExample {
  source: Values;
  result: Values;
}

/** What must hold for a chart whose users run `helm install` and `cozyschema convert` themselves. */
export async function checkStandalone(pkg: OpenPackage): Promise<CheckFinding[]> {
  const { converter, dir } = pkg;
  const job = {
    converter,
    identity: await readIdentity(pkg),
    to: converter.storageVersion,
    isSparse: true,
    isLayered: false,
  };
  const ownSchema = await readOwnSchema(dir);
  const findings = [...(await checkHelmignore(dir)), ...(await checkOldDefaults(pkg))];
  for (const version of converter.versions.filter(({ name }) => name !== job.to)) {
    const conversion = { ...job, from: version.name };
    const examples = examplesOf(version, conversion);
    const ambiguous = examples.flatMap(({ result }) => ambiguousFields(result, conversion));
    findings.push(...unseenChanges(ambiguous, conversion));
    if (ownSchema) findings.push(...refusalsOf(ownSchema, { examples, needsStamp: ambiguous.length > 0 }, conversion));
  }
  return findings;
}

/** The guard sees values.yaml merged into every user's values. */
async function checkOldDefaults({ converter, dir }: OpenPackage): Promise<CheckFinding[]> {
  const source = await readValuesFile(dir);
  const locate = locatorOf(source);
  return signsAgainst(source.values, converter, converter.storageVersion).map(({ path, owner }) => ({
    severity: "error",
    rule: "standalone",
    location: locate(path),
    message: `${formatPath(path)} is written as in ${owner}, so the guard would stop every install; convert values.yaml`,
  }));
}

/** Values that between them state each default of a version and set each of its fields, with their conversions. */
function examplesOf({ name, compiled }: Version, conversion: ValuesConversion): ConvertedExample[] {
  const defaults = withoutReservedKeys(conversion.converter.chartValues({ values: { _version: name } }));
  const plain = new PlainValues(compiled, defaults);
  const exampleOf = (source: Values): ConvertedExample[] =>
    unlessRefused(() => [{ source, result: migrateValues(source, conversion).values }]) ?? [];
  const withSettings = (settings: FieldValue[], halvings = 0): ConvertedExample[] => {
    const found = exampleOf(plain.apply(plain.least(), settings));
    if (found.length > 0 || settings.length <= 1 || halvings === MAX_HALVINGS) return found;
    const middle = Math.ceil(settings.length / 2);
    return [settings.slice(0, middle), settings.slice(middle)].flatMap((half) => withSettings(half, halvings + 1));
  };
  return [...exampleOf(defaults), ...roundsOf(plain.fields).flatMap((settings) => withSettings(settings))];
}

interface OwnSchema {
  file: string;
  /** It accepts all that the file does, and more where the file has rules that a structural schema cannot keep. */
  compiled: CompiledSchema;
  takesStamp: boolean;
}

async function readOwnSchema(dir: string): Promise<OwnSchema | undefined> {
  const file = join(dir, "values.schema.json");
  const document = await readJsonSchema(file);
  if (document === undefined) return undefined;
  const schema = withoutKeywords(adoptSchema(document, { takesWhatHelmTook: true }).schema, ["default"]);
  const compiled = compileStructuralSchema(schema, { dialect: "helm" });
  // Adoption takes the pattern "^_" for one of ours, and leaves it out.
  const takesStamp =
    valueAt(document, "patternProperties", "^_") !== undefined || compiled.unknownFields({ _version: "" }).length === 0;
  return { file, compiled, takesStamp };
}

/** Helm validates before any template runs, so what this schema refuses never reaches the chart. */
function refusalsOf(
  { file, compiled, takesStamp }: OwnSchema,
  { examples, needsStamp }: { examples: readonly ConvertedExample[]; needsStamp: boolean },
  conversion: ValuesConversion,
): CheckFinding[] {
  const { converter, from, to } = conversion;
  const chartValues = (values: Values, version: string): Values =>
    ownFieldsOf(converter.chartValues({ values: { ...values, _version: version } }), conversion);
  const reasons = new Map<string, string>();
  if (needsStamp && !takesStamp) reasons.set("_version", "it is not among its properties");
  for (const { source, result } of examples) {
    const before = chartValues(source, from);
    const after = chartValues(result, to);
    const faults = [
      ...compiled.unknownFields(after).map((path) => ({ path, reason: "it is not among its properties" })),
      ...compiled
        .admit(after)
        .errors.map(({ field, message }) => ({ path: pathOfError(compiled.root, field, after), reason: message })),
    ];
    // The examples may break rules that api/ does not have. Only what the conversion has changed counts.
    for (const { path, reason } of faults) {
      if (isEqual(valueAt(before, ...path), valueAt(after, ...path))) continue;
      reasons.set(formatPattern(patternOf(compiled.root, path)), reason);
    }
  }
  return [...reasons].map(([field, reason]) => ({
    severity: "error",
    rule: "standalone",
    location: { file },
    field,
    message: `this schema refuses ${field} in values that are converted from ${from} to ${to}: ${reason}`,
  }));
}
