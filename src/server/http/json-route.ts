import { kubeError } from "../../kube/errors.js";
import type { Value, Values } from "../../values/value.js";
import { decodeValue } from "../resource/decode.js";
import { readBody } from "./body.js";
import type { Handler } from "./listener.js";
import { sendReply } from "./reply.js";

/** A route that takes JSON by POST and answers with JSON, for anyone who can reach the port. */
export function jsonRoute(answer: (body: Value) => Promise<Values>, maxBytes: number): Handler {
  return async (request, response) => {
    if (request.method !== "POST") throw kubeError({ code: 405, reason: "MethodNotAllowed", message: "use POST" });
    const body = decodeValue("json", (await readBody(request, maxBytes)).toString());
    sendReply(response, { kind: "object", code: 200, object: await answer(body) });
  };
}
