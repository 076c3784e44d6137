import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { type Cluster, startCluster, waitFor } from "../support/cluster.js";
import { scratchFolder } from "../support/files.js";
import { describeWith, findOnPath, programPath } from "../support/programs.js";
import { cozyschema, run } from "../support/run.js";
import {
  clusterEndpoint,
  GROUP,
  installCrds,
  isDescribed,
  raw,
  releasePath,
  type Serve,
  startServe,
} from "../support/serve.js";
import { widget, widgetDefinition, widgetPath, WIDGETS } from "./widget.js";

const tofu = findOnPath("tofu");
/** Where conda-forge's terraform-provider-kubernetes is, beside its opentofu. */
const providers = tofu && join(dirname(tofu), "../plugins");
const hasTofu = providers !== undefined && existsSync(join(providers, "registry.terraform.io/hashicorp/kubernetes"));
if (!hasTofu) console.warn("SKIPPED OpenTofu: put conda-forge's opentofu and terraform-provider-kubernetes on PATH");

const monitorCrd = {
  apiVersion: "apiextensions.k8s.io/v1",
  kind: "CustomResourceDefinition",
  metadata: { name: "workloadmonitors.cozystack.io" },
  spec: {
    group: "cozystack.io",
    scope: "Namespaced",
    names: { kind: "WorkloadMonitor", plural: "workloadmonitors" },
    versions: [
      {
        name: "v1alpha1",
        served: true,
        storage: true,
        schema: { openAPIV3Schema: { type: "object", "x-kubernetes-preserve-unknown-fields": true } },
      },
    ],
  },
};

function lineageOf(name: string) {
  const identity = Object.entries({ group: GROUP, kind: "Widget", name });
  return Object.fromEntries(identity.map(([part, value]) => [`apps.cozystack.io/application.${part}`, value]));
}

describeWith(["etcd", "kube-apiserver", "kubectl", "helm"], "the tools that tenants use", () => {
  let cluster: Cluster;
  let serve: Serve;
  const send = (method: string, path: string, body?: object) => raw(clusterEndpoint(cluster), method, path, { body });

  beforeAll(async () => {
    cluster = await startCluster();
    await installCrds(cluster);
    await cluster.apply([(await widgetDefinition()).object, monitorCrd]);
    serve = await startServe(cluster, { resources: WIDGETS });
    for (const resource of WIDGETS) await serve.waitFor("the OpenAPI", () => isDescribed(cluster, resource));
  });
  afterAll(async () => {
    await serve?.stop("SIGKILL");
    await cluster?.stop();
  });

  test("plain kubectl patch works, and kubectl apply still sends a merge patch", async () => {
    const apply = (spec: object) =>
      cluster.kubectl(["apply", "-f=-"], { input: JSON.stringify(widget("patched", spec)) });
    await apply({ extra: { a: { b: 1 }, c: 2 } });
    expect(await apply({ extra: { a: { d: 1 } } })).toMatchObject({ code: 0, stderr: "" });
    expect(await cluster.kubectl(["patch", "widget", "patched", '-p={"spec":{"size":3}}'])).toMatchObject({ code: 0 });
    expect((await send("GET", widgetPath("default", "patched"))).body.spec).toEqual({
      size: 3,
      parts: [],
      extra: { a: { d: 1 } },
    });
  });

  test("helm --wait waits until Flux has reported on the release", async () => {
    const chart = scratchFolder();
    mkdirSync(join(chart, "templates"));
    writeFileSync(join(chart, "Chart.yaml"), "{apiVersion: v2, name: parent, version: 1.0.0}");
    writeFileSync(join(chart, "templates/widget.yaml"), JSON.stringify(widget("awaited")));
    const helm = (timeout: string) =>
      run(programPath("helm"), [
        "upgrade",
        "--install",
        "parent",
        chart,
        "--wait",
        `--timeout=${timeout}`,
        `--kubeconfig=${cluster.kubeconfig}`,
      ]);
    expect(await helm("3s")).toMatchObject({ code: 1, stderr: expect.stringMatching(/not ready|deadline/) });

    const ready = {
      type: "Ready",
      status: "True",
      reason: "Done",
      message: "",
      lastTransitionTime: "2025-01-01T00:00:00Z",
    };
    const status = { observedGeneration: 1, lastAttemptedGeneration: 1, conditions: [ready] };
    await send("PATCH", `${releasePath("default", "widget-awaited")}/status`, { status });
    expect(await helm("60s")).toMatchObject({ code: 0 });
  });

  test("WorkloadMonitors give the condition WorkloadsReady, and watches hear of it", async () => {
    const made = await Promise.all(
      ["watched", "unselected"].map((name) =>
        send("POST", widgetPath("default"), widget(name, {}, { labels: { name } })),
      ),
    );
    const watching = new AbortController();
    onTestFinished(() => watching.abort());
    const query = { labelSelector: "name=watched" };
    const events = (await cluster.client.watch({ path: widgetPath("default"), query, signal: watching.signal }))[
      Symbol.asyncIterator
    ]();
    const next = async () => {
      const { type, object } = (await events.next()).value;
      expect(object.metadata.resourceVersion).toBe(made[0].body.metadata.resourceVersion);
      return `${type} ${object.status.conditions?.find(({ type }) => type === "WorkloadsReady")?.status}`;
    };
    const monitor = (name: string, application: string, status: object) => {
      const labels = lineageOf(application);
      return cluster.apply({
        apiVersion: "cozystack.io/v1alpha1",
        kind: "WorkloadMonitor",
        metadata: { name, labels },
        status,
      });
    };

    expect(await next()).toBe("ADDED undefined");
    await monitor("other", "unselected", { operational: false });
    await monitor("one", "watched", { operational: true });
    expect(await next()).toBe("MODIFIED True");
    await monitor("two", "watched", { observedReplicas: 0 });
    expect(await next()).toBe("MODIFIED Unknown");
    await monitor("one", "watched", { operational: false });
    expect(await next()).toBe("MODIFIED False");
    const { body } = await send("GET", widgetPath("default", "watched"));
    expect(body.status.conditions).toMatchObject([
      { type: "WorkloadsReady", status: "False", reason: "WorkloadMonitorCheck" },
    ]);
    await cluster.kubectl(["delete", "workloadmonitor", "two", "one"]);
    expect(await next()).toBe("MODIFIED undefined");
  });

  test("a watch hears of a change of WorkloadsReady that came after the client's list", async () => {
    await send("POST", widgetPath("default"), widget("listed"));
    const { resourceVersion } = (await send("GET", widgetPath("default"))).body.metadata;
    const metadata = { name: "late", labels: lineageOf("listed") };
    const status = { operational: true };
    await cluster.apply({ apiVersion: "cozystack.io/v1alpha1", kind: "WorkloadMonitor", metadata, status });
    await waitFor(
      "the condition",
      async () => (await send("GET", widgetPath("default", "listed"))).body.status.conditions,
    );

    const query = { fieldSelector: "metadata.name=listed", resourceVersion, timeoutSeconds: "20" };
    const watching = new AbortController();
    onTestFinished(() => watching.abort());
    const events = await cluster.client.watch({ path: widgetPath("default"), query, signal: watching.signal });
    expect((await events[Symbol.asyncIterator]().next()).value).toMatchObject({
      type: "MODIFIED",
      object: { status: { conditions: [{ type: "WorkloadsReady", status: "True" }] } },
    });
  });

  test("tree shows a tenant the parts of an application, with no right to HelmReleases", async () => {
    await send("POST", widgetPath("default"), widget("parted"));
    const metadata = { name: "part", labels: lineageOf("parted") };
    await cluster.apply([
      { apiVersion: "v1", kind: "Pod", metadata, spec: { containers: [{ name: "main", image: "none" }] } },
      { apiVersion: "v1", kind: "Service", metadata, spec: { ports: [{ port: 80 }] } },
    ]);
    await cluster.kubectl([
      "create",
      "role",
      "base",
      "--verb=get,list,watch",
      `--resource=pods,services,widgets.${GROUP}`,
    ]);
    await cluster.kubectl(["create", "rolebinding", "base", "--role=base", "--user=tenant"]);
    const { stdout } = await waitFor("the role", async () => {
      const result = await cozyschema(["tree", "widget/parted", "-o=json", `--kubeconfig=${cluster.tenantKubeconfig}`]);
      return result.code === 0 && result;
    });
    expect(JSON.parse(stdout).children.map(({ kind }) => kind)).toEqual(["Pod", "Service"]);
  });

  const definitionIn = async (version: string) =>
    (await send("GET", "/openapi/v2")).body.definitions[`io.cozystack.apps.${version}.Widget`];

  test("kube-apiserver takes our kinds into its OpenAPI v2", async () => {
    const { properties } = await waitFor("OpenAPI v2", () => definitionIn("v1"));
    expect(properties.metadata.$ref).toMatch(/^#\/definitions\/io.k8s.apimachinery.pkg.apis.meta.v1.ObjectMeta/);
    expect(properties.spec.properties).toMatchObject({ size: { type: "integer" }, parts: { type: "array" } });
    expect(properties.spec.properties.extra).toEqual({ "x-kubernetes-preserve-unknown-fields": true });
    const explained = await cluster.kubectl(["explain", "widgets.spec.size", "--output=plaintext-openapiv2"]);
    expect(explained.stdout).toContain("How large the widget is.");
  });

  test.skipIf(!hasTofu)(
    "OpenTofu's kubernetes_manifest plans, applies, settles and destroys",
    async () => {
      await waitFor("OpenAPI v2", () => definitionIn("v1alpha1"));
      const folder = scratchFolder();
      const configure = (size: number) => {
        const manifest = (name: string, version: string, spec: object) => ({
          manifest: { ...widget(name, { size, ...spec }, { namespace: "default" }), apiVersion: `${GROUP}/${version}` },
        });
        const configuration = {
          terraform: { required_providers: { kubernetes: { source: "registry.terraform.io/hashicorp/kubernetes" } } },
          provider: { kubernetes: { config_path: cluster.kubeconfig } },
          resource: {
            kubernetes_manifest: {
              old: manifest("tofu-old", "v1alpha1", { parts: { x: { weight: 2 } }, extra: { a: "b" } }),
              new: manifest("tofu-new", "v1", { parts: [{ name: "x" }], tags: ["a"] }),
            },
          },
        };
        writeFileSync(join(folder, "main.tf.json"), JSON.stringify(configuration));
      };
      const succeeds = async (...args: string[]) => {
        const { code, stdout, stderr } = await run(tofu, [`-chdir=${folder}`, ...args, "-no-color"]);
        expect(code, stdout + stderr).toBe(0);
      };
      configure(2);
      await succeeds("init", `-plugin-dir=${providers}`);
      await succeeds("apply", "-auto-approve");
      configure(3);
      await succeeds("apply", "-auto-approve");
      await succeeds("plan", "-detailed-exitcode");
      expect((await send("GET", widgetPath("default", "tofu-old"))).body.spec).toMatchObject({
        size: 3,
        parts: [{ name: "x", weight: 2 }],
      });
      await succeeds("destroy", "-auto-approve");
      expect((await send("GET", widgetPath("default", "tofu-old"))).code).toBe(404);
    },
    300_000,
  );
});
