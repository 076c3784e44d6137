import type { CheckFinding } from "../authoring/check/finding.js";
import { breakingCrdChanges } from "../authoring/crd/compare-crds.js";
import { fullNameOf, readCrd } from "../authoring/crd/crd-file.js";
import { withVersions } from "../authoring/crd/crd-files.js";
import type { OpenPackage } from "../definitions/package.js";
import type { KubeClient } from "../kube/types.js";
import { checkLiveCrd } from "../migration/crd/check-live.js";
import { printNotice } from "./output.js";

/** `check --live` for the package of a plain CRD. */
export async function checkCrdInCluster(client: KubeClient, pkg: OpenPackage): Promise<CheckFinding[]> {
  const crd = await readCrd(pkg);
  if (crd === undefined) return [];
  const { live, objects, findings } = await checkLiveCrd(client, { pkg, name: fullNameOf(crd) });
  if (live === undefined) return findings;
  printNotice(`Read ${objects} of the cluster's objects.`);
  const breaking = breakingCrdChanges(live, withVersions(pkg, crd)).map((change): CheckFinding => {
    const message = `${change}, which breaks the clients of the cluster's CRD`;
    return { severity: "error", rule: "breaking", location: { file: pkg.crdFile }, message };
  });
  return [...breaking, ...findings];
}
