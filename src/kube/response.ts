import { type IncomingMessage, STATUS_CODES } from "node:http";
import { promisify } from "node:util";
import { gunzip } from "node:zlib";
import { parseDeepJson } from "../values/json.js";
import { mapAt, stringAt } from "../values/path.js";
import { isMap, type Values } from "../values/value.js";
import { kubeError, KubeError } from "./errors.js";
import type { WatchEvent } from "./types.js";

const MAX_QUOTED_TEXT = 200;

export async function readObject(response: IncomingMessage): Promise<Values> {
  const text = await readText(response);
  return text === "" ? {} : (parseObject(text) ?? refuseAnswer());
}

/** The error for an answer that is not a success, also when a proxy sent it and it is no `Status`. */
export async function readFailure(response: IncomingMessage): Promise<KubeError> {
  const code = response.statusCode ?? 500;
  const text = await readText(response);
  const status = parseObject(text);
  if (status?.kind === "Status") return new KubeError({ ...status, code });
  const name = STATUS_CODES[code] ?? "Unknown";
  const isPlain = response.headers["content-type"]?.startsWith("text/plain") === true;
  const quoted = isPlain && text.trim() !== "" ? `: ${text.trim().slice(0, MAX_QUOTED_TEXT)}` : "";
  const message = `the API server answered ${code} ${name}${quoted}`;
  return kubeError({ code, reason: name.replaceAll(" ", ""), message });
}

/** The events of a watch, one a line. Leaving the loop closes the connection. */
export async function* readEvents(response: IncomingMessage): AsyncGenerator<WatchEvent> {
  let unfinished = "";
  for await (const chunk of response.setEncoding("utf8")) {
    const lines = String(chunk).split("\n");
    lines[0] = unfinished + lines[0];
    unfinished = lines.pop() ?? "";
    for (const line of lines) if (line.trim() !== "") yield parseEvent(line);
  }
  if (unfinished.trim() !== "") yield parseEvent(unfinished);
}

function parseEvent(line: string): WatchEvent {
  const event = parseObject(line);
  const type = stringAt(event, "type");
  const object = mapAt(event, "object") ?? refuseAnswer();
  if (type === "ERROR") throw new KubeError(object);
  const isKnown = type === "ADDED" || type === "MODIFIED" || type === "DELETED" || type === "BOOKMARK";
  return isKnown ? { type, object } : refuseAnswer();
}

async function readText(response: IncomingMessage): Promise<string> {
  const bytes = await new Promise<Buffer>((resolve, reject) => {
    const chunks: Buffer[] = [];
    response.on("data", (chunk: Buffer) => chunks.push(chunk));
    response.on("end", () => resolve(Buffer.concat(chunks))).on("error", reject);
  });
  return (response.headers["content-encoding"] === "gzip" ? await promisify(gunzip)(bytes) : bytes).toString("utf8");
}

function parseObject(text: string): Values | undefined {
  try {
    const value = parseDeepJson(text);
    return isMap(value) ? value : undefined;
  } catch {
    return undefined;
  }
}

function refuseAnswer(): never {
  throw kubeError({
    code: 502,
    reason: "BadGateway",
    message: "the answer is not the JSON of a Kubernetes API server",
  });
}
