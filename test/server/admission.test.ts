import { afterAll, beforeAll, expect, test } from "vitest";
import { type Cluster, describeCluster, startCluster, waitFor } from "../support/cluster.js";
import { clusterEndpoint, GROUP, installCrds, raw, releasePath, type Serve, startServe } from "../support/serve.js";
import { type AdmissionCase, admissionCases, inAnotherVersion, webhookAnswers } from "./admission-cases.js";
import { startAdmissionWebhook } from "./admission-webhook.js";
import { crdOf, openSession, REAL_GROUP, type Session } from "./differential-session.js";
import { widget, widgetDefinition, widgetPath, widgetRelease, WIDGETS } from "./widget.js";

const apiVersion = "admissionregistration.k8s.io/v1";
const GROUPS = [REAL_GROUP, GROUP];

describeCluster("admission, beside that of a real CRD", () => {
  let cluster: Cluster;
  let serve: Serve;
  let webhook: Awaited<ReturnType<typeof startAdmissionWebhook>>;
  const send = (method: string, path: string, body?: object) => raw(clusterEndpoint(cluster), method, path, { body });
  const sessionsIn = (namespace: string) =>
    GROUPS.map((group) => openSession({ endpoint: clusterEndpoint(cluster), group }, namespace));
  const namespaceOf = (index: number) => `case-${index}`;

  function manifests(
    namespace: string,
    { policies = [], validating = [], mutating = [], objects = [] }: Partial<AdmissionCase>,
  ) {
    const namespaceSelector = { matchLabels: { "kubernetes.io/metadata.name": namespace } };
    const configuration = (kind: string, hooks) => ({
      apiVersion,
      kind,
      metadata: { name: namespace },
      webhooks: hooks.map(({ name, isBehindService, ...fields }, index) => ({
        name: `${name}.n${index}.example.org`,
        clientConfig: {
          caBundle: webhook.caBundle,
          ...(isBehindService
            ? { service: { namespace: "default", name: "hook", port: webhook.port, path: `/${name}` } }
            : { url: `https://127.0.0.1:${webhook.port}/${name}` }),
        },
        admissionReviewVersions: ["v1"],
        sideEffects: "None",
        namespaceSelector,
        ...fields,
      })),
    });
    return [
      { apiVersion: "v1", kind: "Namespace", metadata: { name: namespace } },
      ...objects.map((object) => ({ ...object, metadata: { ...object.metadata, namespace } })),
      ...policies.flatMap(({ spec, binding }, index) => {
        const metadata = { name: `${namespace}-${index}` };
        const matchResources = { ...binding.matchResources, namespaceSelector };
        const bound = { policyName: metadata.name, validationActions: ["Deny"], ...binding, matchResources };
        return [
          { apiVersion, kind: "ValidatingAdmissionPolicy", metadata, spec },
          { apiVersion, kind: "ValidatingAdmissionPolicyBinding", metadata, spec: bound },
        ];
      }),
      ...(validating.length > 0 ? [configuration("ValidatingWebhookConfiguration", validating)] : []),
      ...(mutating.length > 0 ? [configuration("MutatingWebhookConfiguration", mutating)] : []),
    ];
  }

  beforeAll(async () => {
    const apiServerFlags = ["--requestheader-uid-headers=X-Remote-Uid"];
    [cluster, webhook] = await Promise.all([startCluster({ apiServerFlags }), startAdmissionWebhook(webhookAnswers)]);
    await installCrds(cluster);
    const definition = await widgetDefinition();
    const service = {
      apiVersion: "v1",
      kind: "Service",
      metadata: { name: "hook" },
      spec: { type: "ExternalName", externalName: "localhost" },
    };
    await cluster.apply([definition.object, crdOf(definition), service]);
    const cases = Object.values(admissionCases);
    await cluster.apply([
      ...manifests("versions", inAnotherVersion),
      ...cases.flatMap((each, i) => manifests(namespaceOf(i), each)),
    ]);
    // kube-apiserver takes in new policies once a second. This one is the last.
    await cluster.apply(manifests("last", { policies: cases[0].policies }));
    serve = await startServe(cluster, { resources: WIDGETS });
    const [crd] = sessionsIn("last");
    await waitFor(
      "the policies",
      async () => (await crd.send("POST", "?dryRun=All", { body: crd.object("a", { size: 9 }) })).code === 422,
    );
  });
  afterAll(async () => {
    webhook?.stop();
    await serve?.stop("SIGKILL");
    await cluster?.stop();
  });

  /** The answers to the requests, and the reviews that webhooks were sent. */
  async function transcriptOf(session: Session, act: AdmissionCase["act"]) {
    webhook.received.length = 0;
    await act(session);
    for (const { name, apiVersion, request } of webhook.received.toSorted((a, b) => a.name.localeCompare(b.name))) {
      const { uid, object, oldObject, ...rest } = request;
      const content = (shown) =>
        shown && { name: shown.metadata.name, labels: shown.metadata.labels ?? {}, spec: shown.spec };
      expect(uid).toHaveLength(36);
      session.note({ name, apiVersion, ...rest, object: content(object), oldObject: content(oldObject) });
    }
    return session.transcript;
  }

  test.each(Object.entries(admissionCases).map(([name, { act }], index) => [name, act, index]))(
    "%s",
    async (_, act, index) => {
      const [crd, ours] = sessionsIn(namespaceOf(index));
      const expected = await transcriptOf(crd, act);
      expect(await transcriptOf(ours, act)).toEqual(expected);
      const hasEffect = expected.some(({ code, note }) => note !== undefined || code >= 400);
      expect(hasEffect, "the rules took effect").toBe(true);
    },
  );

  test("a rule for one version sees the object converted to it, and what its patch sets is kept", async () => {
    const [, ours] = sessionsIn("versions");
    const made = await ours.create("a", { parts: { x: {} } });
    expect(made.spec).toEqual({ size: 1, parts: { x: { weight: 1 }, z: { weight: 1 } } });
    expect((await send("GET", widgetPath("versions", "a"))).body.spec.finish).toBe("for-1");
    const refused = await ours.merge("/a", { spec: { parts: { bad: {} } } });
    expect(refused).toMatchObject({ code: 422, message: expect.stringMatching(/denied request: for-1$/) });
  });

  test("a release that cannot be converted is still protected by its labels, and can still be deleted", async () => {
    const namespace = namespaceOf(Object.keys(admissionCases).findIndex((name) => name.includes("wildcard")));
    await cluster.apply(widgetRelease(namespace, "broken", { _version: "v9" }));
    const path = widgetPath(namespace, "broken");
    await send("PATCH", path, { metadata: { labels: { protected: "true" } } });
    expect((await send("DELETE", path)).code).toBe(422);
    await send("PATCH", path, { metadata: { labels: null } });
    expect((await send("DELETE", path)).code).toBe(200);
  });

  test("count quotas hold, also against creates that come at once", async () => {
    const namespace = "counted";
    const each = (count: string) => Object.fromEntries(GROUPS.map((group) => [`count/widgets.${group}`, count]));
    const quota = { apiVersion: "v1", kind: "ResourceQuota", metadata: { name: "few" }, spec: { hard: each("3") } };
    await cluster.apply(manifests(namespace, { objects: [quota] }));
    // The quota controller's part.
    const path = `/api/v1/namespaces/${namespace}/resourcequotas/few`;
    const untilAnswered = async (text: string) => {
      for (const { send, object } of sessionsIn(namespace)) {
        const answer = () => send("POST", "?dryRun=All", { body: object("probe") });
        await waitFor(text, async () => JSON.stringify(await answer()).includes(text));
      }
    };
    await send("PATCH", `${path}/status`, { status: { hard: each("3") } });
    await untilAnswered("status unknown for quota: few");
    await send("PATCH", `${path}/status`, { status: { used: each("0") } });
    await untilAnswered('"kind":"Widget"');

    const sessions = sessionsIn(namespace);
    for (const { create, merge } of sessions) {
      await create("invalid", { size: -1 });
      for (const name of ["a", "b", "c", "d"]) await create(name);
      await merge("/a", { spec: { size: 2 } });
    }
    expect(sessions[1].transcript).toEqual(sessions[0].transcript);
    expect(sessions[1].transcript.map(({ code }) => code)).toEqual([422, 201, 201, 201, 403, 200]);

    await send("PATCH", `${path}/status`, { status: { hard: each("6") } });
    const answers = await Promise.all([..."stuvwxyz"].map((name) => send("POST", widgetPath(namespace), widget(name))));
    expect(answers.map(({ code }) => code).sort()).toEqual([201, 201, 201, 403, 403, 403, 403, 403]);
    expect((await send("GET", path)).body.status.used[`count/widgets.${GROUP}`]).toBe("6");
  });

  test("a namespace that is absent or terminating refuses a create before anything else does", async () => {
    await cluster.apply(manifests("going", {}));
    await send("DELETE", "/api/v1/namespaces/going");
    for (const namespace of ["absent", "going"]) {
      const transcripts = async () => {
        const sessions = sessionsIn(namespace);
        for (const { create } of sessions) await create("a", { size: -1 });
        return sessions.map(({ transcript }) => transcript);
      };
      await waitFor("both to notice", async () => (await transcripts()).every(([{ code }]) => code !== 422));
      const [crd, ours] = await transcripts();
      expect(ours).toEqual(crd);
    }
  });

  test("beside the lineage webhook, an application's owners stay off its release", async () => {
    const lineage = {
      name: "lineage.cozystack.io",
      admissionReviewVersions: ["v1"],
      sideEffects: "None",
      clientConfig: { url: `https://127.0.0.1:${webhook.port}/allow` },
    };
    const ownerReferences = [
      { apiVersion: "v1", kind: "ConfigMap", name: "owner", uid: "1", blockOwnerDeletion: true },
    ];
    const create = (name: string, query = "") =>
      send("POST", widgetPath("default") + query, widget(name, {}, { ownerReferences }));
    const onRelease = async (name: string) =>
      (await send("GET", releasePath("default", `widget-${name}`))).body.metadata.ownerReferences;
    await create("before");
    await cluster.apply({
      apiVersion,
      kind: "MutatingWebhookConfiguration",
      metadata: { name: "lineage" },
      webhooks: [lineage],
    });
    await waitFor("the webhook", async () => (await create("after", "?dryRun=All")).warnings.length > 0);

    const made = await create("after");
    expect(made.warnings).toEqual([expect.stringContaining("not deleted with its owners")]);
    for (const name of ["before", "after"]) {
      const { body } = await send("PUT", widgetPath("default", name), widget(name, { size: 2 }));
      expect(body.metadata.ownerReferences).toEqual(ownerReferences);
    }
    expect([await onRelease("before"), await onRelease("after")]).toEqual([ownerReferences, undefined]);
    const headers = { accept: "application/json;as=PartialObjectMetadata;g=meta.k8s.io;v=v1" };
    const forCollector = await raw(clusterEndpoint(cluster), "GET", widgetPath("default", "after"), { headers });
    expect(Object.keys(forCollector.body.metadata)).not.toContain("ownerReferences");
    const { body } = await send("PATCH", widgetPath("default", "after"), { metadata: { ownerReferences: null } });
    expect(body.metadata.ownerReferences).toBeUndefined();
  });
});
