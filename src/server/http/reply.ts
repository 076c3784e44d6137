import type { ServerResponse } from "node:http";
import { parseDeepJson, stringifyJson } from "../../values/json.js";
import { valueAt } from "../../values/path.js";
import type { Value, Values } from "../../values/value.js";
import { writeYaml } from "../../values/yaml/index.js";
import { toFailure } from "../failures.js";
import type { Reply } from "../types.js";
import { chooseRepresentation, JSON_TYPE, YAML_TYPE } from "./media.js";

/** Sends a whole answer, as YAML if the client asked for that. */
export function sendReply(response: ServerResponse, reply: Exclude<Reply, { kind: "events" }>): void {
  if (reply.kind === "text") return send(response, 200, reply.contentType, [Buffer.from(reply.text)]);
  const code = reply.kind === "object" ? reply.code : 200;
  if (chooseRepresentation(response.req.headers.accept)?.isYaml) {
    const value = reply.kind === "object" ? reply.object : parseDeepJson(Buffer.concat(reply.chunks).toString());
    return send(response, code, YAML_TYPE, [Buffer.from(writeYaml(value))]);
  }
  send(response, code, JSON_TYPE, reply.kind === "object" ? [jsonLine(reply.object)] : reply.chunks);
}

export function sendFailure(response: ServerResponse, error: unknown): void {
  if (response.headersSent) return void response.destroy();
  const { status, statusCode } = toFailure(error);
  const retryAfter = valueAt(status, "details", "retryAfterSeconds");
  if (typeof retryAfter === "number") response.setHeader("Retry-After", retryAfter);
  sendReply(response, { kind: "object", code: statusCode, object: status });
}

function send(response: ServerResponse, code: number, contentType: string, chunks: Buffer[]): void {
  const length = chunks.reduce((sum, chunk) => sum + chunk.length, 0);
  response.writeHead(code, { ...headersFor(contentType), "Content-Length": length });
  for (const chunk of chunks) response.write(chunk);
  response.end();
}

function headersFor(contentType: string): Record<string, string> {
  return { "Content-Type": contentType, "Cache-Control": "no-cache, private", "X-Content-Type-Options": "nosniff" };
}

function jsonLine(value: Value): Buffer {
  return Buffer.from(`${stringifyJson(value)}\n`);
}

/**
 * Streams the events of a watch. The next event is not asked for until the last has left, so nothing piles up here.
 * A client that reads nothing for `patienceMs` is dropped.
 */
export async function sendEvents(
  response: ServerResponse,
  events: AsyncIterable<Values>,
  patienceMs: number,
): Promise<"ended" | "dropped"> {
  response.writeHead(200, headersFor(JSON_TYPE)).flushHeaders();
  for await (const event of events) {
    if (response.destroyed) break;
    if (!response.write(jsonLine(event)) && !(await drains(response, patienceMs))) {
      response.destroy();
      return "dropped";
    }
  }
  response.end();
  return "ended";
}

function drains(response: ServerResponse, patienceMs: number): Promise<boolean> {
  return new Promise((resolve) => {
    const settle = (isInTime = true): void => {
      clearTimeout(timer);
      response.off("drain", settle).off("close", settle);
      resolve(isInTime);
    };
    const timer = setTimeout(settle, patienceMs, false);
    response.on("drain", settle).on("close", settle);
  });
}
