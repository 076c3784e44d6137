import { describe, expect, test, vi } from "vitest";
import { kubeError } from "../../src/kube/errors.js";
import { normalizeDuration } from "../../src/releases/application-duration.js";
import { checkReleaseFields } from "../../src/releases/application-release.js";
import { formatAge } from "../../src/server/resource/table.js";
import { GROUP } from "../support/serve.js";
import { startApi } from "./harness.js";
import { widget, widgetDefinition, widgetPath, widgetRelease } from "./widget.js";

const key = { namespace: "ns", name: "widget-a" };
const path = widgetPath("ns", "a");
const jsonPatch = { "content-type": "application/json-patch+json" };

/** A release on which others have left their marks. */
function markedRelease() {
  const release = widgetRelease("ns", "a", { _version: "v1", _cluster: { secret: "hidden" }, size: 2, parts: [] });
  Object.assign(release.metadata, {
    annotations: { "reconcile.fluxcd.io/requestedAt": "now" },
    finalizers: ["finalizers.fluxcd.io"],
  });
  Object.assign(release.spec, { suspend: true, interval: "1m0s", dependsOn: [{ name: "other" }] });
  return release;
}

describe("a new application", () => {
  test("is stored as Cozystack stores it, with parent labels", async () => {
    const { send, store, catalog, definition } = await startApi();
    const healthCheckExprs = [{ apiVersion: "v1", kind: "Pod", current: "true" }];
    const { chartRef } = definition.object.spec.release;
    const annotations = {
      "release.cozystack.io/helm-install-timeout": "90m",
      "release.cozystack.io/helm-install-disable-wait": "true",
    };
    const release = { chartRef, labels: { shard: "tenants" }, healthCheckExprs };
    catalog.replace([{ ...definition, object: { metadata: { annotations }, spec: { release } } }]);
    const metadata = {
      labels: { shard: "mine" },
      annotations: { "example.org/note": "x" },
      finalizers: ["example.org/hold"],
    };
    await send("POST", widgetPath("ns"), { body: { ...widget("a", { size: 2 }, metadata), appVersion: "ignored" } });

    const parent = {
      "core.crossplane.io/parent-group": GROUP,
      "core.crossplane.io/parent-version": "v1",
      "core.crossplane.io/parent-kind": "Widget",
      "core.crossplane.io/parent-name": "a",
      "core.crossplane.io/parent-namespace": "ns",
    };
    const action = {
      timeout: "1h30m0s",
      disableWait: true,
      strategy: { name: "RetryOnFailure", retryInterval: "30s" },
    };
    const stored = await store.get(key);
    expect(stored.metadata.labels).toEqual({
      ...parent,
      shard: "tenants",
      "apps.cozystack.io-shard": "mine",
      "apps.cozystack.io/application.group": GROUP,
      "apps.cozystack.io/application.kind": "Widget",
      "apps.cozystack.io/application.name": "a",
    });
    expect(stored.metadata.annotations).toMatchObject({ "apps.cozystack.io-example.org/note": "x" });
    expect(stored.metadata.finalizers).toEqual(["apps.cozystack.io-example.org/hold"]);
    expect(stored.spec).toEqual({
      chartRef,
      values: { _version: "v1", size: 2, parts: [] },
      valuesFrom: [{ kind: "Secret", name: "cozystack-values" }],
      interval: "5m0s",
      maxHistory: 5,
      install: action,
      upgrade: action,
      healthCheckExprs,
      waitStrategy: { name: "poller" },
      commonMetadata: { labels: parent },
    });
  });

  test("is stored in the version that its chart expects", async () => {
    const { send, store, backend } = await startApi();
    backend.charts.versionToStore = async () => "v1alpha1";
    const { body } = await send("POST", widgetPath("ns"), {
      body: widget("a", { finish: "matt", parts: [{ name: "x" }] }),
    });
    expect((await store.get(key)).spec.values).toEqual({ _version: "v1alpha1", size: 1, parts: { x: { weight: 1 } } });
    expect(body.spec.finish).toBe("matt");
    expect(body.metadata.annotations).toBeUndefined();
  });

  test("gets a generated name that fits", async () => {
    const { send } = await startApi();
    const { body } = await send("POST", widgetPath("ns"), { body: widget("", {}, { generateName: "g".repeat(60) }) });
    expect(body.metadata.name).toMatch(/^g{41}[a-z0-9]{5}$/);
  });
});

describe("what is not ours on a release", () => {
  test("is hidden, survives every kind of update, and gains no labels", async () => {
    const { send, store } = await startApi();
    const before = await store.create(markedRelease());
    const { body, text } = await send("GET", path);
    expect(text).not.toMatch(/fluxcd|_cluster|_version|application\.kind/);
    await send("PUT", path, { body: { ...body, spec: { size: 3 } } });
    await send("PATCH", path, {
      body: { metadata: { labels: null, annotations: null, finalizers: null }, spec: { size: 4, _cluster: null } },
    });
    await send("PATCH", path, { body: [{ op: "replace", path: "/spec", value: { size: 5 } }], headers: jsonPatch });
    const after = await store.get(key);
    expect(after.spec).toEqual({ ...before.spec, values: { ...before.spec.values, size: 5 } });
    expect(after.metadata).toEqual({
      ...before.metadata,
      generation: 4,
      resourceVersion: after.metadata.resourceVersion,
    });
  });

  test.each([
    [{ op: "copy", from: "/spec/_cluster", path: "/spec/extra" }, 422],
    [{ op: "test", path: "/spec/_cluster/secret", value: "hidden" }, 422],
    [{ op: "remove", path: "/metadata/finalizers/0" }, 422],
    [{ op: "add", path: "/spec/_version", value: "v1alpha1" }, 400],
  ])("is out of the reach of %j", async (operation, code) => {
    const { send, store } = await startApi();
    const before = await store.create(markedRelease());
    expect((await send("PATCH", path, { body: [operation], headers: jsonPatch })).code).toBe(code);
    expect(await store.get(key)).toEqual(before);
  });

  test("cannot be set by using its name", async () => {
    const { send, store } = await startApi();
    await store.create(markedRelease());
    const metadata = {
      labels: { "apps.cozystack.io/application.kind": "Other" },
      annotations: { "cozystack.io/preserved": "{" },
    };
    expect((await send("PATCH", path, { body: { metadata } })).body.metadata).toMatchObject(metadata);
    const stored = (await store.get(key)).metadata;
    expect(stored.labels["apps.cozystack.io/application.kind"]).toBe("Widget");
    expect(stored.annotations["cozystack.io/preserved"]).toBeUndefined();
  });

  test("keeps a deleted application until Flux has uninstalled it", async () => {
    const { send, store } = await startApi();
    const release = markedRelease();
    release.metadata.finalizers.push("orphan");
    await store.create(release);
    const { body } = await send("DELETE", path);
    expect(body.metadata).toMatchObject({ deletionTimestamp: expect.any(String), finalizers: ["orphan"] });
    await send("PATCH", path, { body: { metadata: { finalizers: null } } });
    expect((await store.get(key)).metadata.finalizers).toEqual(["finalizers.fluxcd.io"]);
  });
});

test("an update that changes nothing writes nothing, in either version", async () => {
  const { send, backend } = await startApi();
  await send("POST", widgetPath("ns"), {
    body: widget("a", { finish: "matt", parts: [{ name: "z" }, { name: "b" }] }),
  });
  const update = vi.spyOn(backend.store, "update");
  for (const version of ["v1", "v1alpha1"]) {
    const { body } = await send("GET", widgetPath("ns", "a", version));
    expect((await send("PUT", widgetPath("ns", "a", version), { body })).body).toEqual(body);
    expect((await send("PATCH", widgetPath("ns", "a", version), { body: { spec: { size: 1 } } })).body).toEqual(body);
  }
  expect(update).not.toHaveBeenCalled();
});

test("a patch that loses a race is applied again to what the winner wrote", async () => {
  const { send, store, backend } = await startApi();
  await send("POST", widgetPath("ns"), { body: widget("a") });
  const interfere = (colour: string) =>
    vi.spyOn(backend.store, "update").mockImplementationOnce(async (release) => {
      const current = await store.get(key);
      await store.update({ ...current, spec: { ...current.spec, values: { ...current.spec.values, colour } } });
      return store.update(release);
    });
  interfere("red");
  const { body } = await send("PATCH", path, { body: { spec: { size: 7 } } });
  expect(body.spec).toMatchObject({ size: 7, colour: "red" });
  interfere("blue");
  const conditional = { metadata: { resourceVersion: body.metadata.resourceVersion }, spec: { size: 8 } };
  expect((await send("PATCH", path, { body: conditional })).code).toBe(409);
});

test("a burst of patches to one application loses none", async () => {
  const { send } = await startApi();
  await send("POST", widgetPath("ns"), { body: widget("a") });
  const names = Array.from({ length: 50 }, (_, index) => `p${index}`);
  await Promise.all(
    names.map((name) =>
      send("PATCH", widgetPath("ns", "a", "v1alpha1"), { body: { spec: { parts: { [name]: {} } } } }),
    ),
  );
  expect((await send("GET", path)).body.spec.parts.map(({ name }) => name).sort()).toEqual(names.sort());
});

test("two kinds whose release names collide never see each other", async () => {
  const { send, store, catalog, definition } = await startApi();
  catalog.replace([definition, { ...definition, kind: "Bare", plural: "bares", prefix: "" }]);
  await send("POST", widgetPath("ns"), { body: widget("a") });
  const before = await store.get(key);
  const bares = `/apis/${GROUP}/v1/namespaces/ns/bares`;
  const body = { ...widget("widget-a", {}, { resourceVersion: before.metadata.resourceVersion }), kind: "Bare" };
  for (const method of ["GET", "PUT", "PATCH", "DELETE"]) {
    expect((await send(method, `${bares}/widget-a`, method.startsWith("P") ? { body } : {})).code, method).toBe(404);
  }
  expect((await send("DELETE", bares)).body.items).toEqual([]);
  const taken = await send("POST", bares, { body: { ...widget("widget-a"), kind: "Bare" } });
  expect(taken.body).toMatchObject({
    reason: "AlreadyExists",
    message: expect.stringContaining("in use for something else"),
  });
  expect(await store.get(key)).toEqual(before);
});

test("the status and the table come from the release's conditions", async () => {
  const { send, store, backend } = await startApi();
  const release = await store.create(widgetRelease("ns", "a"));
  const ready = {
    type: "Ready",
    status: "True",
    reason: "Done",
    message: "ok",
    lastTransitionTime: "2026-01-01T00:00:00Z",
  };
  const status = {
    lastAttemptedRevision: "1.2.3+abc",
    conditions: [{ type: "Reconciling", status: "True" }, ready],
    history: [],
  };
  backend.store.get = async () => ({ ...release, status });
  expect((await send("GET", path)).body.status).toEqual({
    observedGeneration: -1,
    version: "1.2.3+abc",
    conditions: [ready],
  });
  const { body } = await send("GET", path, { headers: { accept: "application/json;as=Table;v=v1;g=meta.k8s.io" } });
  expect(body.columnDefinitions.map(({ name }) => name)).toEqual(["Name", "Ready", "Age", "Version"]);
  expect(body.rows[0].cells).toEqual(["a", "True", expect.stringMatching(/^\d+s$/), "abc"]);
});

test.each([
  [
    "HelmReleases are not served",
    { code: 404, reason: "NotFound", message: "the server could not find the requested resource" },
  ],
  [
    "our own account is refused",
    { code: 403, reason: "Forbidden", message: 'x is forbidden: User "us" cannot get resource' },
  ],
  ["our own token has expired", { code: 401, reason: "Unauthorized", message: "Unauthorized" }],
])("the answer is 503 when %s", async (_, failure) => {
  const { send, backend } = await startApi();
  backend.store.get = backend.store.list = () => Promise.reject(kubeError(failure));
  expect([(await send("GET", path)).code, (await send("GET", widgetPath("ns"))).code]).toEqual([503, 503]);
});

test("a definition with a malformed timeout is refused", async () => {
  const object = { metadata: { annotations: { "release.cozystack.io/helm-upgrade-timeout": "soon" } } };
  const definition = { ...(await widgetDefinition()), object };
  expect(() => checkReleaseFields(definition)).toThrow(
    "helm-upgrade-timeout on the ApplicationDefinition widget is not a duration",
  );
});

test.each([
  ["15m", "15m0s"],
  ["1h", "1h0m0s"],
  ["1.5s", "1.5s"],
  ["250ms", "250ms"],
  ["0s", undefined],
  ["5", undefined],
  ["1d", undefined],
])("the duration %s is stored as %s", (text, stored) => expect(normalizeDuration(text)).toBe(stored));

test.each([
  [119, "119s"],
  [125, "2m5s"],
  [600, "10m"],
  [11_100, "3h5m"],
  [172_799, "47h"],
  [180_000, "2d2h"],
  [40_000_000, "462d"],
  [3e8, "9y"],
])("an age of %d seconds is shown as %s", (seconds, shown) => expect(formatAge(seconds)).toBe(shown));
