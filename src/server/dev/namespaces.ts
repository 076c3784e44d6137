import { badRequest, kubeError } from "../../kube/errors.js";
import { keyOf } from "../../releases/identity.js";
import { isDnsLabel } from "../../apimachinery/names.js";
import { stringAt } from "../../values/path.js";
import type { Values } from "../../values/value.js";
import { contentTypeOf, decodeBody } from "../resource/decode.js";
import type { Backend, Call, Reply } from "../types.js";

const PROTOBUF = "application/vnd.kubernetes.protobuf";
/** `k8s` and a zero byte. */
const PROTOBUF_MAGIC_LENGTH = 4;

/** Every namespace exists and holds nothing of its own, so creating or patching one succeeds and stores nothing. */
export async function serveNamespaces({ store }: Backend, call: Call): Promise<Reply> {
  const name = call.segments[3];
  if (name !== undefined && (call.method === "GET" || call.method === "PATCH")) {
    return { kind: "object", code: 200, object: namespace(name) };
  }
  if (name === undefined && call.method === "POST")
    return { kind: "object", code: 201, object: namespace(await nameInBody(call)) };
  if (call.method !== "GET") {
    const message = "in cozyschema dev every namespace always exists; delete its applications instead";
    throw kubeError({ code: 405, reason: "MethodNotAllowed", message });
  }
  const { items } = await store.list({ query: {} });
  const names = [...new Set(["default", ...items.map((release) => keyOf(release).namespace)])].sort();
  return {
    kind: "object",
    code: 200,
    object: { apiVersion: "v1", kind: "NamespaceList", metadata: {}, items: names.map(namespace) },
  };
}

function namespace(name: string): Values {
  if (!isDnsLabel(name)) throw badRequest(`${JSON.stringify(name)} is not a valid name for a namespace`);
  return { apiVersion: "v1", kind: "Namespace", metadata: { name }, status: { phase: "Active" } };
}

/** `kubectl create namespace` sends Protocol Buffers: the object is field 2, its metadata field 1, the name field 1. */
async function nameInBody(call: Call): Promise<string> {
  const bytes = await call.readBody();
  if (contentTypeOf(call) !== PROTOBUF) return stringAt(decodeBody(call, bytes).value, "metadata", "name") ?? "";
  return [2, 1, 1].reduce(protobufField, bytes.subarray(PROTOBUF_MAGIC_LENGTH)).toString();
}

/** Finds a field among the length-delimited ones with which a message starts. */
function protobufField(message: Buffer, number: number): Buffer {
  let offset = 0;
  const readVarint = (): number => {
    let value = 0;
    for (let weight = 1; ; weight *= 128) {
      const byte = message[offset++] ?? 0;
      value += (byte % 128) * weight;
      if (byte < 128) return value;
    }
  };
  while (offset < message.length) {
    const tag = readVarint();
    const length = readVarint();
    if (tag >> 3 === number) return message.subarray(offset, offset + length);
    offset += length;
  }
  return Buffer.alloc(0);
}
