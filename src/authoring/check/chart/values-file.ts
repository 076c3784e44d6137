import { withoutReservedKeys } from "../../../conversion/fields.js";
import type { Converter } from "../../../conversion/types.js";
import type { SchemaNode } from "../../../schema/types.js";
import { differences } from "../../../values/differences.js";
import { formatPath, type Path, valueAt } from "../../../values/path.js";
import { isEqual, isMap, type Value, type Values } from "../../../values/value.js";
import { readValuesFile } from "../../chart.js";
import { nodeAtPath, pathOfError, show, suggestKey } from "../fields.js";
import type { CheckFinding } from "../finding.js";
import { locatorOf } from "../located-values.js";

/** Holds values.yaml to the storage version, whose shape it has. */
export async function checkValuesFile(dir: string, converter: Converter): Promise<CheckFinding[]> {
  const source = await readValuesFile(dir);
  const locate = locatorOf(source);
  const findings: CheckFinding[] = [];
  const report = (path: Path, message: string, severity: CheckFinding["severity"] = "error"): void => {
    findings.push({ severity, rule: "values-file", location: locate(path), message, field: formatPath(path) });
  };
  if (source.values._version !== undefined) {
    report(["_version"], "_version would be merged into the values of every release and defeat the guard; remove it");
  }

  const values = withoutReservedKeys(source.values);
  const { name, compiled } = converter.version(converter.storageVersion);
  for (const path of compiled.unknownFields(values)) {
    const home = converter.versions.find((version) => version.served && nodeAtPath(version.compiled.root, path));
    if (home)
      report(path, `${formatPath(path)} is a field of ${home.name}, but the chart gets ${name} values`, "warning");
    else report(path, `${formatPath(path)} is in no served schema${suggestKey(compiled.root, path)}`);
  }

  const { value: completed, errors } = compiled.admit(values);
  // A field with no default may be left for each release to set, and may have an empty placeholder meanwhile.
  for (const { field, reason, message } of errors) {
    const path = pathOfError(field, completed);
    const isPlaceholder = reason === "FieldValueRequired" || valueAt(completed, ...path) === "";
    if (!isPlaceholder) report(path, `${formatPath(path)} is invalid in ${name}: ${message}`);
  }

  const defaults = compiled.normalize({});
  for (const path of disagreements(compiled.root, { defaults, values, completed })) {
    const [inSchema, inFile] = [valueAt(defaults, ...path), valueAt(values, ...path)];
    const has = inFile === undefined ? "does not set it" : `has ${show(inFile)}`;
    const isEmptyAnyway = (inFile ?? null) === null && isEmpty(inSchema);
    const message = `${formatPath(path)} defaults to ${show(inSchema)} in ${name}, but values.yaml ${has}`;
    if (!isEmptyAnyway) report(path, message);
  }
  return findings;
}

/** Where a release that sets nothing would show one value through the API and render with another. */
function disagreements(root: SchemaNode, sides: { defaults: Value; values: Values; completed: Value }): Path[] {
  const { defaults, values, completed } = sides;
  const unset = differences(defaults, values).filter((path) => (valueAt(values, ...path) ?? null) === null);
  const different = differences(defaults, completed).filter((path) => {
    const [inSchema, inFile] = [valueAt(defaults, ...path), valueAt(completed, ...path)];
    // Without a default the API shows nothing, which contradicts no value. A map's default, though, lists its keys.
    if (inSchema === undefined) {
      const parent = nodeAtPath(root, path.slice(0, -1));
      return parent?.default !== undefined && !parent.properties.has(String(path.at(-1)));
    }
    const isSameText =
      [inSchema, inFile].every((side) => typeof side !== "object") &&
      show(inSchema).replaceAll('"', "") === show(inFile).replaceAll('"', "");
    return !(isSameText && nodeAtPath(root, path)?.type === "int-or-string");
  });
  const isInList = (path: Path): boolean => path.some((step) => typeof step === "number");
  const missing = unset.filter((path) => valueAt(defaults, ...path) !== undefined && !isInList(path));
  return [...different, ...missing.filter((path) => !different.some((other) => isEqual([...other], [...path])))];
}

/** Whether a template's `if` would treat a value as it treats a missing one. */
function isEmpty(value: Value | undefined): boolean {
  if (isMap(value)) return Object.values(value).every(isEmpty);
  return Array.isArray(value) ? value.length === 0 : !value;
}
