import { withoutReservedKeys } from "../../../conversion/fields.js";
import { splitApiVersion } from "../../../apimachinery/names.js";
import { nodeAtPattern } from "../../../values/path-pattern.js";
import { stringAt, valueAt, withValueAt } from "../../../values/path.js";
import { didYouMean } from "../../../errors/did-you-mean.js";
import { isEqual, isMap, type Values } from "../../../values/value.js";
import type { DocumentPlace } from "../draft.js";
import { groupOf, isKind } from "../identity.js";
import { type ConvertJob, sourceVersion } from "../job.js";
import { leafValuesOf } from "../paths.js";
import type { ReleasePlan } from "../plan.js";
import { validateFields, validateResult } from "../values/validate.js";
import { type ValuesConversion, migrateValues } from "../values/migrate-values.js";
import { planCustomResource } from "./custom-resource.js";
import { newLists } from "./layer-warnings.js";

const MANIFEST_FIELDS = ["apiVersion", "kind", "metadata", "spec", "status", "appVersion"];

/** Plans one of the package's applications, or a custom resource of its CRD. Each states its version. */
export function planOwnObject(plan: ReleasePlan, { isPatch }: { isPatch: boolean }): void {
  const { owner, workspace } = plan;
  const { job } = workspace;
  workspace.claim(owner);
  const stated = splitApiVersion(owner.at("apiVersion").string ?? "").version;
  const from = sourceVersion(stated, job, owner.report.at("apiVersion"));
  if (from === undefined || !isMap(owner.value)) return;
  if (job.identity.form === "crd") planCustomResource(plan, owner.value, { ...job, from });
  else planApplication(plan, { ...job, from }, { isPatch });
}

function planApplication(plan: ReleasePlan, conversion: ValuesConversion, { isPatch }: { isPatch: boolean }): void {
  const { owner } = plan;
  const place = owner.at("spec");
  const { report } = place;
  const written = readSpec(owner);
  if (written === undefined || !validateFields(written, conversion, report, {})) return;

  const { converter, identity, from, to, isSparse } = conversion;
  if (!converter.version(to).served) owner.report.add("warning", ["apiVersion"], `${to} is not served`);
  const spec = isPatch ? written : withoutIdleNulls(written, conversion);
  const migrated = report.catching([], () => {
    const result = migrateValues(spec, conversion);
    return validateResult(result, conversion, report, { mayBePartial: isPatch }) ? result : undefined;
  });
  if (migrated === undefined) return;

  plan.change(owner.at("apiVersion"), `${identity.group}/${to}`);
  const staysEmpty = isEqual(migrated.values, {}) && !isMap(place.value);
  if (!staysEmpty && !(isSparse && from === to)) plan.change(place, migrated.values, migrated.moves);
  for (const [list, path] of isPatch ? newLists(spec, migrated) : []) {
    report.add("warning", path, `${list} is now a list, so this patch replaces that of its base; add the other items`);
  }
}

function readSpec(object: DocumentPlace): Values | undefined {
  const { value, report } = object;
  const strays = Object.keys(isMap(value) ? value : {}).filter(
    (key) => !MANIFEST_FIELDS.includes(key) && key !== "sops",
  );
  for (const key of strays) {
    report.add("error", [key], `a manifest has no field ${key}${didYouMean(key, MANIFEST_FIELDS)}`);
  }
  const spec = valueAt(value, "spec") ?? {};
  if (!isMap(spec)) report.add("error", ["spec"], "spec must be a map");
  if (strays.length > 0 || !isMap(spec)) return undefined;

  for (const key of Object.keys(spec).filter((name) => name.startsWith("_"))) {
    report.add("error", ["spec", key], `a spec cannot have ${key}: keys that start with "_" are the platform's`);
  }
  return withoutReservedKeys(spec);
}

/** To an API, unlike to Helm, a null is the same as no value, unless the field is nullable. */
function withoutIdleNulls(spec: Values, { converter, from }: ValuesConversion): Values {
  const { root } = converter.version(from).compiled;
  const idle = leafValuesOf(spec).filter(
    ({ path, value }) =>
      value === null && typeof path.at(-1) === "string" && nodeAtPattern(root, path)?.nullable === false,
  );
  return idle.reduce((values, { path }) => withValueAt(values, path, undefined), spec);
}

/** A list such as `PostgresList` has the version of its items. */
export function relabelTypedList(list: DocumentPlace, { identity, to }: ConvertJob): void {
  const kind = list.at("kind").string ?? "";
  if (!kind.endsWith("List") || !isKind(kind.slice(0, -"List".length), identity)) return;
  const apiVersion = `${identity.group}/${to}`;
  const isConverted = ({ document, path }: DocumentPlace): boolean =>
    stringAt(document.result, ...path, "apiVersion") === apiVersion;
  if (groupOf(list.value) === identity.group && list.at("items").items.every(isConverted)) {
    list.document.set([...list.path, "apiVersion"], apiVersion);
  }
}
