import type { ServerResponse } from "node:http";
import { Readable } from "node:stream";
import { stringifyJson } from "../../values/json.js";
import { valueAt } from "../../values/path.js";
import type { Value, Values } from "../../values/value.js";
import { writeYaml } from "../../values/yaml/index.js";
import { toFailure } from "../failures.js";
import type { Reply } from "../types.js";
import { chooseRepresentation, JSON_TYPE, YAML_TYPE } from "./media.js";
import type { UnsentAnswer } from "./unsent-answers.js";

/** Sends a whole answer, as YAML if the client asked for that. Gives its size in bytes. */
export function sendReply(response: ServerResponse, reply: Exclude<Reply, { kind: "events" }>): number {
  if (reply.kind === "text") return send(response, 200, reply.contentType, [Buffer.from(reply.text)]);
  if (reply.kind === "chunks") return send(response, reply.code, reply.contentType, reply.chunks);
  const { code, object } = reply;
  const isYaml = chooseRepresentation(response.req.headers.accept)?.isYaml;
  if (isYaml) return send(response, code, YAML_TYPE, [Buffer.from(writeYaml(object))]);
  return send(response, code, JSON_TYPE, [jsonLine(object)]);
}

export function sendFailure(response: ServerResponse, error: unknown): number {
  if (response.headersSent) {
    response.destroy();
    return 0;
  }
  const { status, statusCode } = toFailure(error);
  const retryAfter = valueAt(status, "details", "retryAfterSeconds");
  if (typeof retryAfter === "number") response.setHeader("Retry-After", retryAfter);
  return sendReply(response, { kind: "object", code: statusCode, object: status });
}

function send(response: ServerResponse, code: number, contentType: string, chunks: Buffer[]): number {
  const length = chunks.reduce((sum, chunk) => sum + chunk.length, 0);
  response.writeHead(code, { ...headersFor(contentType), "Content-Length": length });
  // Written all at once, a long list would be in memory a second time, encrypted.
  if (chunks.length > 1) Readable.from(chunks).pipe(response);
  else response.end(chunks[0]);
  return length;
}

function headersFor(contentType: string): Record<string, string> {
  return { "Content-Type": contentType, "Cache-Control": "no-cache, private", "X-Content-Type-Options": "nosniff" };
}

function jsonLine(value: Value): Buffer {
  return Buffer.from(`${stringifyJson(value)}\n`);
}

/**
 * Streams the events of a watch. The next event is not asked for until the last has left, so nothing piles up here.
 * A client that reads nothing for `timeoutMs` is dropped, and so is one whose user has too much unread already.
 */
export async function sendEvents(
  response: ServerResponse,
  events: AsyncIterable<Values>,
  { timeoutMs, unsent }: { timeoutMs: number; unsent: UnsentAnswer },
): Promise<"ended" | "dropped"> {
  response.writeHead(200, headersFor(JSON_TYPE)).flushHeaders();
  for await (const event of events) {
    if (response.destroyed) break;
    const line = jsonLine(event);
    if (response.write(line)) continue;
    unsent.resize(line.length);
    if (!unsent.hasRoom() || !(await drains(response, timeoutMs))) {
      response.destroy();
      return "dropped";
    }
    unsent.resize(0);
  }
  response.end();
  return "ended";
}

function drains(response: ServerResponse, timeoutMs: number): Promise<boolean> {
  return new Promise((resolve) => {
    const settle = (isInTime = true): void => {
      clearTimeout(timer);
      response.off("drain", settle).off("close", settle);
      resolve(isInTime);
    };
    const timer = setTimeout(settle, timeoutMs, false);
    response.on("drain", settle).on("close", settle);
  });
}
