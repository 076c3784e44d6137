import { execFileSync, spawnSync } from "node:child_process";
import { readdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { build } from "esbuild";
import { afterAll, beforeAll, expect, it, onTestFinished } from "vitest";
import { type Cluster, freePort, startCluster, waitFor } from "../support/cluster.js";
import { repository, scratchFolder } from "../support/files.js";
import { conditionOf, type Flux, retrying, startFlux } from "../support/flux/index.js";
import { startProcess } from "../support/process.js";
import { describeWith } from "../support/programs.js";
import { run } from "../support/run.js";
import { installCrds, startServe } from "../support/serve.js";
import { rolesChart, rolesDefinition, rolesRelease } from "./roles.js";

/** The commit of version 0.1.0. */
const RELEASED = "91c44f0";
const isInHistory = spawnSync("git", ["cat-file", "-e", `${RELEASED}^{commit}`], { cwd: repository }).status === 0;
if (!isInHistory) console.warn(`SKIPPED the upgrade from ${RELEASED}: this checkout does not have that commit.`);

/** Builds that version from our own history, without checking its types, and gives the path of its command line. */
async function buildReleased() {
  const folder = scratchFolder();
  const archive = execFileSync("git", ["archive", RELEASED, "src", "bin", "scripts", "package.json"], {
    cwd: repository,
    maxBuffer: Infinity,
  });
  execFileSync("tar", ["-x", "-C", folder], { input: archive });
  symlinkSync(join(repository, "node_modules"), join(folder, "node_modules"));
  const sources = readdirSync(join(folder, "src"), { recursive: true }).filter((path) => path.endsWith(".ts"));
  await build({
    entryPoints: sources.map((path) => join(folder, "src", path)),
    outdir: join(folder, "dist"),
    target: "node20",
  });
  execFileSync(process.execPath, ["scripts/bundle.js"], { cwd: folder });
  return join(folder, "bin/cozyschema.js");
}

describeWith(["etcd", "kube-apiserver", "kubectl", "helm"], "upgrading cozyschema", () => {
  let cluster: Cluster;
  let flux: Flux;
  beforeAll(async () => {
    cluster = await startCluster({ crds: ["helmreleases", "externalartifacts"] });
    flux = await startFlux(cluster, "stand-in");
  });
  afterAll(async () => {
    await flux?.stop();
    await cluster?.stop();
  });

  it.runIf(isInHistory)(
    "finishes a migration that 0.1.0 began, and can roll it back",
    { timeout: 300_000 },
    async () => {
      const released = await buildReleased();
      const names = [..."abcd"];
      const offer = async (which) => flux.offer({ namespace: "default", name: "roles" }, await rolesChart(which));
      const inV1 = async () => (await flux.releases()).filter(({ spec }) => spec.values._version === "v1").length;
      await cluster.apply((await run(process.execPath, [released, "crds"])).stdout);
      await offer("guarded");
      await cluster.apply(names.map((name) => rolesRelease(name, { roles: { admin: [name] } }, { spec: retrying() })));
      await flux.untilAll("True");

      // A canary keeps it in the middle of the migration, however fast the machine is.
      const annotations = { "cozystack.io/migration-selector": "apps.cozystack.io/application.name in (a,b)" };
      await Promise.all([offer("v1"), cluster.apply(rolesDefinition("right", { annotations }))]);
      const flags = [`--kubeconfig=${cluster.kubeconfig}`, `--port=${await freePort()}`, "--external-name=localhost"];
      const old = startProcess(process.execPath, [released, "serve", ...flags]);
      onTestFinished(async () => void (await old.stop("SIGKILL")));
      await old.waitFor("half of the migration", async () => (await inV1()) === 2);

      await installCrds(cluster);
      const current = await startServe(cluster);
      onTestFinished(async () => void (await current.stop("SIGKILL")));
      await old.stop();
      await cluster.apply(rolesDefinition("right"));
      await waitFor("Migrated", async () => {
        const path = "/apis/cozystack.io/v1alpha1/applicationdefinitions/roles";
        return conditionOf(await cluster.client.request({ method: "GET", path }), "Migrated").status === "True";
      });
      expect(await inV1()).toBe(4);
      // That condition waits for no verdict on what 0.1.0 migrated.
      await flux.untilAll("True");

      await Promise.all([offer("guarded"), cluster.apply(rolesDefinition("old"))]);
      await waitFor("the rollback", async () => (await inV1()) === 0);
      await flux.untilAll("True");
      for (const name of names) {
        const revisions = await flux.revisions("default", `roles-${name}`);
        const admins = revisions.map(({ objects }) => objects[`ConfigMap/roles-${name}`].data.admins);
        expect(admins).toEqual([name, name, name]);
      }
    },
  );
});
