import { once } from "node:events";
import { createServer } from "node:https";
import { createAuthority, issueCertificate } from "../../src/kube/certificates.js";

/**
 * A webhook on loopback, for the Service `default/hook` too. The first segment of a review's path picks one of
 * `answers`, which gives the fields of the response, or nothing for a webhook that hangs.
 */
export async function startAdmissionWebhook(answers: Record<string, (request) => object | undefined>) {
  const authority = await createAuthority("webhook-ca");
  const pair = await issueCertificate(authority, { commonName: "hook", hosts: ["127.0.0.1", "hook.default.svc"] });
  const received = [];
  const server = createServer({ cert: pair.certificate, key: pair.key }, async (incoming, outgoing) => {
    const { apiVersion, kind, request } = JSON.parse(Buffer.concat(await incoming.toArray()).toString());
    const name = incoming.url.split(/[/?]/)[1];
    received.push({ name, apiVersion, request });
    const answer = answers[name](request);
    if (answer === undefined) return;
    const response = { uid: request.uid, allowed: true, ...answer };
    outgoing.setHeader("content-type", "application/json").end(JSON.stringify({ apiVersion, kind, response }));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return {
    port: server.address().port,
    caBundle: Buffer.from(authority.certificate).toString("base64"),
    received,
    stop: () => server.close().closeAllConnections(),
  };
}

export function patchOf(...operations: object[]) {
  return { patchType: "JSONPatch", patch: Buffer.from(JSON.stringify(operations)).toString("base64") };
}
