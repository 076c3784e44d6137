import { writeFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { createAuthority, issueCertificate } from "../../src/kube/certificates.js";
import { createKubeClient } from "../../src/kube/client.js";
import { discover, preferredResources } from "../../src/kube/discovery.js";
import { kubeError } from "../../src/kube/errors.js";
import { emitEvent } from "../../src/kube/events.js";
import { startInformer } from "../../src/kube/informer.js";
import { loadKubeconfig } from "../../src/kube/kubeconfig.js";
import { runElection } from "../../src/kube/lease.js";
import { resourcePath } from "../../src/kube/paths.js";
import { matchesFields, matchesLabels, parseFieldSelector, parseLabelSelector } from "../../src/kube/selectors.js";
import { clusterSource } from "../../src/kube/source.js";
import { openCrd } from "../support/cluster-crds.js";
import { type Cluster, describeCluster, startCluster, waitFor } from "../support/cluster.js";

const configMaps = (namespace) => ({ group: "", version: "v1", plural: "configmaps", namespace });

describeCluster("on a real control plane", () => {
  let cluster: Cluster;
  beforeAll(async () => void (cluster = await startCluster({ crds: [] })));
  afterAll(() => cluster?.stop());

  const create = (path, metadata) => cluster.client.request({ method: "POST", path, body: { metadata } });
  const createNamespace = (name) => create("/api/v1/namespaces", { name });
  const createConfigMap = (namespace, metadata) => create(resourcePath(configMaps(namespace)), metadata);

  test("DeleteOptions arrive", async () => {
    await createConfigMap("default", { name: "kept" });
    const path = resourcePath({ ...configMaps("default"), name: "kept" });
    const deleted = await cluster.client.request({ method: "DELETE", path, body: { propagationPolicy: "Orphan" } });
    expect(deleted.metadata.finalizers).toEqual(["orphan"]);
  });

  describe("credentials", () => {
    const clientFor = (user) =>
      createKubeClient(loadKubeconfig({ kubeconfig: cluster.writeKubeconfig("someone", user) }).connection);
    const whoIs = async (client) => {
      const path = "/apis/authentication.k8s.io/v1/selfsubjectreviews";
      return (await client.request({ method: "POST", path, body: {} })).status.userInfo;
    };

    test("a client certificate", async () => {
      const { certificate, key } = await issueCertificate(cluster.authority, { commonName: "carol" });
      const client = clientFor({ "client-certificate-data": btoa(certificate), "client-key-data": btoa(key) });
      expect((await whoIs(client)).username).toBe("carol");
    });

    test("impersonation", async () => {
      const extra = { "example.org/team": ["a", "b"] };
      const client = clientFor({
        token: cluster.tokens.admin,
        as: "žofie",
        "as-groups": ["x,y", "z"],
        "as-user-extra": extra,
      });
      expect(await whoIs(client)).toEqual({ username: "žofie", groups: ["x,y", "z", "system:authenticated"], extra });
    });

    test("a token file that changes after a refusal", async () => {
      const tokenFile = join(cluster.folder, "token");
      writeFileSync(tokenFile, "expired");
      const client = clientFor({ tokenFile });
      await expect(whoIs(client)).rejects.toMatchObject({ statusCode: 401 });
      writeFileSync(tokenFile, cluster.tokens.tenant);
      expect((await whoIs(client)).username).toBe("tenant");
    });

    test("a server that another authority signed is refused", async () => {
      const certificateAuthority = (await createAuthority("other")).certificate;
      await expect(whoIs(createKubeClient({ ...cluster.connection(), certificateAuthority }))).rejects.toThrow(
        "certificate",
      );
    });
  });

  describe("selectors agree with kube-apiserver", () => {
    const objects = [];
    beforeAll(async () => {
      await createNamespace("selectors");
      const labelSets = [{}, { a: "" }, { a: "b" }, { a: "1", b: "a" }, { a: "20", in: "in" }, { b: "b" }];
      for (const [i, labels] of labelSets.entries())
        objects.push(await createConfigMap("selectors", { name: `m${i}`, labels }));
    });

    const names = (items) => items.map(({ metadata }) => metadata.name);
    const outcome = async (select) =>
      Promise.resolve()
        .then(select)
        .then(names, (error) => error.statusCode);
    const served = async (query) =>
      (await clusterSource(cluster.client, configMaps("selectors")).list({ query })).items;
    const pieces = (...parts) => fc.array(fc.constantFrom(...parts), { maxLength: 5 }).map((chosen) => chosen.join(""));

    test("for labels", async () => {
      const start = fc.constantFrom("", "a", "!", "a=", "a!=", "a>", "in ", "a in (", "a notin (");
      const middle = pieces("a", "b", "1", "20", "in", " ", ",", ",", "=", "==", "!", "<", "(", "-", "/");
      const texts = fc.tuple(start, middle, fc.constantFrom("", ")", "),b")).map((parts) => parts.join(""));
      const examples = [
        "a in ()",
        "a in (,)",
        "a in (b,)",
        "a in (b,,1)",
        "a in (b,,)",
        "a<20",
        "a,",
        "!in",
        "in in (in)",
        "a>-1",
      ];
      const agrees = fc.asyncProperty(texts, async (labelSelector) => {
        const ours = () => {
          const selector = parseLabelSelector(labelSelector);
          return objects.filter(({ metadata }) => matchesLabels(selector, metadata.labels ?? {}));
        };
        expect(await outcome(ours)).toEqual(await outcome(() => served({ labelSelector })));
      });
      await fc.assert(agrees, { seed: 1, numRuns: 600, examples: examples.map((text) => [text]) });
    });

    test.each([
      "metadata.name=m1",
      "metadata.name==m1,",
      "metadata.name!=m1,metadata.namespace=selectors",
      "metadata.name!=a\\,b\\=c",
      "metadata.name=a=b",
      "metadata.name=a\\b",
      "metadata.name",
    ])("for the fields %s", async (fieldSelector) => {
      const ours = () => objects.filter((object) => matchesFields(parseFieldSelector(fieldSelector), object));
      expect(await outcome(ours)).toEqual(await outcome(() => served({ fieldSelector })));
    });
  });

  test("an event is emitted once for an object, a reason and an occasion", async () => {
    const object = await createConfigMap("default", { name: "a.b" });
    const event = { object, type: "Warning", reason: "Blocked", message: "look at it" } as const;
    const emitted = [];
    for (const change of [{}, {}, { occasion: "v2" }])
      emitted.push(await emitEvent(cluster.client, { ...event, ...change }));
    expect(emitted).toEqual([true, false, true]);
    const { stdout } = await cluster.kubectl(["events", "--for=configmap/a.b"]);
    expect(stdout.match(/Warning +Blocked +ConfigMap\/a.b +look at it/g)).toHaveLength(2);
  });

  test("no event is emitted in a namespace that is being deleted, and that is no failure", async () => {
    await createNamespace("going");
    const object = await createConfigMap("going", { name: "a" });
    await cluster.client.request({ method: "DELETE", path: "/api/v1/namespaces/going" });
    const emit = (occasion) =>
      emitEvent(cluster.client, { object, type: "Warning", reason: "Blocked", message: "", occasion });
    // The API server learns of the deletion with a delay.
    let turn = 0;
    await waitFor("the refusal", async () => !(await emit(`${turn++}`)));
    expect(await emit("last")).toBe(false);
  });

  test("both forms of discovery give the same kinds, each in its best version", async () => {
    const group = "example.org";
    await cluster.apply([
      openCrd({ group, kind: "Both", versions: ["v1alpha1", "v1"], shortNames: ["bo"] }),
      openCrd({ group, kind: "Old", versions: ["v1alpha1", "v1beta1"], scope: "Cluster" }),
    ]);
    const olderServer = {
      ...cluster.client,
      request: (request) => cluster.client.request({ ...request, accept: undefined }),
    };
    for (const client of [cluster.client, olderServer]) {
      const resources = preferredResources(await discover(client));
      expect(resources.filter((resource) => resource.group === group)).toMatchObject([
        { kind: "Both", version: "v1", plural: "boths", singular: "both", shortNames: ["bo"], isNamespaced: true },
        { kind: "Old", version: "v1beta1", isNamespaced: false },
      ]);
      expect(resources.filter(({ kind }) => kind === "Pod" || kind === "Scale")).toMatchObject([
        { group: "", plural: "pods" },
      ]);
    }
  });

  describe("an election", () => {
    function candidate(election, log, name, { leaseSeconds = 3, lead = () => {} } = {}) {
      const stop = new AbortController();
      const link = { isCut: false };
      const unreachable = kubeError({ code: 503, reason: "", message: "cut" });
      const request = (sent) => (link.isCut ? Promise.reject(unreachable) : cluster.client.request(sent));
      const ended = runElection({
        client: { ...cluster.client, request },
        namespace: "default",
        name: election,
        leaseSeconds,
        signal: stop.signal,
        lead(signal) {
          log.push(`${name} starts`);
          signal.addEventListener("abort", () => log.push(`${name} stops`));
          lead();
        },
      });
      const leave = () => (stop.abort(), ended);
      onTestFinished(leave);
      return { link, leave };
    }

    test("a leader that cannot renew stops before another starts", async () => {
      const log = [];
      const first = candidate("cut", log, "first");
      await waitFor("a leader", () => log.length > 0);
      candidate("cut", log, "second");
      first.link.isCut = true;
      await waitFor("the next leader", () => log.includes("second starts"));
      expect(log).toEqual(["first starts", "first stops", "second starts"]);
    });

    test("a leader keeps its place by renewing", async () => {
      const log = [];
      // With a shorter lease, a machine that stalls for a few seconds ends the term.
      for (const name of ["a", "b", "c"]) candidate("steady", log, name, { leaseSeconds: 15 });
      await waitFor("the first term to be outlived", async () => {
        const { spec } = await cluster.client.request({
          method: "GET",
          path: "/apis/coordination.k8s.io/v1/namespaces/default/leases/steady",
        });
        return Date.parse(spec.renewTime) - Date.parse(spec.acquireTime) > 18_000;
      });
      expect(log).toHaveLength(1);
    });

    test.each(["leaves", "fails"])("a leader that %s hands over without waiting for expiry", async (how) => {
      const log = [];
      const first = candidate(how, log, "first", {
        leaseSeconds: 3600,
        lead: () => how === "fails" && JSON.parse("{"),
      });
      await waitFor("a leader", () => log.length > 0);
      if (how === "leaves") await first.leave();
      candidate(how, log, "second");
      await waitFor("the next leader", () => log.includes("second starts"));
      expect(log).toEqual(["first starts", "first stops", "second starts"]);
    });
  });

  test("an informer outlives a restart of the API server", async () => {
    await createNamespace("informer");
    for (const name of ["a", "b", "c"]) await createConfigMap("informer", { name });
    const stop = new AbortController();
    onTestFinished(() => stop.abort());
    const errors = [];
    const informer = startInformer({
      source: clusterSource(cluster.client, configMaps("informer"), { metadataOnly: true }),
      query: { limit: "2" },
      keep: (object) => object.kind,
      onError: (error) => errors.push(error),
      signal: stop.signal,
    });
    await informer.synced;
    expect([...informer.items.values()]).toEqual(Array(3).fill("PartialObjectMetadata"));

    await cluster.restartApiServer(() => waitFor("the informer to notice", () => errors.length > 0));
    await cluster.kubectl(["delete", "configmap", "a", "-n", "informer"]);
    await createConfigMap("informer", { name: "d" });
    await waitFor("the new object", () => informer.items.has("informer/d"));
    expect([...informer.items.keys()]).toEqual(["informer/b", "informer/c", "informer/d"]);
    stop.abort();
    await informer.stopped;
  });
});
