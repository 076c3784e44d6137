import { listAt, stringAt, valueAt } from "../../values/path.js";
import type { Value, Values } from "../../values/value.js";
import { singularOf } from "./crd-file.js";

/** What clients and stored objects know a CRD by. */
const IDENTITY: Record<string, (crd: Values) => string | undefined> = {
  name: (crd) => stringAt(crd, "metadata", "name"),
  group: (crd) => stringAt(crd, "spec", "group"),
  scope: (crd) => stringAt(crd, "spec", "scope"),
  kind: (crd) => stringAt(crd, "spec", "names", "kind"),
  plural: (crd) => stringAt(crd, "spec", "names", "plural"),
  singular: singularOf,
  listKind: (crd) => stringAt(crd, "spec", "names", "listKind") || `${stringAt(crd, "spec", "names", "kind")}List`,
};

/** The changes to a CRD, outside its schemas, that break its clients. Each is a phrase such as "the scope changed…". */
export function breakingCrdChanges(before: Values, after: Values): string[] {
  const changes: string[] = [];
  for (const [name, read] of Object.entries(IDENTITY)) {
    if (read(before) !== read(after)) changes.push(`the ${name} changed from ${read(before)} to ${read(after)}`);
  }
  const remaining = new Set(featuresOf(after));
  const served = new Set(servedVersions(after).map((version) => stringAt(version, "name")));
  for (const feature of featuresOf(before, served)) if (!remaining.has(feature)) changes.push(`${feature} is gone`);
  return changes;
}

function servedVersions(crd: Values): Value[] {
  return listAt(crd, "spec", "versions").filter((version) => valueAt(version, "served") === true);
}

/** What else a client may rely on, in words. A version that goes as a whole is reported elsewhere. */
function featuresOf(crd: Values, onlyVersions?: ReadonlySet<string | undefined>): string[] {
  const features: string[] = [];
  for (const name of listAt(crd, "spec", "names", "shortNames")) features.push(`the short name ${stringAt(name)}`);
  for (const name of listAt(crd, "spec", "names", "categories")) features.push(`the category ${stringAt(name)}`);
  for (const version of servedVersions(crd)) {
    const name = stringAt(version, "name");
    if (onlyVersions?.has(name) === false) continue;
    for (const subresource of ["status", "scale"]) {
      if (valueAt(version, "subresources", subresource)) features.push(`the ${subresource} subresource of ${name}`);
    }
    for (const field of listAt(version, "selectableFields")) {
      features.push(`the selectable field ${stringAt(field, "jsonPath")} of ${name}`);
    }
  }
  return features;
}
