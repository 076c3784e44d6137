import { randomBytes } from "node:crypto";
import { deflateRawSync } from "node:zlib";
import { describe, expect, onTestFinished, test } from "vitest";
import { scratchFolder } from "../support/files.js";
import { describeWith } from "../support/programs.js";
import { cozystackRelease, GROUP, startDev } from "../support/serve.js";
import { conflicts, owners, RECORD, startGadgets } from "./apply-harness.js";
import { gadgetPackage } from "./apply-session.js";

const adopted = (values: object) => cozystackRelease({ kind: "Gadget", prefix: "gadget-", name: "a", values });
const annotated = (annotations: object) => (release) => ({
  ...release,
  metadata: { ...release.metadata, annotations },
});
const withValues = (values: object) => (release) => ({ ...release, spec: { ...release.spec, values } });

test("an adopted release has no record until its first apply", async () => {
  const { v1, store } = await startGadgets();
  await store.create(adopted({ max_speed: 1, _cluster: "kept" }), { dryRun: false });
  expect(owners(await v1.patch("editor", { spec: { size: 2 } }))).toEqual({});
  expect((await v1.apply("a", { tuning: { maxSpeed: 2 } })).message).toBe(
    `Apply failed with 1 conflict: conflict with "before-first-apply" using ${GROUP}/v1: .spec.tuning.maxSpeed`,
  );
  expect(Object.keys(owners(await v1.apply("a", { colour: "red" })))).toEqual([
    "a Apply v1",
    "before-first-apply Update v1",
  ]);
});

test("applies that race to create one application all take effect", async () => {
  const { v1, backend, store } = await startGadgets();
  backend.store.create = async (...request) => {
    await store.create(adopted({ size: 7 }), { dryRun: false });
    return store.create(...request);
  };
  const answers = await Promise.all(["a", "b", "c"].map((name) => v1.apply(name, { zones: [name] })));
  expect(answers.map(({ code }) => code)).toEqual([200, 200, 200]);
  const { size, zones } = (await v1.get()).spec;
  expect([size, zones.sort()]).toEqual([7, ["a", "b", "c"]]);
});

test("an apply does not touch another kind's release of the same name", async () => {
  const { v1, store, release } = await startGadgets();
  const other = await store.create(cozystackRelease({ prefix: "gadget-", name: "a" }), { dryRun: false });
  expect((await v1.apply("a&force=true", {})).reason).toBe("AlreadyExists");
  expect(await release()).toEqual(other);
});

test("a finalizer can be dropped from a release that cannot be converted", async () => {
  const { v1, rewrite, release } = await startGadgets();
  await v1.apply("a", { size: 2 });
  await v1.apply("keeper", undefined, { finalizers: ["x.io/keep"] });
  await rewrite(withValues({ _version: "v9", size: 2 }));
  expect((await v1.apply("a")).code).toBe(410);
  const answer = await v1.apply("keeper");
  expect([answer.metadata.finalizers, owners(answer)]).toEqual([undefined, { "a Apply v1": ["spec.size"] }]);
  expect((await release()).spec.values).toEqual({ _version: "v9", size: 2 });
});

test("stored items that share a key survive an apply of another item", async () => {
  const { v1, rewrite } = await startGadgets();
  await v1.apply("a", {});
  const ports = [1, 2].map((number) => ({ name: "twin", number }));
  await rewrite(withValues({ _version: "v1", ports }));
  expect((await v1.apply("a", { ports: [{ name: "web" }] })).spec.ports).toEqual([
    ...ports,
    { name: "web", number: 80 },
  ]);
});

test.each([
  ["a body that is no object", "- 1", "not an object"],
  ["broken YAML", "a: [", "cannot be read"],
  ["another kind", { kind: "Widget" }, "must be Gadget"],
  ["another version", { apiVersion: `${GROUP}/v1alpha1` }, "does not match the expected API version"],
  ["an unknown field", { spec: { tuning: { speed: 1 } } }, ".spec.tuning.speed: field not declared in schema"],
  ["a reserved key", { spec: { _version: "v1" } }, "reserved"],
  ["a repeated item", { spec: { ports: [{ name: "a" }, { name: "a" }] } }, 'duplicate entries for key [name="a"]'],
])("%s is refused", async (_, body, message) => {
  const { v1 } = await startGadgets();
  const answer = await v1.applyBody("fieldManager=a", typeof body === "string" ? body : { ...v1.object(), ...body });
  expect([answer.code, answer.message]).toEqual([400, expect.stringContaining(message)]);
});

test.each(["text", [1], { ports: {} }, { ports: [1] }, { tuning: [1] }, { users: [1] }, { volumes: { a: 1 } }])(
  "the wrong type in %j is invalid, whoever owns what",
  async (spec) => {
    const { v1, v1alpha1 } = await startGadgets();
    await v1alpha1.apply("a", { max_speed: 1, ports: { a: {} }, users: { a: {} } });
    await v1alpha1.apply("b", { size: 2, ports: { b: {} } });
    const before = await v1.get();
    expect((await v1.apply("a&force=true", spec)).code).toBe(422);
    expect(await v1.get()).toEqual(before);
  },
);

describe("the record", () => {
  test("holds no values, and is out of a tenant's sight and reach", async () => {
    const { v1, release } = await startGadgets();
    expect((await v1.apply("a", { colour: "secret" })).metadata.annotations).toBeUndefined();
    expect((await release()).metadata.annotations[RECORD]).toMatch(/^\{"format":1,(?!.*secret)/);
    await v1.patch("editor", { metadata: { annotations: { [RECORD]: "{}" } } });
    await v1.patch("editor", { metadata: { annotations: null } });
    expect(owners(await v1.get())).toEqual({ "a Apply v1": ["spec.colour"] });
  });

  test("is in lists and in metadata-only answers", async () => {
    const { v1, send } = await startGadgets();
    const { metadata } = await v1.apply("a", {});
    for (const accept of ["application/json", "application/json;as=PartialObjectMetadataList;g=meta.k8s.io;v=v1"]) {
      const { body } = await send("GET", `/apis/${GROUP}/v1alpha1/gadgets`, { headers: { accept } });
      expect(body.items[0].metadata).toEqual(metadata);
    }
  });

  const entry = { manager: "m", operation: "Apply", version: "v1", fields: { "f:spec": { "f:size": {} } } };
  test.each([
    ["no JSON", "{"],
    ["a later format", JSON.stringify({ format: 2, entries: [entry] })],
    ["no entries", JSON.stringify({ format: 1, entries: [null] })],
    ["an impossible time", JSON.stringify({ format: 1, entries: [{ ...entry, time: "2026-02-31T00:00:00Z" }] })],
    ["too deep", `{"format":1,"entries":${"[".repeat(50_000)}${"]".repeat(50_000)}}`],
    ["not compressed data", JSON.stringify({ format: 1, deflated: "!" })],
    ["too much data", JSON.stringify({ format: 1, deflated: deflateRawSync(" ".repeat(3e7)).toString("base64") })],
  ])("counts as absent when it is %s", async (_, text) => {
    const { v1, rewrite } = await startGadgets();
    await v1.apply("a", { size: 2 });
    await rewrite(annotated({ [RECORD]: text }));
    const before = await v1.get();
    expect([before.code, owners(before)]).toEqual([200, {}]);
    expect(await v1.patch("editor", {})).toEqual(before);
    expect(owners(await v1.apply("a", { size: 2 }))["a Apply v1"]).toEqual(["spec.size"]);
  });

  test("is compressed when it is long", async () => {
    const { v1, release } = await startGadgets();
    await v1.apply("a", { ports: Array.from({ length: 3000 }, (_, number) => ({ name: `port-${number}`, number })) });
    expect((await release()).metadata.annotations[RECORD].length).toBeLessThan(16 * 1024);
    expect(conflicts(await v1.apply("b", { ports: [{ name: "port-7", number: 1 }] }))).toHaveLength(1);
  });

  test("gives up updaters and then appliers, sooner than refuse a write", async () => {
    const { v1 } = await startGadgets();
    const zones = Array.from({ length: 3000 }, () => randomBytes(32).toString("hex"));
    await v1.apply("a", { size: 2 });
    const patched = await v1.patch("editor", { spec: { zones } });
    expect([owners(patched), patched.warnings]).toEqual([
      { "a Apply v1": ["spec.size"] },
      [expect.stringContaining("too large")],
    ]);
    const applied = await v1.apply("b", { zones, colour: "red" });
    expect([applied.spec.colour, owners(applied), applied.warnings.length]).toEqual(["red", {}, 1]);
  });

  test("cannot be rewritten to hold entries without end", async () => {
    const { v1 } = await startGadgets();
    const before = await v1.apply("a", { size: 2 });
    const managedFields = Array.from({ length: 1001 }, (_, i) => ({
      ...before.metadata.managedFields[0],
      manager: `m${i}`,
    }));
    expect(owners(await v1.patch("editor", { metadata: { managedFields } }))).toEqual(owners(before));
  });

  test("leaves the room for annotations to the tenant", async () => {
    const { v1 } = await startGadgets();
    await v1.apply("a", { size: 2 });
    const answer = await v1.patch("editor", { metadata: { annotations: { note: "x".repeat(256 * 1024 - 40) } } });
    expect([answer.code, answer.warnings.length]).toEqual([200, 1]);
  });

  test("follows a list that has become atomic", async () => {
    const { v1, rewrite } = await startGadgets();
    await v1.apply("a", { users: [{ name: "ann" }] });
    const fields = { "f:spec": { "f:users": { 'k:{"name":"ann"}': {} } } };
    await rewrite(annotated({ [RECORD]: JSON.stringify({ format: 1, entries: [{ ...entry, fields }] }) }));
    expect(conflicts(await v1.apply("b", { users: [] }))).toEqual([".spec.users"]);
  });
});

describeWith(["kubectl"], "kubectl", () => {
  test("moves from client-side apply to the server's, to a new version, and back", async () => {
    const dev = await startDev([gadgetPackage], scratchFolder());
    onTestFinished(() => dev.stop("SIGKILL"));
    const apply = (flags: string, version: string, spec: object) => {
      const manifest = { apiVersion: `${GROUP}/${version}`, kind: "Gadget", metadata: { name: "a" }, spec };
      return dev.kubectl(
        `apply -f=- -o=json --show-managed-fields ${flags}`.trim().split(" "),
        JSON.stringify(manifest),
      );
    };
    const applied = async (...args: Parameters<typeof apply>) => {
      const { code, stdout, stderr } = await apply(...args);
      expect([code, stderr]).toEqual([0, ""]);
      return JSON.parse(stdout);
    };
    await applied("", "v1alpha1", { size: 2, colour: "red", max_speed: 1 });
    const upgraded = await applied("--server-side", "v1alpha1", { size: 3, max_speed: 1 });
    expect(upgraded.spec).toEqual({ size: 3, max_speed: 1, users: {} });

    const rival = ["--server-side --field-manager=rival", "v1", { tuning: { maxSpeed: 2 } }] as const;
    expect((await apply(...rival)).stderr).toContain('conflict with "kubectl": .spec.tuning.maxSpeed');
    await applied(`${rival[0]} --force-conflicts`, rival[1], rival[2]);
    await applied("--server-side", "v1", { size: 4, finish: "matt" });
    const { spec } = await applied("", "v1", { size: 5 });
    expect(spec).toMatchObject({ size: 5, tuning: { maxSpeed: 2 } });
    expect(spec.finish).toBeUndefined();
  });
});
