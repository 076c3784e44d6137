import { join } from "node:path";
import { definitionOf } from "../../src/definitions/definition-file.js";
import { openPackage } from "../../src/definitions/package.js";
import { startCluster } from "../../test/support/cluster.js";
import { repository } from "../../test/support/files.js";
import { GROUP, installCrds, startServe } from "../../test/support/serve.js";
import type { Row } from "../report.js";
import { costlyRows } from "./costly.js";
import { everydayRows } from "./everyday.js";

const PACKAGES = join(repository, "test/conformance/data/migrations");

/** Single requests: everyday ones beside those to the HelmRelease, and costly ones beside other tenants' requests. */
export async function requestRows(): Promise<Row[]> {
  const open = async (name: string) => definitionOf(await openPackage(join(PACKAGES, name)));
  const [postgres, seaweedfs] = [await open("postgres"), await open("seaweedfs-volume")];
  const cluster = await startCluster();
  let serve;
  try {
    await installCrds(cluster);
    await cluster.apply([postgres.object, seaweedfs.object]);
    const resources = [postgres, seaweedfs].flatMap(({ plural }) => [
      `${plural}.v1alpha1.${GROUP}`,
      `${plural}.v1.${GROUP}`,
    ]);
    serve = await startServe(cluster, { resources, flags: ["--log-level=warn"] });
    const kinds = `--resource=postgreses.${GROUP},helmreleases.helm.toolkit.fluxcd.io`;
    await cluster.kubectl(["create", "role", "writer", "--verb=get,create,patch", kinds]);
    await cluster.kubectl(["create", "rolebinding", "writer", "--role=writer", "--user=tenant"]);
    return [...(await everydayRows(cluster, postgres)), ...(await costlyRows({ cluster, serve, postgres, seaweedfs }))];
  } finally {
    await serve?.stop();
    await cluster.stop();
  }
}
