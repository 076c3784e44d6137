import { cpSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { pino } from "pino";
import { Registry } from "prom-client";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { parseValues } from "../../src/index.js";
import { migrateCrd } from "../../src/migration/crd/migrate-crd.js";
import { stringifyJson } from "../../src/values/json.js";
import { startWebhook } from "../../src/webhook/webhook.js";
import { type Cluster, describeCluster, startCluster, waitFor } from "../support/cluster.js";
import { repository, scratchFolder } from "../support/files.js";
import { cozyschema } from "../support/run.js";
import { installCrds, raw, type Serve, startServe } from "../support/serve.js";

const QUEUES = "queues.messaging.example.org";
const HYPERVISORS = "hypervisors.kvm.example.org";
const trait = (name: string) => ({ trait: { name } });

describeCluster("two CRDs behind one webhook", () => {
  let cluster: Cluster;
  let serve: Serve;
  /** What `migrate` said when only the CRDConversion had the second version. */
  let beforeTheCrd;
  const folders = { [QUEUES]: "", [HYPERVISORS]: "" };

  const queue = (version: string, name: string, spec) => ({
    apiVersion: `messaging.example.org/${version}`,
    kind: "Queue",
    metadata: { name },
    spec,
  });
  const hypervisor = (version: string, name: string, spec) => ({
    apiVersion: `kvm.example.org/${version}`,
    kind: "Hypervisor",
    metadata: { name },
    spec,
  });
  const apply = (object, ...flags: string[]) =>
    cluster.kubectl(["apply", "-f=-", ...flags], { input: stringifyJson(object) });
  const applyAs = (manager: string, object) => apply(object, "--server-side", `--field-manager=${manager}`);
  const built = (crd: string, file: string) => parseValues(readFileSync(join(folders[crd], file), "utf8"));
  const migrate = (crd: string, ...flags: string[]) =>
    cozyschema(["migrate", "--crd", crd, "--kubeconfig", cluster.kubeconfig, ...flags]);
  const ok = async (running) => expect(await running).toMatchObject({ code: 0 });

  async function get(crd: string, version: string, name: string) {
    const resource = crd.replace(".", `.${version}.`);
    const { code, stdout, stderr } = await cluster.kubectl(["get", resource, name, "-o=json", "--show-managed-fields"]);
    if (code !== 0) throw new Error(stderr);
    return JSON.parse(stdout);
  }

  async function install(crd: string) {
    await ok(cozyschema(["build", folders[crd]]));
    await cluster.apply([built(crd, "conversion.yaml"), built(crd, "crd.yaml")]);
  }

  async function storedVersions(crd: string) {
    return JSON.parse((await cluster.kubectl(["get", "crd", crd, "-o=jsonpath={.status.storedVersions}"])).stdout);
  }

  beforeAll(async () => {
    cluster = await startCluster({ crds: [] });
    await installCrds(cluster);
    serve = await startServe(cluster);
    for (const [crd, source] of [
      [QUEUES, "test/webhook/fixtures/queue"],
      [HYPERVISORS, "examples/hypervisor"],
    ]) {
      cpSync(join(repository, source), (folders[crd] = join(cluster.folder, crd)), { recursive: true });
      await ok(cozyschema(["build", folders[crd]]));
      // The CRD as it was before the second version.
      const first = built(crd, "crd.yaml");
      await cluster.apply({
        ...first,
        spec: {
          ...first.spec,
          conversion: { strategy: "None" },
          versions: [{ ...first.spec.versions[0], storage: true }],
        },
      });
    }
    await ok(applyAs("size", queue("v1alpha1", "shared", { size: 5, durable: false })));
    await ok(applyAs("amy", queue("v1alpha1", "shared", { consumers: { amy: { weight: 1 } } })));
    await ok(apply(hypervisor("v1", "old", { customTraits: ["CUSTOM_GPU"], aggregates: ["fast"] })));
    await cluster.apply(built(QUEUES, "conversion.yaml"));
    beforeTheCrd = await migrate(QUEUES);
    for (const crd of [QUEUES, HYPERVISORS]) await install(crd);
    await waitFor(
      "the webhook",
      async () =>
        (await get(QUEUES, "v1", "shared")).spec.capacity && (await get(HYPERVISORS, "v2", "old")).spec.groups,
    );
  });

  afterAll(async () => {
    await serve?.stop();
    await cluster?.stop();
  });

  test("migrate says when the CRD is behind its CRDConversion", async () => {
    expect(beforeTheCrd).toMatchObject({
      code: 0,
      stderr: expect.stringContaining("the CRD stores v1alpha1, but its CRDConversion stores v1;"),
    });
    expect((await migrate(QUEUES, "--dry-run")).stderr).not.toContain("CRDConversion");
  });

  test("migrate names the clients of the old version, whose traces it removes", async () => {
    const { stderr } = await migrate(QUEUES, "--dry-run");
    expect(stderr).toContain("amy (v1alpha1) wrote 1 object (default/shared); move that client to v1");
    const { oldClients } = JSON.parse((await migrate(QUEUES, "--dry-run", "-o=json")).stdout);
    expect(oldClients).toStrictEqual([
      { client: "amy (v1alpha1)", objects: ["default/shared"] },
      { client: "size (v1alpha1)", objects: ["default/shared"] },
    ]);
  });

  test("get and apply work in both versions, and an old client loses nothing", async () => {
    expect((await get(HYPERVISORS, "v2", "old")).spec).toStrictEqual({ groups: [trait("CUSTOM_GPU")] });
    await ok(apply(hypervisor("v1", "old", { customTraits: ["CUSTOM_FPGA"], aggregates: ["fast"] })));
    expect((await get(HYPERVISORS, "v2", "old")).spec).toStrictEqual({ groups: [trait("CUSTOM_FPGA")] });
    expect((await get(HYPERVISORS, "v1", "old")).spec).toStrictEqual({
      customTraits: ["CUSTOM_FPGA"],
      aggregates: ["fast"],
    });

    const spec = {
      capacity: 2,
      engine: "stream",
      storage: "Replicated",
      consumers: [{ name: "zed", group: "z" }, { name: "amy" }],
    };
    await ok(apply(queue("v1", "new", spec)));
    await ok(
      cluster.kubectl([
        "patch",
        "queues.v1alpha1.messaging.example.org",
        "new",
        "--type=merge",
        '-p={"spec":{"size":3}}',
      ]),
    );
    await ok(
      cluster.kubectl([
        "patch",
        "queues.v1alpha1.messaging.example.org",
        "new",
        "--subresource=status",
        "--type=merge",
        '-p={"status":{"phase":"Up"}}',
      ]),
    );
    const stored = await get(QUEUES, "v1", "new");
    expect([stored.spec, stored.status]).toStrictEqual([{ ...spec, capacity: 3 }, { state: "Up" }]);
  });

  test("managers of different versions share an object, and what one stops applying goes", async () => {
    await ok(
      applyAs("old", queue("v1alpha1", "mixed", { size: 5, note: "kept aside", consumers: { amy: { weight: 1 } } })),
    );
    await ok(applyAs("new", queue("v1", "mixed", { storage: "Replicated", consumers: [{ name: "zed", group: "z" }] })));
    expect((await applyAs("new", queue("v1", "mixed", { capacity: 9 }))).stderr).toContain('conflict with "old"');

    await ok(applyAs("old", queue("v1alpha1", "mixed", { note: "kept aside" })));
    expect((await get(QUEUES, "v1", "mixed")).spec).toStrictEqual({
      capacity: 1,
      engine: "classic",
      storage: "Replicated",
      consumers: [{ name: "zed", group: "z" }],
    });
    expect((await get(QUEUES, "v1alpha1", "mixed")).spec.note).toBe("kept aside");

    await ok(applyAs("old", hypervisor("v1", "mixed", { aggregates: ["fast"] })));
    await ok(applyAs("new", hypervisor("v2", "mixed", { groups: [trait("AVX2")] })));
    expect((await get(HYPERVISORS, "v1", "mixed")).spec).toStrictEqual({
      groups: [trait("AVX2")],
      customTraits: [],
      aggregates: ["fast"],
    });
  });

  test("a hidden field that an apply cannot remove, as the manual says, goes by a merge patch", async () => {
    const patch = (version: string, body: object) =>
      cluster.client.request({ method: "PATCH", path: `/apis/kvm.example.org/${version}/hypervisors/stuck`, body });
    await ok(applyAs("old", hypervisor("v1", "stuck", { customTraits: ["A"], aggregates: ["fast"] })));
    await patch("v2", { metadata: { labels: { seen: "yes" } } });
    await ok(applyAs("old", hypervisor("v1", "stuck", { customTraits: ["A"] })));
    expect((await get(HYPERVISORS, "v1", "stuck")).spec.aggregates).toEqual(["fast"]);

    await patch("v1", { spec: { aggregates: null } });
    expect((await get(HYPERVISORS, "v1", "stuck")).spec).toEqual({ customTraits: ["A"], aggregates: [] });
    await ok(cluster.kubectl(["delete", HYPERVISORS, "stuck"]));
  });

  test.each([
    [
      "/apis/messaging.example.org/v1alpha1/namespaces/default/queues",
      queue("v1", "one", { capacity: 7 }),
      { size: 7 },
    ],
    [
      "/apis/messaging.example.org/v1/namespaces/default/queues",
      queue("v1alpha1", "two", { size: 7 }),
      { capacity: 7 },
    ],
    [
      "/apis/kvm.example.org/v1/hypervisors",
      hypervisor("v2", "one", { groups: [trait("A")] }),
      { groups: [trait("A")], aggregates: [] },
    ],
    [
      "/apis/kvm.example.org/v2/hypervisors",
      hypervisor("v1", "two", { customTraits: ["A"] }),
      { groups: [trait("A")] },
    ],
  ])("a watch of %s sees what the other version writes", async (path, object, spec) => {
    const query = {
      resourceVersion: "0",
      fieldSelector: `metadata.name=${object.metadata.name}`,
      timeoutSeconds: "60",
    };
    const events = await cluster.client.watch({ path, query });
    await ok(apply(object));
    const iterator = events[Symbol.asyncIterator]();
    expect((await iterator.next()).value).toMatchObject({ type: "ADDED", object: { spec } });
    await iterator.return();
  });

  test("kube-apiserver takes a list that is answered in pieces, and a failure after the first piece", async () => {
    const path = (version: string) => `/apis/messaging.example.org/${version}/namespaces/kube-public/queues`;
    const routes = Array.from({ length: 500 }, (_, index) => ({ match: `${index}`.padEnd(100, "x") }));
    const create = (name: string, spec) =>
      cluster.client.request({ method: "POST", path: path("v1"), body: queue("v1", name, spec) });
    for (let index = 0; index < 10; index++) await create(`long-${index}`, { capacity: index, routes });
    const list = () => cluster.client.request({ method: "GET", path: path("v1alpha1") });
    expect((await list()).items.map(({ spec }) => spec)).toStrictEqual(
      Array.from({ length: 10 }, (_, size) => ({ size, routes })),
    );

    const picky = built(QUEUES, "conversion.yaml");
    picky.spec.versions[0].conversion.from += '{{ if eq .spec.capacity 9 }}{{ fail "nine" }}{{ end }}';
    await cluster.apply(picky);
    await waitFor("the failure", () =>
      list().then(
        () => false,
        ({ message }) => /long-9 .*nine/.test(message),
      ),
    );
    await cluster.apply(built(QUEUES, "conversion.yaml"));
    await waitFor("the conversion", list);
    await cluster.client.request({ method: "DELETE", path: path("v1") });
  });

  test("a bad update keeps the last good conversion, also after a restart on another port", async () => {
    const broken = built(QUEUES, "conversion.yaml");
    broken.spec.versions[0].conversion.from = "{{ nosuch }}";
    const other = {
      ...broken,
      metadata: { name: "topics.messaging.example.org" },
      spec: { ...broken.spec, kind: "Topic" },
    };
    await cluster.apply([broken, other]);
    const accepted = async () => (await get("crdconversions.cozystack.io", "v1alpha1", QUEUES)).status.conditions[0];
    await waitFor("the condition", async () => (await accepted()).status === "False");
    expect((await accepted()).message).toMatch(/nosuch.*last good form is in service/);

    await serve.stop("SIGKILL");
    serve = await startServe(cluster);
    await waitFor("the webhook", async () => (await get(QUEUES, "v1alpha1", "new")).spec.size === 3);
    await waitFor("the other kind", () => get(HYPERVISORS, "v1", "mixed"));
    await install(QUEUES);
  });

  test("storedVersions stays as it is when one object cannot be rewritten", async () => {
    const matchConstraints = {
      resourceRules: [{ apiGroups: ["kvm.example.org"], apiVersions: ["*"], operations: ["UPDATE"], resources: ["*"] }],
    };
    const policy = { apiVersion: "admissionregistration.k8s.io/v1", metadata: { name: "frozen" } };
    await cluster.apply([
      {
        ...policy,
        kind: "ValidatingAdmissionPolicy",
        spec: { matchConstraints, validations: [{ expression: "object.metadata.name != 'old'" }] },
      },
      {
        ...policy,
        kind: "ValidatingAdmissionPolicyBinding",
        spec: { policyName: "frozen", validationActions: ["Deny"] },
      },
    ]);
    const isFrozen = async () =>
      (await cluster.kubectl(["label", HYPERVISORS, "old", "a=b", "--dry-run=server"])).code !== 0;
    await waitFor("the policy", isFrozen);
    expect(await migrate(HYPERVISORS)).toMatchObject({
      code: 1,
      stdout: expect.stringMatching(/1 failed\n {2}old: .*'frozen'/),
    });
    expect(await storedVersions(HYPERVISORS)).toStrictEqual(["v1", "v2"]);
    await ok(cluster.kubectl(["delete", "validatingadmissionpolicybinding", "frozen"]));
    await waitFor("the policy to go", async () => !(await isFrozen()));
  });

  test("storedVersions stays as it is when the CRD changes meanwhile", async () => {
    let hasChanged = false;
    async function request(details) {
      if (details.method === "PUT" && !hasChanged) {
        hasChanged = true;
        await ok(
          cluster.kubectl(["patch", "crd", HYPERVISORS, "--type=merge", '-p={"spec":{"names":{"shortNames":["hv"]}}}']),
        );
      }
      return cluster.client.request(details);
    }
    const options = { name: HYPERVISORS, limits: { concurrency: 1, rate: 0 }, dryRun: false, onProgress() {} };
    const report = await migrateCrd({ ...options, client: { ...cluster.client, request } });
    expect(report).toMatchObject({ failures: [], problem: expect.stringContaining("changed meanwhile") });
    expect(await storedVersions(HYPERVISORS)).toStrictEqual(["v1", "v2"]);
  });

  test("the webhook is not ready until the conversions are loaded", async () => {
    const stop = new AbortController();
    onTestFinished(() => stop.abort());
    let answer;
    const gate = new Promise((resolve) => (answer = resolve));
    // It may read, and no more: the running server has the CRDs.
    const request = (details) => gate.then(() => (details.method === "GET" ? cluster.client.request(details) : {}));
    const endpoint = () => ({ service: { namespace: "default", name: "other", port: 443 }, caBundle: "" });
    const webhook = startWebhook({
      client: { ...cluster.client, request },
      endpoint,
      log: pino({ enabled: false }),
      registry: new Registry(),
      signal: stop.signal,
    });
    await get(QUEUES, "v1", "new");
    expect(webhook.isReady()).toBe(false);
    answer();
    await waitFor("the conversions", webhook.isReady);
  });

  test("check --live counts the objects that a package would break, and those that need a version it drops", async () => {
    const dir = join(cluster.folder, "next");
    cpSync(folders[QUEUES], dir, { recursive: true });
    const check = async () => {
      await ok(cozyschema(["build", dir]));
      const { stdout } = await cozyschema([
        "check",
        dir,
        "--count=1",
        "-o=json",
        "--live",
        "--kubeconfig",
        cluster.kubeconfig,
      ]);
      return JSON.parse(stdout)
        .findings.filter(({ rule }) => rule === "conversion" || rule === "retirement")
        .map(({ message }) => message);
    };
    expect(await check()).toStrictEqual([]);

    const file = join(dir, "api/v1alpha1.yaml");
    const text = readFileSync(file, "utf8").replace("size: {type: integer,", "size: {type: integer, maximum: 6,");
    writeFileSync(file, `${text}      {{- if eq .spec.capacity 3 }}{{ fail "three" }}{{ end }}\n`);
    expect(await check()).toEqual(
      expect.arrayContaining([
        expect.stringMatching(/^1 object \(default\/new\) would fail to convert to v1alpha1 and back: .*three/),
        expect.stringMatching(/^2 objects \(such as default\/one\) would be invalid in v1alpha1: spec.size/),
      ]),
    );

    rmSync(file);
    expect(await check()).toStrictEqual([
      expect.stringContaining("cannot drop v1alpha1: it is in status.storedVersions, so 5 objects may be stored in it"),
      expect.stringMatching(/^cannot drop v1alpha1: it is in the managedFields of 4 objects/),
    ]);
  });

  test("a label that becomes a field converts both ways, and its manager follows it", async () => {
    const BOXES = "boxes.example.org";
    const version = (name: string, properties, rest) => {
      const schema = { type: "object", properties: { spec: { type: "object", properties } } };
      const metadata = { name: "box", annotations: { "cozystack.io/crd": "crd.yaml" } };
      const spec = { version: name, schema, ...rest };
      return JSON.stringify({ apiVersion: "cozystack.io/v1", kind: "ApplicationSchema", metadata, spec });
    };
    const text = { type: "string" };
    const rules = [{ move: "metadata.labels.tier", to: "spec.tier" }];
    folders[BOXES] = scratchFolder({
      "api/v1.yaml": version("v1", { size: text }, { conversion: { rules } }),
      "api/v2.yaml": version("v2", { size: text, tier: text }, { storage: true }),
      "crd.yaml": JSON.stringify({
        apiVersion: "apiextensions.k8s.io/v1",
        kind: "CustomResourceDefinition",
        metadata: { name: BOXES },
        spec: { group: "example.org", scope: "Namespaced", names: { kind: "Box", plural: "boxes" } },
      }),
    });
    await install(BOXES);
    const metadata = { name: "a", labels: { tier: "gold", team: "x" }, finalizers: ["example.org/keep"] };
    const box = { apiVersion: "example.org/v1", kind: "Box", metadata, spec: { size: "s" } };
    await waitFor("the webhook", async () => (await applyAs("old", box)).code === 0);
    const seen = async (name: string) => {
      const object = await get(BOXES, name, "a");
      return [object.metadata.labels, object.spec];
    };
    expect(await seen("v2")).toStrictEqual([{ team: "x" }, { size: "s", tier: "gold" }]);
    expect(await seen("v1")).toStrictEqual([metadata.labels, box.spec]);

    await ok(migrate(BOXES));
    const [{ apiVersion, fieldsV1 }] = (await get(BOXES, "v2", "a")).metadata.managedFields;
    expect([apiVersion, fieldsV1]).toStrictEqual([
      "example.org/v2",
      {
        "f:metadata": { "f:labels": { "f:team": {} }, "f:finalizers": { 'v:"example.org/keep"': {} } },
        "f:spec": { "f:size": {}, "f:tier": {} },
      },
    ]);
    await ok(applyAs("old", { ...box, apiVersion, metadata: { name: "a" } }));
    expect(await seen("v1")).toStrictEqual([undefined, box.spec]);
    // Deleting the CRD lets its conversion go too.
    await ok(cluster.kubectl(["delete", `crdconversion/${BOXES}`, `crd/${BOXES}`, "--timeout=60s"]));
  });

  test("a CRDConversion that is deleted stays in service while its CRD points at us", async () => {
    const conversion = () => get("crdconversions.cozystack.io", "v1alpha1", HYPERVISORS);
    await waitFor("the finalizer", async () => (await conversion()).metadata.finalizers);
    await ok(cluster.kubectl(["delete", "crdconversion", HYPERVISORS, "--wait=false"]));
    await waitFor("the reason", async () => /deletion waits/.test((await conversion()).status.conditions[0].message));
    expect((await get(HYPERVISORS, "v1", "old")).spec.aggregates).toStrictEqual(["fast"]);
    // This one has no CRD.
    await ok(cluster.kubectl(["delete", "crdconversion", "topics.messaging.example.org", "--timeout=30s"]));
  });

  test("after migrate the old version can go, and every manager owns what it owned", async () => {
    for (const [crd, old, current] of [
      [QUEUES, "v1alpha1", "v1"],
      [HYPERVISORS, "v1", "v2"],
    ]) {
      await ok(migrate(crd));
      expect(await storedVersions(crd)).toStrictEqual([current]);
      rmSync(join(folders[crd], "api", `${old}.yaml`));
      await ok(cozyschema(["build", folders[crd]]));
      await ok(cluster.kubectl(["replace", "-f", join(folders[crd], "crd.yaml")]));
    }
    await ok(cluster.kubectl(["wait", "--for=delete", `crdconversion/${HYPERVISORS}`, "--timeout=30s"]));
    await ok(cluster.kubectl(["delete", "crdconversion", QUEUES, "--timeout=30s"]));
    await waitFor(
      "the webhook to go",
      async () => (await raw(serve.direct, "POST", "/cozyschema/convert")).code === 404,
    );
    await serve.stop();

    const shared = await waitFor("the CRD", () => get(QUEUES, "v1", "shared"));
    const owned = Object.fromEntries(
      shared.metadata.managedFields.map(({ manager, fieldsV1 }) => [manager, fieldsV1["f:spec"]]),
    );
    expect(owned).toStrictEqual({
      size: { "f:capacity": {}, "f:storage": {} },
      amy: { "f:consumers": { 'k:{"name":"amy"}': { ".": {}, "f:name": {}, "f:weight": {} } } },
    });
    expect((await applyAs("amy", queue("v1", "shared", { capacity: 9 }))).stderr).toContain('conflict with "size"');
    await ok(applyAs("amy", queue("v1", "shared", { consumers: [{ name: "bob" }] })));
    expect((await get(QUEUES, "v1", "shared")).spec).toStrictEqual({
      capacity: 5,
      engine: "classic",
      storage: "Memory",
      consumers: [{ name: "bob" }],
    });

    await ok(applyAs("new", hypervisor("v2", "mixed", { groups: [trait("B")] })));
    const { metadata, spec } = await get(HYPERVISORS, "v2", "old");
    expect(spec).toStrictEqual({ groups: [trait("CUSTOM_FPGA")] });
    expect(metadata.annotations["cozystack.io/preserved"]).toContain("fast");
  });
});
