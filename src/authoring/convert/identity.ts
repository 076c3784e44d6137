import { readDefinition } from "../../definitions/definition-file.js";
import type { OpenPackage } from "../../definitions/package.js";
import { readTextFile } from "../../definitions/text-file.js";
import { DEFAULT_GROUP, HELM_RELEASES, KIND_LABEL } from "../../releases/identity.js";
import { splitApiVersion } from "../../values/names.js";
import { stringAt } from "../../values/path.js";
import { didYouMean } from "../../values/suggest.js";
import type { Value, Values } from "../../values/value.js";
import { findCrd } from "../crd/crd-file.js";

/** How a package's applications and releases are told from other objects. */
export interface Identity {
  name: string;
  /** The group of a package that describes a plain CRD, whose schemas are those of whole objects. */
  crdGroup: string | undefined;
  /** Its capitals are a guess when the package has no definition, so they never count. */
  kind: string;
  /** The name in the `chartRef` of its releases. */
  chartRef: string | undefined;
}

export type Role =
  | { kind: "application" | "custom-resource" | "release" | "other" }
  | { kind: "list"; items: Value[] }
  | { kind: "look-alike"; field: string; reason: string };

export async function readIdentity(pkg: OpenPackage): Promise<Identity> {
  if (pkg.crdFile !== undefined) {
    const spec = findCrd((await readTextFile(pkg.crdFile))?.text, pkg.crdFile).spec;
    const kind = stringAt(spec, "names", "kind") ?? pkg.name;
    return { name: pkg.name, crdGroup: stringAt(spec, "group"), kind, chartRef: undefined };
  }
  const definition = await readDefinition(pkg);
  return {
    name: pkg.name,
    crdGroup: undefined,
    kind: stringAt(definition, "spec", "application", "kind") ?? pkg.name,
    chartRef: stringAt(definition, "spec", "release", "chartRef", "name"),
  };
}

export function roleOf(object: Values, identity: Identity): Role {
  const kind = stringAt(object, "kind") ?? "";
  const { group } = splitApiVersion(stringAt(object, "apiVersion") ?? "");
  if (kind.endsWith("List") && Array.isArray(object.items)) return { kind: "list", items: object.items };
  if (kind === "HelmRelease" && group === HELM_RELEASES.group && identity.crdGroup === undefined) {
    return { kind: isReleaseOf(object, identity) ? "release" : "other" };
  }
  const ownGroup = identity.crdGroup ?? DEFAULT_GROUP;
  if (isKind(kind, identity)) {
    if (group === ownGroup) return { kind: identity.crdGroup === undefined ? "application" : "custom-resource" };
    return { kind: "look-alike", field: "apiVersion", reason: `its group is not ${ownGroup}` };
  }
  const suggestion = group === ownGroup ? didYouMean(kind, [identity.kind]) : "";
  return suggestion === ""
    ? { kind: "other" }
    : { kind: "look-alike", field: "kind", reason: `its kind is ${kind}${suggestion}` };
}

function isKind(kind: string, identity: Identity): boolean {
  return kind.toLowerCase() === identity.kind.toLowerCase();
}

function isReleaseOf(release: Values, identity: Identity): boolean {
  const label = stringAt(release, "metadata", "labels", KIND_LABEL);
  if (label !== undefined) return isKind(label, identity);
  const chartRef = stringAt(release, "spec", "chartRef", "name");
  if (chartRef !== undefined) return [identity.chartRef, identity.name].includes(chartRef);
  return stringAt(release, "spec", "chart", "spec", "chart")?.split("/").at(-1) === identity.name;
}
