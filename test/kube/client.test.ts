import { gzipSync } from "node:zlib";
import { describe, expect, test } from "vitest";
import { createKubeClient } from "../../src/kube/client.js";
import { resourcePath } from "../../src/kube/paths.js";
import { freePort, waitFor } from "../support/process.js";
import { mockServer } from "./mock-server.js";

const get = { method: "GET", path: "/x" } as const;

async function collect(events) {
  const seen = [];
  for await (const event of await events) seen.push(event);
  return seen;
}

describe("requests", () => {
  test("keep 64-bit integers in both directions, through gzip and a path prefix", async () => {
    const { server, requests } = await mockServer((response) => {
      response.setHeader("content-encoding", "gzip").end(gzipSync('{"n":9007199254740993}'));
    });
    const client = createKubeClient({ server: `${server}/k8s/` });
    const query = { labelSelector: "a in (b,c)", limit: undefined };
    const answer = await client.request({ method: "PATCH", path: "/x", query, body: { n: 2n ** 63n - 1n } });
    expect(answer).toEqual({ n: 9007199254740993n });
    expect(requests[0].body).toBe('{"n":9223372036854775807}');
    expect(requests[0].request.url).toBe("/k8s/x?labelSelector=a+in+%28b%2Cc%29");
    expect(requests[0].request.headers["content-type"]).toBe("application/merge-patch+json");
  });

  test("one deeply nested object does not spoil a list", async () => {
    const { server } = await mockServer((response) =>
      response.end(`{"items":[${"[".repeat(500)}${"]".repeat(500)},1]}`),
    );
    expect((await createKubeClient({ server }).request(get)).items[1]).toBe(1);
  });

  test.each([
    ["a Status", 409, '{"kind":"Status","reason":"Conflict","message":"stale"}', 409, "Conflict", "stale"],
    [
      "plain text",
      404,
      "404 page not found\n",
      404,
      "NotFound",
      "the API server answered 404 Not Found: 404 page not found",
    ],
    ["a redirect", 302, "", 302, "Found", "the API server answered 302 Found"],
    ["a web page", 200, "<html>", 502, "BadGateway", "the answer is not the JSON of a Kubernetes API server"],
  ])("%s becomes a KubeError", async (_, code, body, statusCode, reason, message) => {
    const { server } = await mockServer((response) =>
      response.writeHead(code, { "content-type": "text/plain" }).end(body),
    );
    await expect(createKubeClient({ server }).request(get)).rejects.toMatchObject({ statusCode, reason, message });
  });

  test("a closed port is 503, and the message holds no password", async () => {
    const origin = `127.0.0.1:${await freePort()}`;
    await expect(createKubeClient({ server: `http://me:hunter2@${origin}` }).request(get)).rejects.toMatchObject({
      statusCode: 503,
      message: `cannot reach http://${origin}: connect ECONNREFUSED ${origin}`,
    });
  });

  test.each([
    ["before the headers", () => {}],
    ["in the body", (response) => response.write("{")],
  ])("silence %s is 504", async (_, answer) => {
    const client = createKubeClient(await mockServer(answer), { timeoutMs: 100 });
    await expect(client.request(get)).rejects.toMatchObject({ statusCode: 504 });
  });

  test("a signal cancels", async () => {
    const stop = new AbortController();
    const client = createKubeClient(await mockServer(() => stop.abort()));
    await expect(client.request({ ...get, signal: stop.signal })).rejects.toMatchObject({ reason: "Cancelled" });
  });

  test("a connection that went stale repeats a read and never a write", async () => {
    const mock = await mockServer((response, count) => (count % 2 === 0 ? response.destroy() : response.end("{}")));
    const client = createKubeClient(mock);
    await client.request(get);
    await expect(client.request(get)).resolves.toEqual({});
    await expect(client.request({ method: "POST", path: "/x", body: {} })).rejects.toMatchObject({ statusCode: 503 });
    expect(mock.requests.map(({ request }) => request.method)).toEqual(["GET", "GET", "GET", "POST"]);
  });

  test("429 is tried again, but not for ever", async () => {
    const mock = await mockServer((response, count) =>
      response.writeHead(count === 3 ? 200 : 429, { "retry-after": "0" }).end(),
    );
    const client = createKubeClient(mock);
    await expect(client.request({ method: "POST", path: "/x", body: {} })).resolves.toEqual({});
    await expect(client.request(get)).rejects.toMatchObject({ statusCode: 429 });
    expect(mock.requests).toHaveLength(8);
  });
});

describe("watches", () => {
  const event = { type: "ADDED", object: { name: "ü😀" } };
  const line = Buffer.from(`${JSON.stringify(event)}\n`);

  test("events may be cut anywhere", async () => {
    const mock = await mockServer((response) => {
      for (const byte of [...line, ...line]) response.write(Buffer.of(byte));
      response.end();
    });
    expect(await collect(createKubeClient(mock).watch(get))).toEqual([event, event]);
  });

  test("an ERROR event throws its Status", async () => {
    const mock = await mockServer((response) => response.end('{"type":"ERROR","object":{"code":410}}\n'));
    await expect(collect(createKubeClient(mock).watch(get))).rejects.toMatchObject({ statusCode: 410 });
  });

  test("a server that outstays timeoutSeconds is given up", async () => {
    const client = createKubeClient(await mockServer((response) => response.flushHeaders()), { timeoutMs: 500 });
    const events = client.watch({ ...get, query: { timeoutSeconds: "1" } });
    await expect(collect(events)).rejects.toMatchObject({ statusCode: 504 });
  });

  test.each(["abort", "break"])("%s ends the events and closes the connection", async (how) => {
    const mock = await mockServer((response) => response.write(line));
    const stop = new AbortController();
    for await (const seen of await createKubeClient(mock).watch({ ...get, signal: stop.signal })) {
      expect(seen).toEqual(event);
      if (how === "break") break;
      stop.abort();
    }
    await waitFor("the connection to close", () => mock.requests[0].request.socket.destroyed);
  });
});

describe("paths", () => {
  const roles = { group: "rbac.authorization.k8s.io", version: "v1", plural: "roles" };

  test("escape names", () => {
    expect(resourcePath({ ...roles, namespace: "a", name: "b:c?d#e" })).toBe(
      "/apis/rbac.authorization.k8s.io/v1/namespaces/a/roles/b%3Ac%3Fd%23e",
    );
    expect(resourcePath({ group: "", version: "v1", plural: "nodes", name: "a", subresource: "status" })).toBe(
      "/api/v1/nodes/a/status",
    );
  });

  test.each(["", ".", "..", "a/b", "%2e%2e", "\ud800"])("refuse %j", (text) => {
    expect(() => resourcePath({ ...roles, name: text })).toThrow("invalid name");
    expect(() => resourcePath({ ...roles, namespace: text })).toThrow("invalid namespace");
  });
});
