import { join } from "node:path";
import { pino } from "pino";
import { Registry } from "prom-client";
import { describe, expect, test } from "vitest";
import { ObjectConverter } from "../../src/conversion/object-converter.js";
import { readPackage } from "../../src/definitions/package.js";
import { parseJson } from "../../src/values/json.js";
import { observeReviews } from "../../src/webhook/observer.js";
import { answerReview } from "../../src/webhook/review.js";
import { repository } from "../support/files.js";

const ANNOTATION = "cozystack.io/preserved";
const converters = {
  Queue: new ObjectConverter((await readPackage(join(import.meta.dirname, "fixtures/queue"))).versions),
  Hypervisor: new ObjectConverter((await readPackage(join(repository, "examples/hypervisor"))).versions),
};
const metadata = { name: "a", namespace: "tenant", labels: { x: "y" } };
const queue = (version: string, content) => ({
  apiVersion: `example.org/${version}`,
  kind: "Queue",
  metadata,
  ...content,
});

async function review(objects, version: string) {
  const lookUp = (group, kind) => ({
    crd: kind,
    conversion: { group, kind, versions: [], converter: converters[kind] },
  });
  const observer = observeReviews(new Registry(), pino({ enabled: false }));
  const pieces = [];
  const writer = { write: async (piece) => pieces.push(piece) > 0, end: (piece) => pieces.push(piece) };
  const request = { uid: "1", desiredApiVersion: `example.org/${version}`, batches: objects.map((object) => [object]) };
  await answerReview(request, { lookUp, observer }, writer);
  return parseJson(pieces.join("")).response;
}

async function convert(object, version: string) {
  const { result, convertedObjects } = await review([object], version);
  expect(result).toStrictEqual({ status: "Success" });
  return convertedObjects[0];
}

/** What a client of `version` does to a stored object. */
async function edit(stored, version: string, change) {
  const seen = structuredClone(await convert(stored, version));
  change(seen.spec);
  return convert(seen, stored.apiVersion.split("/")[1]);
}

test("spec and status convert, and metadata stays when nothing is lost", async () => {
  const old = queue("v1alpha1", { spec: { size: 9007199254740993n }, status: { phase: "Up" } });
  const current = queue("v1", { spec: { capacity: 9007199254740993n, engine: "classic" }, status: { state: "Up" } });
  expect(await convert(old, "v1")).toStrictEqual(current);
  expect(await convert(current, "v1alpha1")).toStrictEqual(old);
});

test.each([
  ["no spec", {}, {}],
  ["an empty spec", { spec: {} }, { spec: {} }],
  ["only a status", { status: { phase: "Up" } }, { status: { state: "Up" } }],
  ["an empty spec and a status", { spec: {}, status: { phase: "Up" } }, { spec: {}, status: { state: "Up" } }],
  ["a spec without its defaults", { spec: { durable: true } }, { spec: { engine: "classic", storage: "Disk" } }],
])("an object with %s converts without invented fields", async (_, old, current) => {
  expect(await convert(queue("v1alpha1", old), "v1")).toStrictEqual(queue("v1", current));
  expect(await convert(queue("v1", current), "v1alpha1")).toStrictEqual(queue("v1alpha1", old));
});

describe("an old client", () => {
  const consumers = [
    { name: "zed", group: "z" },
    { name: "amy", group: "a" },
  ];
  const routes = [
    { match: "a", priority: 1 },
    { match: "b", priority: 2 },
  ];
  const stored = queue("v1", { spec: { capacity: 5, engine: "stream", storage: "Replicated", consumers, routes } });

  test.each([
    ["changes nothing", () => {}, {}],
    ["changes another field", (spec) => (spec.size = 6), { capacity: 6 }],
    ["changes the field itself", (spec) => (spec.durable = false), { storage: "Memory" }],
    ["adds an entry", (spec) => (spec.consumers.bob = {}), { consumers: [...consumers, { name: "bob" }] }],
    ["removes an entry", (spec) => delete spec.consumers.zed, { consumers: [consumers[1]] }],
    [
      "edits an item that has no key",
      (spec) => (spec.routes[0].match = "c"),
      { routes: [{ match: "c", priority: 1 }, routes[1]] },
    ],
    ["removes an item that has no key", (spec) => spec.routes.shift(), { routes: [routes[1]] }],
    [
      "replaces an item by one elsewhere",
      (spec) => (spec.routes = [{ match: "b" }, { match: "c" }]),
      { routes: [routes[1], { match: "c" }] },
    ],
  ])("that %s loses nothing else", async (_, change, changed) => {
    expect(await edit(stored, "v1alpha1", change)).toStrictEqual({ ...stored, spec: { ...stored.spec, ...changed } });
  });

  test("that ruins the annotation does not make the object unreadable", async () => {
    const annotations = { [ANNOTATION]: "{" };
    const object = {
      ...queue("v1", { spec: { capacity: 1, engine: "classic" } }),
      metadata: { ...metadata, annotations },
    };
    expect(await convert(object, "v1alpha1")).toMatchObject({ metadata: { annotations }, spec: { size: 1 } });
  });
});

describe("the Hypervisor", () => {
  const trait = (name: string) => ({ trait: { name } });
  const spec = { groups: [trait("AVX2")], customTraits: ["CUSTOM_GPU", "AVX2"], aggregates: ["fast"] };
  const old = { ...queue("v1", { spec }), kind: "Hypervisor" };

  test("has its custom traits as groups in v2, and its bare aggregates kept aside", async () => {
    const stored = await convert(old, "v2");
    expect(stored.spec).toStrictEqual({ groups: [trait("AVX2"), trait("CUSTOM_GPU")] });
    expect(await convert(stored, "v1")).toStrictEqual(old);
  });

  test("does not get back a trait that was removed through v2", async () => {
    const stored = { ...(await convert(old, "v2")), spec: { groups: [trait("AVX2"), trait("NEW")] } };
    expect((await convert(stored, "v1")).spec).toStrictEqual({
      groups: stored.spec.groups,
      customTraits: ["AVX2"],
      aggregates: ["fast"],
    });
  });
});

test("a failure names the object", async () => {
  const twice = queue("v1", {
    metadata: { name: "bad", namespace: "tenant" },
    spec: { consumers: [{ name: "x" }, { name: "x" }] },
  });
  expect(await review([queue("v1", {}), twice], "v1alpha1")).toMatchObject({
    uid: "1",
    result: {
      status: "Failure",
      message: expect.stringMatching(/^cannot convert Queue tenant\/bad to example.org\/v1alpha1: .*v1alpha1.yaml:\d+/),
    },
  });
});
