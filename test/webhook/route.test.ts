import { once } from "node:events";
import { createServer, request } from "node:http";
import { join } from "node:path";
import fc from "fast-check";
import { pino } from "pino";
import { Registry } from "prom-client";
import { expect, onTestFinished, test, vi } from "vitest";
import { crdConversionOf, parseCrdConversion } from "../../src/definitions/crd-conversion.js";
import { readPackage } from "../../src/definitions/package.js";
import { convertObject } from "../../src/releases/custom-object.js";
import { sendFailure } from "../../src/server/http/reply.js";
import { DEFAULT_WORK_LIMITS, WorkerPool } from "../../src/server/work/pool.js";
import { stringifyJson } from "../../src/values/json.js";
import { convertOnWorkers } from "../../src/webhook/large-objects.js";
import { REVIEW_LIMITS } from "../../src/webhook/limits.js";
import { observeReviews } from "../../src/webhook/observer.js";
import { objectsOf, ReviewReader } from "../../src/webhook/review-reader.js";
import { reviewRoute } from "../../src/webhook/route.js";

const { versions } = await readPackage(join(import.meta.dirname, "fixtures/queue"));
const crd = { metadata: { name: "queues.example.org" }, spec: { group: "example.org", names: { kind: "Queue" } } };
const conversion = parseCrdConversion(crdConversionOf(crd, versions));
const bundled = (file: string) => new URL(`../../dist/bundle/${file}`, import.meta.url);

const queue = (name: string, spec = {}) => ({ apiVersion: "example.org/v1", kind: "Queue", metadata: { name }, spec });
const queues = (count: number) => Array.from({ length: count }, (_, i) => queue(`q${i}`, { capacity: i }));
const HEAD = { apiVersion: "apiextensions.k8s.io/v1", kind: "ConversionReview" };
const reviewOf = (objects, version = "v1alpha1") =>
  JSON.stringify({ ...HEAD, request: { uid: "1", desiredAPIVersion: `example.org/${version}`, objects } });

async function startRoute(limits = {}, workLimits = {}) {
  const [registry, lines] = [new Registry(), []];
  const observer = observeReviews(registry, pino({}, { write: (line) => lines.push(JSON.parse(line)) }));
  const lookUp = (_, kind) => (kind === "Queue" ? { crd: "queues", conversion } : { problem: "no such kind" });
  const closing = new AbortController();
  onTestFinished(() => closing.abort());
  const workers = new WorkerPool({
    limits: { ...DEFAULT_WORK_LIMITS, ...workLimits },
    workerUrl: bundled("worker.js"),
    signal: closing.signal,
  });
  const packed = { crd: "queues", kind: "Queue", ...conversion.source };
  const convertLarge = vi.fn(convertOnWorkers(workers, () => [packed], bundled("webhook-worker.js")));
  const route = reviewRoute({ lookUp, convertLarge, observer }, { ...REVIEW_LIMITS, ...limits });
  const handled = [];
  const server = createServer((incoming, outgoing) => {
    handled.push(route(incoming, outgoing).catch((error) => sendFailure(outgoing, error)));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close().closeAllConnections());
  const open = (headers) => request({ host: "127.0.0.1", port: server.address().port, method: "POST", headers });
  return {
    registry,
    lines,
    handled,
    convertLarge,
    async post(body: string, { isChunked = false } = {}) {
      const [response] = await once(open(isChunked ? { "transfer-encoding": "chunked" } : {}).end(body), "response");
      const answer = JSON.parse(Buffer.concat(await response.toArray()).toString());
      return { code: response.statusCode, retryAfter: response.headers["retry-after"], ...answer };
    },
    /** Announces a body, and sends none of it. */
    async stall(bytes: number) {
      const outgoing = open({ "content-length": bytes }).on("error", () => {});
      outgoing.flushHeaders();
      await once(server, "request");
      return outgoing;
    },
  };
}

test("a review reads the same wherever its chunks end, whatever its strings hold and its keys' order is", () => {
  const text = fc.string({ unit: fc.constantFrom(...'"\\[]{},: aé😀') });
  const objects = fc.array(fc.dictionary(text, fc.oneof(text, fc.jsonValue({ maxDepth: 3 }))), { maxLength: 5 });
  fc.assert(
    fc.property(objects, text, fc.integer({ min: 1, max: 40 }), fc.nat(2), (list, uid, size, indent) => {
      const fields = { other: [[1], "]"], objects: list, more: [], uid, desiredAPIVersion: "a/v1" };
      const bytes = Buffer.from(JSON.stringify({ response: { objects: [1] }, request: fields, ...HEAD }, null, indent));
      const reader = new ReviewReader(REVIEW_LIMITS);
      for (let start = 0; start < bytes.length; start += size) reader.write(bytes.subarray(start, start + size));
      const review = reader.end();
      expect([review.uid, stringifyJson([...review.batches].flatMap(objectsOf))]).toStrictEqual([
        uid,
        JSON.stringify(list),
      ]);
    }),
    { seed: 1, numRuns: 300 },
  );
});

test.each([
  ["no JSON", "<html>"],
  ["nothing", ""],
  ["another kind", reviewOf([]).replace("ConversionReview", "AdmissionReview")],
  ["objects that are no list", reviewOf(1)],
  ["an object that is no map", reviewOf([1])],
  ["a comma too many", reviewOf([queue("a")]).replace("}]", "},]")],
  ["a comma too few", reviewOf([queue("a"), queue("b")]).replace("},{", "}{")],
  ["a list that ends as a map", reviewOf([queue("a")]).replace("}]", "}}")],
  ["a body that stops in its objects", reviewOf([queue("a"), queue("b")]).slice(0, -20)],
])("%s is a bad request", async (_, body) => {
  expect(await (await startRoute()).post(body)).toMatchObject({ code: 400, reason: "BadRequest" });
});

test("a long list is answered in pieces, and a late failure still fails it", async () => {
  const { post, registry, lines } = await startRoute();
  const { response } = await post(reviewOf(queues(3000)));
  expect(response.result).toStrictEqual({ status: "Success" });
  expect(response.convertedObjects.map(({ spec }) => spec.size)).toStrictEqual([...Array(3000).keys()]);
  expect((await post(reviewOf([]))).response.convertedObjects).toStrictEqual([]);

  const bad = queue("bad", { consumers: [{ name: "x" }, { name: "x" }], note: "hunter2" });
  expect((await post(reviewOf([...queues(3000), bad]))).response.result.status).toBe("Failure");
  await post(reviewOf([{ ...queue("a"), kind: "Invented" }]));
  await post(reviewOf([queue("a")], "invented"));
  expect(lines).toMatchObject([{ crd: "queues", from: "v1", to: "v1alpha1", object: "bad" }]);
  const metrics = await registry.metrics();
  const labels = '{crd="queues",from="v1",to="v1alpha1"}';
  expect(metrics).toContain(`cozyschema_webhook_objects_total${labels} 3000`);
  expect(metrics).toContain(`cozyschema_webhook_failures_total${labels} 1`);
  expect(metrics).toContain(`cozyschema_webhook_review_duration_seconds_count${labels} 2`);
  expect(metrics + JSON.stringify(lines)).not.toMatch(/invented|hunter2/i);
});

test("a hidden value that goes to no item is logged and counted, and the review succeeds", async () => {
  const { post, registry, lines } = await startRoute();
  const routes = [
    { match: "a", priority: 1 },
    { match: "a", priority: 2 },
  ];
  const [old] = (await post(reviewOf([queue("twins", { routes })]))).response.convertedObjects;
  old.spec.routes.pop();
  const [stored] = (await post(reviewOf([old], "v1"))).response.convertedObjects;
  expect(stored.spec.routes).toStrictEqual([{ match: "a" }]);
  expect(lines).toMatchObject([{ object: "twins", list: "spec.routes" }]);
  expect(await registry.metrics()).toContain('unplaced_values_total{crd="queues",from="v1alpha1",to="v1"} 1');
});

test.each([
  ["the bytes of a review is 1000", { reviewBytes: 1000 }, reviewOf(queues(20))],
  ["the objects of a review is 1000000", {}, reviewOf([]).replace("[]", `[${"{},".repeat(1_100_000)}{}]`)],
  ["an object's bytes is 6291456", {}, reviewOf([queue("a", { note: "x".repeat(7 << 20) })])],
  ["an object's values is 300000", {}, reviewOf([queue("a", { routes: Array(400_000).fill(0) })])],
  ["outside its objects is 65536", {}, `[${"1,".repeat(50_000)}1]`],
])("413: the limit on %s", async (limit, limits, body) => {
  const { post, registry } = await startRoute(limits);
  for (const isChunked of [false, true]) {
    expect(await post(body, { isChunked })).toMatchObject({ code: 413, message: expect.stringContaining(limit) });
  }
  expect(await registry.metrics()).toContain('cozyschema_webhook_refusals_total{code="413"} 2');
  expect((await post(reviewOf(queues(1)))).code).toBe(200);
});

const withConsumers = (name: string, count: number) =>
  queue(name, { consumers: Array.from({ length: count }, (_, i) => ({ name: `consumer-${count - i}` })) });

test("a large object converts on a worker thread, as it would on the main one", async () => {
  const { post, convertLarge, registry } = await startRoute();
  await post(reviewOf(queues(3000)));
  expect(convertLarge).not.toHaveBeenCalled();

  const objects = [queue("first"), withConsumers("large", 5000), queue("last")];
  const { response } = await post(reviewOf(objects));
  expect(convertLarge).toHaveBeenCalledOnce();
  const expected = objects.map((object) => convertObject(conversion.converter, object, "example.org/v1alpha1"));
  expect(response.convertedObjects).toEqual(expected);
  expect(await registry.metrics()).toContain('objects_total{crd="queues",from="v1",to="v1alpha1"} 3003');
});

test("a large object fails on a worker as a small one does, and keeps its values out of the log", async () => {
  const { post, lines } = await startRoute();
  const twice = withConsumers("twice", 5000);
  twice.spec.consumers.push({ name: "hunter2" }, { name: "hunter2" });
  const { result } = (await post(reviewOf([twice]))).response;
  expect(result).toMatchObject({ status: "Failure", message: expect.stringContaining("cannot convert Queue twice") });
  expect(lines).toMatchObject([{ crd: "queues", object: "twice" }]);
  expect(JSON.stringify(lines)).not.toContain("hunter2");
  expect(await post(reviewOf(["x".repeat(200_000)]))).toMatchObject({ code: 400, reason: "BadRequest" });
});

test("an object that takes a worker too long fails its review", async () => {
  const { post } = await startRoute({}, { deadlineMs: 1 });
  const { result } = (await post(reviewOf([withConsumers("large", 5000)]))).response;
  expect(result).toMatchObject({ status: "Failure", message: expect.stringContaining("the limit of 0.001 seconds") });
});

const SMALL_SHARE = { bytesInFlight: 30_000, bytesKeptForSmall: 5000, smallReviewBytes: 2000 };

test("lists past the bytes in flight are told to retry, while small reviews pass", async () => {
  const { post, stall, handled } = await startRoute(SMALL_SHARE);
  const list = reviewOf(queues(100));
  const stalled = await stall(25_000);
  for (const isChunked of [false, true]) {
    expect(await post(list, { isChunked })).toMatchObject({ code: 429, retryAfter: "1" });
  }
  expect((await post(reviewOf(queues(2)))).code).toBe(200);

  stalled.destroy();
  await handled[0];
  for (let turn = 0; turn < 4; turn++) expect((await post(list)).code).toBe(200);
});

test("a caller that stalls loses its share at the deadline", async () => {
  const { stall, handled, registry } = await startRoute({ ...SMALL_SHARE, milliseconds: 20 });
  for (const turn of [0, 1]) {
    await stall(25_000);
    await handled[turn];
  }
  expect(await registry.metrics()).not.toContain('code="429"');
});
