import { once } from "node:events";
import { readFileSync } from "node:fs";
import { request } from "node:https";
import { Readable } from "node:stream";
import { finished } from "node:stream/promises";
import { setTimeout as delay } from "node:timers/promises";
import { WEBHOOK_PATH } from "../../src/definitions/crd-conversion.js";
import type { Serve } from "../../test/support/serve.js";
import { createCaller } from "../http.js";
import { milliseconds, type Row } from "../report.js";
import type { Kind } from "./reviews.js";

const MIB = 1024 * 1024;

/** Sends a body in pieces and keeps none of the answer, or this process would stall and blame the server. */
async function send({ direct }: Serve, body: Buffer) {
  const headers = { "content-length": body.length, connection: "keep-alive" };
  const outgoing = request(direct.server, { ...direct.tls, method: "POST", path: WEBHOOK_PATH, headers, agent: false });
  const size = 64 * 1024;
  const pieces = Array.from({ length: Math.ceil(body.length / size) }, (_, i) =>
    body.subarray(i * size, (i + 1) * size),
  );
  Readable.from(pieces).pipe(outgoing);
  const [response] = await once(outgoing, "response");
  await finished(response.resume());
  outgoing.on("error", () => {}).destroy();
  return response.statusCode;
}

/** How long others wait while the webhook is sent more than it takes, and the memory that it then holds. */
export async function overloadRows(serve: Serve, kind: Kind): Promise<Row[]> {
  const call = createCaller(serve.direct);
  const filled = (items: string, bytes: number) => {
    const [head, tail] = kind.review([], "v2").split("[]");
    return Buffer.from(`${head}[${`${items},`.repeat(bytes / items.length)}${items}]${tail}`);
  };
  const small = kind.review(kind.objects("v1", 1), "v2");
  async function longestWait(work: string, bodies: Buffer[], expected: number[]): Promise<Row> {
    let isDone = false;
    const sending = Promise.all(bodies.map((body) => send(serve, body))).finally(() => (isDone = true));
    let longest = 0;
    for (; !isDone; await delay(20)) {
      const waits = [() => call("GET", "/livez"), () => call("POST", WEBHOOK_PATH, small)].map(milliseconds);
      longest = Math.max(longest, ...(await Promise.all(waits)));
    }
    const outcomes = [...new Set(await sending)].sort();
    if (outcomes.join() !== expected.join()) throw new Error(`${work} ended in ${outcomes.join(", ")}`);
    return { work: `Longest wait of /livez or a small review during ${work}`, unit: "ms", ours: longest, atMost: 250 };
  }

  const list = filled(JSON.stringify(kind.objects("v1", 100)).slice(1, -1), 120 * MIB);
  const [object] = kind.objects("v2", 1);
  const users = Array.from({ length: 120_000 }, (_, index) => ({ name: `user-${120_000 - index}` }));
  const large = Buffer.from(kind.review([{ ...object, spec: { ...object.spec, users } }], "v1"));
  const rows = [
    await longestWait("one object with 120,000 items", [large], [200]),
    await longestWait("30 MiB of `{},`", [filled("{}", 20 * MIB)], [413]),
    await longestWait("six reviews of 120 MiB", Array(6).fill(list), [200, 429]),
  ];
  const kibibytes = Number(/VmHWM:\s*(\d+)/.exec(readFileSync(`/proc/${serve.pid}/status`, "utf8"))[1]);
  return [...rows, { work: "Peak resident memory after those", unit: "MB", ours: kibibytes * 1.024e-3, atMost: 512 }];
}
