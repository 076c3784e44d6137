import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { createAuthority, issueCertificate } from "../../src/kube/certificates.js";
import { parseValues } from "../../src/values/yaml/index.js";
import { type Cluster, describeCluster, startCluster, waitFor } from "../support/cluster.js";
import { sharedPath } from "../support/files.js";
import { cozyschema } from "../support/run.js";
import { clusterEndpoint, GROUP, installCrds, isServed, raw, type Serve, startServe } from "../support/serve.js";
import { widget, widgetDefinition, widgetPath, widgetRelease, WIDGETS } from "./widget.js";

const API_SERVICES = "/apis/apiregistration.k8s.io/v1/apiservices";
const catalog = sharedPath("cozystack/catalog");

describeCluster("the server's place in a cluster", () => {
  let cluster: Cluster;
  let serve: Serve;
  let definition;
  const send = (method: string, path: string, body?: object) => raw(clusterEndpoint(cluster), method, path, { body });

  beforeAll(async () => {
    cluster = await startCluster();
    await installCrds(cluster);
    definition = (await widgetDefinition()).object;
    await cluster.apply(definition);
  });
  afterAll(async () => {
    await serve?.stop("SIGKILL");
    await cluster?.stop();
  });

  test("another server's APIService is taken over only with --take-over", async () => {
    const name = `v1alpha1.${GROUP}`;
    const service = { namespace: "default", name: "cozystack-api" };
    await cluster.apply({
      apiVersion: "apiregistration.k8s.io/v1",
      kind: "APIService",
      metadata: { name, annotations: { "cert-manager.io/inject-ca-from": "default/theirs" } },
      spec: {
        group: GROUP,
        version: "v1alpha1",
        service,
        insecureSkipTLSVerify: true,
        groupPriorityMinimum: 1000,
        versionPriority: 15,
      },
    });
    const refused = await cozyschema([
      "serve",
      "--kubeconfig",
      cluster.kubeconfig,
      "--port",
      "0",
      "--external-name",
      "localhost",
    ]);
    expect(refused).toMatchObject({
      code: 1,
      stderr: expect.stringMatching(/belongs to the Service default\/cozystack-api; pass --take-over/),
    });
    expect((await send("GET", `${API_SERVICES}/${name}`)).body.spec.service).toMatchObject(service);

    serve = await startServe(cluster, { resources: WIDGETS, flags: ["--take-over"] });
    const { body } = await send("GET", `${API_SERVICES}/${name}`);
    expect(body.spec.service).toEqual({ namespace: "default", name: "cozyschema", port: serve.port });
    expect(Object.keys(body.metadata.annotations)).toEqual(["cozystack.io/served-kinds"]);
  });

  test("kubectl explains each version, and passes on the deprecation warning", async () => {
    const explain = async (version: string) =>
      (await cluster.kubectl(["explain", "widgets.spec.parts", `--api-version=${GROUP}/${version}`])).stdout;
    await waitFor("v1", async () => (await explain("v1")).includes("The list of parts."));
    await waitFor("v1alpha1", async () => (await explain("v1alpha1")).includes("The parts, by name."));
    expect((await cluster.kubectl(["get", WIDGETS[0]])).stderr).toContain(
      `Warning: ${GROUP}/v1alpha1 Widget is deprecated; use ${GROUP}/v1 Widget`,
    );
  });

  test("a namespace that is missing or ending takes no new application", async () => {
    expect((await send("POST", widgetPath("nowhere"), widget("a"))).body).toMatchObject({
      code: 404,
      details: { kind: "namespaces" },
    });
    await send("POST", "/api/v1/namespaces", { metadata: { name: "ending" } });
    await send("DELETE", "/api/v1/namespaces/ending");
    await waitFor("the refusal", async () => {
      const { body } = await send("POST", `${widgetPath("ending")}?dryRun=All`, widget("a"));
      return (
        expect(body).toMatchObject({
          code: 403,
          details: { kind: "widgets", causes: [{ reason: "NamespaceTerminating" }] },
        }) ?? true
      );
    });
  });

  test("replacing from a manifest keeps the release's own owners, and drops the tenant's", async () => {
    const [platform, tenant] = ["1", "2"].map((uid) => ({ apiVersion: "v1", kind: "ConfigMap", name: "owner", uid }));
    const release = widgetRelease("default", "owned", { _version: "v1" });
    await cluster.apply({ ...release, metadata: { ...release.metadata, ownerReferences: [platform] } });
    const path = widgetPath("default", "owned");
    const both = await send("PATCH", path, { metadata: { ownerReferences: [platform, tenant] } });
    const { resourceVersion } = both.body.metadata;
    const { body } = await send("PUT", path, { ...widget("owned"), metadata: { name: "owned", resourceVersion } });
    expect(body.metadata.ownerReferences).toEqual([platform]);

    delete body.metadata.ownerReferences;
    const disowned = await send("PUT", path, body);
    expect([disowned.code, disowned.body.metadata.ownerReferences]).toEqual([200, undefined]);
  });

  test.each([
    ["metadata.annotations", { annotations: { large: "x".repeat(300_000) } }],
    ["metadata.finalizers", { finalizers: ["example.org/a", "orphan", "foregroundDeletion"] }],
  ])("the cluster's objection to %s is about the application, not its release", async (field, metadata) => {
    const refused = await send("POST", widgetPath("default"), { ...widget("b"), metadata: { name: "b", ...metadata } });
    expect(refused.body).toMatchObject({ code: 422, details: { kind: "Widget", name: "b", causes: [{ field }] } });
    expect(refused.text).not.toMatch(/HelmRelease|apps.cozystack.io-/);
  });

  test("another group is served beside ours, with releases of its own and the operator's certificate", async () => {
    await send("POST", widgetPath("default"), widget("a"));
    const authority = await createAuthority("operator-ca");
    const pair = await issueCertificate(authority, { commonName: "beside", hosts: ["beside.default.svc"], days: 7 });
    const stringData = { "tls.crt": pair.certificate, "tls.key": pair.key, "ca.crt": authority.certificate };
    const secrets = "/api/v1/namespaces/default/secrets";
    const secret = await send("POST", secrets, { metadata: { name: "beside-tls" }, stringData });
    const flags = ["--group", "apps.example.org"];
    const beside = await startServe(cluster, {
      resources: ["widgets.v1.apps.example.org"],
      flags,
      serviceName: "beside",
    });
    try {
      expect((await send("GET", "/apis/apps.example.org/v1/widgets")).body.items).toEqual([]);
      expect((await send("GET", `${secrets}/beside-tls`)).body).toEqual(secret.body);
    } finally {
      await beside.stop();
      for (const version of ["v1", "v1alpha1"]) await send("DELETE", `${API_SERVICES}/${version}.apps.example.org`);
    }
  });

  test("a certificate that is taken away is made anew, served and registered", async () => {
    const bundle = async () => (await send("GET", `${API_SERVICES}/v1.${GROUP}`)).body.spec.caBundle;
    const before = await bundle();
    await send("DELETE", "/api/v1/namespaces/default/secrets/cozyschema-tls");
    await serve.waitFor("a new authority", async () => (await bundle()) !== before);
    const tls = { ...serve.direct.tls, ca: Buffer.from(await bundle(), "base64").toString() };
    expect((await raw({ ...serve.direct, tls }, "GET", "/readyz")).code).toBe(200);
    await serve.waitFor("the API", () => isServed(cluster, WIDGETS[1]));
  });

  test.skipIf(catalog === undefined)(
    "Cozystack's whole catalog is served together, and each kind is created from its defaults",
    async () => {
      const definitions = readdirSync(catalog).map((name) =>
        parseValues(readFileSync(join(catalog, name, "definition.yaml"), "utf8")),
      );
      expect(definitions).toHaveLength(21);
      await cluster.apply(definitions);
      for (const { spec } of definitions) {
        const { kind, plural } = spec.application;
        await serve.waitFor(plural, () => isServed(cluster, `${plural}.v1alpha1.${GROUP}`));
        const path = `/apis/${GROUP}/v1alpha1/namespaces/default/${plural}`;
        const made = await send("POST", path, {
          apiVersion: `${GROUP}/v1alpha1`,
          kind,
          metadata: { name: kind.toLowerCase() },
        });
        expect(made.code, made.text).toBe(201);
        expect((await send("GET", path)).body.items).toEqual([made.body]);
      }
      await waitFor(
        "the OpenAPI",
        async () => (await cluster.kubectl(["explain", "kafkas.spec", "--recursive"])).code === 0,
      );
      expect((await cluster.kubectl(["get", "--raw=/openapi/v2"])).code).toBe(0);
    },
  );

  test("the APIService of a version that no kind has any more is removed", async () => {
    const versions = definition.spec.application.versions.map((version) => ({
      ...version,
      served: version.name === "v1alpha1",
    }));
    await cluster.apply({
      ...definition,
      spec: { ...definition.spec, application: { ...definition.spec.application, versions } },
    });
    await serve.waitFor("the removal", async () => (await send("GET", `${API_SERVICES}/v1.${GROUP}`)).code === 404);
    expect((await send("GET", widgetPath("default", "a", "v1alpha1"))).code).toBe(200);
  });

  test("a definition that is broken from the start answers 503, also in a version that no other kind has", async () => {
    const versions = [{ name: "v7", served: true, storage: true, schema: { type: "wrong" } }];
    const application = { kind: "Dud", singular: "dud", plural: "duds", openAPISchema: "", versions };
    await cluster.apply({ ...definition, metadata: { name: "dud" }, spec: { ...definition.spec, application } });
    await serve.waitFor("the refusal", async () => {
      const { code, text } = await send("GET", `/apis/${GROUP}/v7/namespaces/default/duds/a`);
      return code === 503 && text.includes("the ApplicationDefinition dud cannot be loaded");
    });
  });

  test("every line of the log is JSON", () => {
    const lines = serve.output().trim().split("\n");
    expect(lines.map((line) => JSON.parse(line).msg)).toContain("listening");
  });
});
