import { withoutReservedKeys } from "../../../conversion/fields.js";
import type { Converter } from "../../../conversion/types.js";
import type { CompiledSchema } from "../../../schema/types.js";
import { differences } from "../../../values/differences.js";
import { formatPattern, nodeAtPattern } from "../../../values/path-pattern.js";
import { type Path, valueAt } from "../../../values/path.js";
import { isEqual, isMap, type Value, type Values } from "../../../values/value.js";
import { readValuesFile } from "../../chart.js";
import { pathOfError } from "../../../schema/paths.js";
import { suggestKey } from "../../fields.js";
import type { CheckFinding } from "../finding.js";
import { locatorOf } from "../../files/locator.js";
import { show } from "../../show.js";

/** Holds values.yaml to the storage version, whose shape it has. */
export async function checkValuesFile(dir: string, converter: Converter): Promise<CheckFinding[]> {
  const source = await readValuesFile(dir);
  const locate = locatorOf(source);
  const findings: CheckFinding[] = [];
  const report = (path: Path, message: string, severity: CheckFinding["severity"] = "error"): void => {
    findings.push({ severity, rule: "values-file", location: locate(path), message, field: formatPattern(path) });
  };
  if (source.values._version !== undefined) {
    report(["_version"], "_version would be merged into the values of every release and defeat the guard; remove it");
  }

  const values = withoutReservedKeys(source.values);
  const { name, compiled } = converter.version(converter.storageVersion);
  for (const path of compiled.unknownFields(values)) {
    const home = converter.versions.find((version) => version.served && nodeAtPattern(version.compiled.root, path));
    if (home)
      report(path, `${formatPattern(path)} is a field of ${home.name}, but the chart gets ${name} values`, "warning");
    else report(path, `${formatPattern(path)} is in no served schema${suggestKey(compiled.root, path)}`);
  }

  const { value: completed, errors } = compiled.admit(values);
  // A field with no default may be left for each release to set, and may have an empty placeholder meanwhile.
  for (const { field, reason, message } of errors) {
    const path = pathOfError(compiled.root, field, completed);
    const isPlaceholder = reason === "FieldValueRequired" || valueAt(completed, ...path) === "";
    if (!isPlaceholder) report(path, `${formatPattern(path)} is invalid in ${name}: ${message}`);
  }

  for (const { path, inSchema, inFile } of defaultMismatches(compiled, values)) {
    const has = inFile === undefined ? "does not set it" : `has ${show(inFile)}`;
    report(path, `${formatPattern(path)} defaults to ${show(inSchema)} in ${name}, but values.yaml ${has}`);
  }
  return findings;
}

/** Where a release that sets nothing would show one value through the API and render with another. */
function defaultMismatches(
  schema: CompiledSchema,
  values: Values,
): { path: Path; inSchema: Value | undefined; inFile: Value | undefined }[] {
  const defaults = schema.normalize({});
  const completed = schema.normalize(values);
  const all = differences(defaults, values).map((path) => {
    return { path, inSchema: valueAt(defaults, ...path), inFile: valueAt(values, ...path) };
  });
  return all.filter(({ path, inSchema, inFile }) => {
    if (inSchema === undefined) {
      // With no default the API shows nothing, which contradicts no value. The default of a map, though, lists its keys.
      const parent = nodeAtPattern(schema.root, path.slice(0, -1));
      const isKeyOfMap = !parent?.properties.has(String(path.at(-1))) && valueAt(completed, ...path) !== undefined;
      return isKeyOfMap && parent?.default !== undefined;
    }
    if ((inFile ?? null) === null) return !isFalsy(inSchema) && !path.some((step) => typeof step === "number");
    if (isEqual(inSchema, valueAt(completed, ...path))) return false;
    return nodeAtPattern(schema.root, path)?.type !== "int-or-string" || asPlainText(inSchema) !== asPlainText(inFile);
  });
}

function asPlainText(value: Value | undefined): string {
  return typeof value === "string" ? value : show(value);
}

/** Whether a template's `if` would treat a value as it treats a missing one. */
function isFalsy(value: Value | undefined): boolean {
  if (isMap(value)) return Object.values(value).every(isFalsy);
  return Array.isArray(value) ? value.length === 0 : !value;
}
