import { HELM_RELEASES, KIND_LABEL } from "../../releases/identity.js";
import { splitApiVersion } from "../../apimachinery/names.js";
import { stringAt } from "../../values/path.js";
import { didYouMean } from "../../errors/did-you-mean.js";
import type { Value } from "../../values/value.js";

/** How a package's applications, releases and values are told from those of others. */
export interface Identity {
  /** The package's name, and its chart's if that is another. */
  names: string[];
  /** The API group of its applications, or of the plain CRD that it describes. */
  group: string;
  /** Its capitals are a guess when the package has no definition, so they never count. */
  kind: string;
  /** The name in the `chartRef` of its releases. */
  chartRef: string | undefined;
  /** The `version` of its Chart.yaml. */
  chartVersion?: string | undefined;
  /** A `crd` has no chart, and its schemas are those of whole objects. Nothing stamps the values of a `standalone` chart. */
  form: "application" | "standalone" | "crd";
  /** The keys of its values that belong to its subcharts. */
  subcharts: string[];
}

export function groupOf(object: Value | undefined): string {
  return splitApiVersion(stringAt(object, "apiVersion") ?? "").group;
}

export function isHelmRelease(object: Value | undefined): boolean {
  return stringAt(object, "kind") === "HelmRelease" && groupOf(object) === HELM_RELEASES.group;
}

/** Whether an object is one of the package's applications, or a custom resource of its CRD. */
export function isOwnObject(object: Value | undefined, identity: Identity): boolean {
  return isKind(stringAt(object, "kind") ?? "", identity) && groupOf(object) === identity.group;
}

/** Why an object that was probably meant to be the package's is not. */
export function nearMiss(object: Value | undefined, identity: Identity): { field: string; reason: string } | undefined {
  const kind = stringAt(object, "kind") ?? "";
  if (identity.form === "standalone" || isOwnObject(object, identity)) return undefined;
  if (isKind(kind, identity)) return { field: "apiVersion", reason: `its group is not ${identity.group}` };
  const suggestion = groupOf(object) === identity.group ? didYouMean(kind, [identity.kind]) : "";
  return suggestion === "" ? undefined : { field: "kind", reason: `its kind is ${kind}${suggestion}` };
}

export function isKind(kind: string, identity: Identity): boolean {
  return kind.toLowerCase() === identity.kind.toLowerCase();
}

/** Whether a reference such as `web`, `repo/web`, `./charts/web/` or `oci://host/web` ends in the chart's name. */
export function namesChart(reference: string | undefined, identity: Identity): boolean {
  const name = reference?.split("/").findLast((part) => part !== "");
  return name !== undefined && identity.names.includes(name);
}

/** `sourceUrl` is that of the OCIRepository which the release's `chartRef` names, if that is known. */
export function isReleaseOf(release: Value | undefined, identity: Identity, sourceUrl: string | undefined): boolean {
  const label = stringAt(release, "metadata", "labels", KIND_LABEL);
  if (label !== undefined) return isKind(label, identity);
  const chartRef = stringAt(release, "spec", "chartRef", "name");
  if (chartRef === undefined) return namesChart(stringAt(release, "spec", "chart", "spec", "chart"), identity);
  return chartRef === identity.chartRef || identity.names.includes(chartRef) || namesChart(sourceUrl, identity);
}

/** Whether nothing says whose a HelmRelease is, as in a patch. */
export function namesNoChart(release: Value | undefined): boolean {
  const chart = stringAt(release, "spec", "chart", "spec", "chart") ?? stringAt(release, "spec", "chartRef", "name");
  return (chart ?? stringAt(release, "metadata", "labels", KIND_LABEL)) === undefined;
}
