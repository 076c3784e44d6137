// The manual's commands that install, upgrade and remove the chart. `node.ts` does the work of the cluster's node.
import { cpSync, mkdirSync } from "node:fs";
import { join } from "node:path";
import { afterEach, beforeEach, expect, onTestFinished, test } from "vitest";
import { parseValues } from "../../src/index.js";
import { read } from "../cozystack/installation.js";
import { createStandIn, HOME } from "../cozystack/stand-in.js";
import { block } from "../docs/pages.js";
import { cutAfter, openTerminal, type Terminal } from "../docs/terminal.js";
import { brokerDefinition } from "../support/broker.js";
import { openCrd } from "../support/cluster-crds.js";
import { type Cluster, freePort, startCluster, waitFor } from "../support/cluster.js";
import { repository } from "../support/files.js";
import { describeWith } from "../support/programs.js";
import { cozystackRelease } from "../support/serve.js";
import { routeService, runNextJob, startPod } from "./node.js";

const DEPLOYMENT = `/apis/apps/v1/namespaces/${HOME}/deployments/cozyschema`;
const timeout = 360_000;

describeWith(["etcd", "kube-apiserver", "kubectl", "helm"], "the manual's installation", () => {
  let cluster: Cluster;
  let terminal: Terminal;

  beforeEach(async () => {
    cluster = await startCluster();
    terminal = openTerminal(join(cluster.folder, "reader"));
    mkdirSync(join(terminal.home, ".kube"));
    cpSync(cluster.kubeconfig, join(terminal.home, ".kube/config"));
    cpSync(join(repository, "charts"), join(terminal.cwd, "charts"), { recursive: true });
    // Only root may listen on the usual one.
    terminal.edit("charts/cozyschema/values.yaml", "port: 443", `port: ${await freePort()}`);
  });
  afterEach(() => cluster?.stop());

  const deployment = () => read(cluster, DEPLOYMENT);
  const untilShown = (script: string, shown: RegExp) =>
    waitFor(String(shown), async () => shown.test(await terminal.run(script)));

  async function startReplica() {
    const pod = await startPod(cluster, await deployment());
    onTestFinished(() => pod.stop("SIGKILL"));
    const service = await read(cluster, `/api/v1/namespaces/${HOME}/services/cozyschema`);
    const proxy = await routeService(cluster, service, () => [pod.port]);
    onTestFinished(() => void proxy.close());
  }

  test("serves the example, gains monitoring, and goes without taking a release along", { timeout }, async () => {
    // image.test.ts runs the lines that build the image.
    const [build, install, rollOut, define, list] = cutAfter(
      block("install", "docker build"),
      "docker push",
      "helm install",
      "kubectl rollout",
      "kubectl apply",
    );
    await terminal.run(install);
    expect((await deployment()).spec.template.spec.containers[0].image).toBe(/-t (\S+)/.exec(build)[1]);
    await cluster.apply(cozystackRelease({ name: "shop", values: {} }));
    await startReplica();
    const status = { observedGeneration: 1, replicas: 2, updatedReplicas: 2, readyReplicas: 2, availableReplicas: 2 };
    await cluster.client.request({ method: "PATCH", path: `${DEPLOYMENT}/status`, body: { status } });
    await terminal.run(rollOut);
    // kube-apiserver may need a moment to serve a new CRD.
    await waitFor("the definition", () => terminal.run(define));
    await untilShown(list, /default +shop/);

    const monitors = ["ServiceMonitor", "PrometheusRule"];
    await cluster.apply(monitors.map((kind) => openCrd({ group: "monitoring.coreos.com", kind })));
    await waitFor("the upgrade", () => terminal.run(block("operating", "helm upgrade")));
    const added = await terminal.run(`kubectl get ${monitors},ConfigMap -n ${HOME} -o name`);
    expect(added.match(/\/cozyschema/g)).toHaveLength(3);

    // There is no garbage collector for the Job to wait for.
    await Promise.all([terminal.run(block("install", "helm uninstall")), runNextJob(cluster, HOME, ["--settle=0"])]);
    const left = await terminal.run("kubectl get apiservices,deployments,helmreleases -A -o name");
    expect(left).toContain("postgres-shop");
    expect(left).not.toMatch(/apps\.cozystack\.io|cozyschema/);
  });

  test("goes in front of a stand-in for Cozystack's server, where a kind can be paused", { timeout }, async () => {
    const standIn = await createStandIn(["Postgres"]);
    await standIn.start();
    onTestFinished(standIn.stop);
    await terminal.run(`kubectl create namespace ${HOME}`);
    await cluster.apply(
      openCrd({ group: "cozystack.io", kind: "ApplicationDefinition", versions: ["v1alpha1"], scope: "Cluster" }),
    );
    await cluster.apply([...standIn.manifests, brokerDefinition(["v1alpha1"], { kind: "Postgres" })]);

    const [install, holder, rollouts] = cutAfter(block("cozystack", "helm install"), "helm install", "get apiservice");
    await terminal.run(install);
    await startReplica();
    await untilShown(holder, /cozy-system\/cozyschema/);
    await untilShown(rollouts, /ACCEPTED.*\npostgres .*True/);
    await terminal.run(block("cozystack", "kubectl annotate"));
    const pause = "kubectl get applicationrollout postgres -o yaml";
    expect(parseValues(await terminal.run(pause)).metadata.annotations["cozystack.io/migration-paused"]).toBe("true");
  });
});
