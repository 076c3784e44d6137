import { execFileSync } from "node:child_process";
import { mkdtempSync, readdirSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { checkPackage } from "../src/authoring/check/check.js";
import { cozyschemaBin } from "../test/support/run.js";

const CRD_FILES = {
  Cluster: "/cluster.x-k8s.io_clusters.yaml",
  KubeadmConfig: "/bootstrap.cluster.x-k8s.io_kubeadmconfigs.yaml",
};

/** The CRDs have no conversion, so nearly every difference between their versions is a finding that must be shrunk. */
export async function checkRows() {
  const checkout = process.env.CLUSTER_API;
  if (!checkout) {
    console.warn("SKIPPED check: set CLUSTER_API to a checkout of kubernetes-sigs/cluster-api");
    return [];
  }
  const files = readdirSync(checkout, { recursive: true }).map((path) => join(checkout, path));
  const scratch = mkdtempSync(join(tmpdir(), "cozyschema-bench-"));
  const rows = [];
  try {
    for (const [kind, ending] of Object.entries(CRD_FILES)) {
      const file = files.find((path) => path.endsWith(`crd/bases${ending}`));
      if (file === undefined) throw new Error(`${checkout} has no crd/bases${ending}`);
      const dir = join(scratch, kind);
      execFileSync(process.execPath, [cozyschemaBin, "init", dir, "--crd", file], { stdio: "pipe" });
      const start = process.cpuUsage();
      const { findings } = await checkPackage(dir, { count: 1000, seed: 1, namespace: "default" });
      const { user, system } = process.cpuUsage(start);
      const work = `\`check\` on Cluster API's ${kind}, with ${findings.length} findings`;
      rows.push({ work, unit: "s of CPU", ours: (user + system) / 1e6, atMost: 30 });
    }
  } finally {
    rmSync(scratch, { recursive: true, force: true });
  }
  return rows;
}
