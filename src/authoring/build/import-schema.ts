import { readApplicationSchemas } from "../../definitions/application-schema.js";
import { compilePackage, type OpenPackage, type PackageSource } from "../../definitions/package.js";
import { CozyschemaError } from "../../errors/errors.js";
import { clone, isMap, type Value, type Values } from "../../values/value.js";
import { LIST_MAP_KEYS, LIST_TYPE, MAP_TYPE, VALIDATIONS } from "../../schema/keywords.js";
import { listAt, mapAt, stringAt, stringsAt, valueAt } from "../../values/path.js";
import { readValuesFile } from "../chart.js";
import { editSpecs } from "../files/edit-specs.js";
import { type Adoption, readJsonSchema } from "../init/adopt-schema.js";
import { adoptForChart, optionsBehind } from "../init/chart-schema.js";
import { dropRefused } from "../init/drop-refused.js";
import { editedFile, type GeneratedFile } from "../files/generated-file.js";
import { notesOnDropped } from "./import-notes.js";

/** Takes the storage version's schema from a generator's output. Gives the package as it is once `file` is written. */
export async function importSchema(
  source: PackageSource,
  from: string,
): Promise<{ pkg: OpenPackage; file: GeneratedFile; notes: Adoption["notes"] }> {
  const document = await readJsonSchema(from);
  if (document === undefined) throw new CozyschemaError("file", "not found", { location: { file: from } });
  const storage = source.versions.find((version) => version.storage);
  if (storage === undefined) {
    const location = source.versions[0]?.locate(["storage"]);
    throw new CozyschemaError("invalid-package", "no version has storage: true, so none can be imported", { location });
  }
  const valuesFile = await readValuesFile(source.dir);
  const { schema, notes } = adoptForChart(document, valuesFile, optionsBehind(storage.schema, source));
  keepHandWritten(schema, clone(storage.schema));
  notes.push(...notesOnDropped(storage.schema, schema));
  // A key or a rule that was kept may name a field that is gone.
  notes.push(...dropRefused(schema, { dialect: "helm" }));
  const file = await editedFile(storage.file, (text = "") =>
    editSpecs(text, storage.file, (spec) => (spec.version === storage.name ? { ...spec, schema } : spec)),
  );
  // The order of keys shows in the generated files, so it must be the one that the next build will read.
  const reread = readApplicationSchemas(file.after ?? "", storage.file).find(({ version }) => version.storage);
  const versions = source.versions.map((version) => (version === storage ? (reread?.version ?? storage) : version));
  return { pkg: compilePackage({ ...source, versions }), file, notes };
}

const KEPT_KEYWORDS = [LIST_TYPE, LIST_MAP_KEYS, MAP_TYPE];
const SIZE_LIMITS = ["maxItems", "maxLength", "maxProperties"];
const UNION_KEYWORD = /^x-cozystack-union/;

/**
 * Copies into an imported schema what its author added to the present one because a generator cannot say it: list keys,
 * unions and CEL rules. It does so wherever the field is still there with the same type. The size limits inside and
 * around a rule stay with it, since Kubernetes estimates its cost from them. It says whether it has kept a rule.
 */
function keepHandWritten(imported: Values, present: Values, isInsideRule = false): boolean {
  if (imported.type !== present.type) return false;
  const statesListType = imported[LIST_TYPE] !== undefined;
  for (const [keyword, value] of Object.entries(present)) {
    if (keyword === LIST_MAP_KEYS && statesListType) continue;
    if (KEPT_KEYWORDS.includes(keyword) || UNION_KEYWORD.test(keyword)) imported[keyword] ??= value;
  }
  requireListKeys(imported);

  const rules = listAt(imported, VALIDATIONS);
  const isImported = (rule: Value): boolean =>
    rules.some((other) => stringAt(other, "rule") === stringAt(rule, "rule"));
  const own = listAt(present, VALIDATIONS).filter((rule) => !isImported(rule) && !isGenerated(rule));
  if (own.length > 0) imported[VALIDATIONS] = [...rules, ...own];

  let hasRule = own.length > 0;
  const properties = Object.keys(mapAt(imported, "properties") ?? {}).map((key) => ["properties", key]);
  for (const path of [...properties, ["items"], ["additionalProperties"]]) {
    const child = valueAt(imported, ...path);
    const presentChild = valueAt(present, ...path);
    if (!isMap(child) || !isMap(presentChild)) continue;
    if (keepHandWritten(child, presentChild, isInsideRule || own.length > 0)) hasRule = true;
  }
  for (const keyword of hasRule || isInsideRule ? SIZE_LIMITS : []) {
    const limit = present[keyword];
    if (limit !== undefined) imported[keyword] ??= limit;
  }
  return hasRule;
}

/** Kubernetes wants each key of a list to be required or to have a default. */
function requireListKeys(list: Values): void {
  const items = mapAt(list, "items");
  for (const key of stringsAt(list, LIST_MAP_KEYS)) {
    const field = mapAt(items, "properties", key);
    if (items === undefined || field === undefined || field.default !== undefined) continue;
    if (!stringsAt(items, "required").includes(key)) items.required = [...listAt(items, "required"), key];
  }
}

/** The rule that cozyvalues-gen writes for `@immutable`. If an import lacks it, its author has removed it. */
function isGenerated(rule: Value): boolean {
  return stringAt(rule, "rule") === "self == oldSelf" && /^\S+ is immutable$/.test(stringAt(rule, "message") ?? "");
}
