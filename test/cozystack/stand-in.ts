import type { IncomingMessage, ServerResponse } from "node:http";
import { createServer } from "node:https";
import { createAuthority, issueCertificate } from "../../src/kube/certificates.js";
import { freePort } from "../support/process.js";
import { GROUP } from "../support/serve.js";

export const HOME = "cozy-system";
export const ROOT = `/apis/${GROUP}/v1alpha1`;
export const THEIR_VERBS = ["create", "delete", "get", "list", "patch", "update", "watch"];

export interface Seen {
  method: string;
  url: string;
  headers: Record<string, string[]>;
  body: Buffer;
  response: ServerResponse;
}

export type StandIn = Awaited<ReturnType<typeof createStandIn>>;

/** Stands in for cozystack-api. It describes some kinds, and keeps each request for one of them for the test to see. */
export async function createStandIn(kinds: string[]) {
  const authority = await createAuthority("cozystack-api-ca");
  const pair = await issueCertificate(authority, { commonName: "api", hosts: [`cozystack-api.${HOME}.svc`] });
  const port = await freePort();
  const json = (response: ServerResponse, body: object) =>
    response.writeHead(200, { "content-type": "application/json" }).end(JSON.stringify(body));

  function documents() {
    const plural = (kind: string) => `${kind.toLowerCase()}s`;
    const resources = kinds.map((kind) => {
      return { name: plural(kind), singularName: kind.toLowerCase(), namespaced: true, kind, verbs: THEIR_VERBS };
    });
    const paths = Object.fromEntries(kinds.map((kind) => [`${ROOT}/namespaces/{namespace}/${plural(kind)}`, {}]));
    const schemas = Object.fromEntries(
      kinds.map((kind) => {
        const type = { group: GROUP, version: "v1alpha1", kind };
        return [`theirs.${kind}`, { type: "object", "x-kubernetes-group-version-kind": [type] }];
      }),
    );
    const list = (groupVersion: string, items: object[]) => ({
      kind: "APIResourceList",
      groupVersion,
      resources: items,
    });
    return {
      [ROOT]: list(`${GROUP}/v1alpha1`, resources),
      "/apis/core.cozystack.io/v1alpha1": list("core.cozystack.io/v1alpha1", []),
      "/openapi/v2": { swagger: "2.0", paths, definitions: schemas },
      [`/openapi/v3${ROOT}`]: { openapi: "3.0.0", paths, components: { schemas } },
    };
  }

  async function handle(request: IncomingMessage, response: ServerResponse) {
    const { method, url, headersDistinct: headers } = request;
    const body = Buffer.concat(await request.toArray());
    if (headers.authorization !== undefined) standIn.withToken.push(headers);
    const document = documents()[url.split("?")[0]];
    if (document !== undefined) return json(response, document);
    if (!url.startsWith(`${ROOT}/`)) return response.writeHead(404).end();
    const seen = { method, url, headers, body, response };
    standIn.seen.push(seen);
    (standIn.answer ?? (() => json(response, { from: "cozystack" })))(seen);
  }
  const server = createServer({ cert: pair.certificate, key: pair.key }, (...exchange) => void handle(...exchange));

  const apiService = (group: string) => ({
    apiVersion: "apiregistration.k8s.io/v1",
    kind: "APIService",
    metadata: { name: `v1alpha1.${group}`, annotations: { "cert-manager.io/inject-ca-from": `${HOME}/cozystack-api` } },
    spec: {
      ...{ group, version: "v1alpha1", groupPriorityMinimum: 1000, versionPriority: 15 },
      service: { namespace: HOME, name: "cozystack-api", port },
      caBundle: Buffer.from(authority.certificate).toString("base64"),
    },
  });

  const standIn = {
    kinds,
    port,
    seen: [] as Seen[],
    /** The headers of every request that came with a token. */
    withToken: [] as Record<string, string[]>[],
    /** How to answer requests for applications. */
    answer: undefined as ((seen: Seen) => unknown) | undefined,
    /** What Cozystack's chart applies, on its installation and on every upgrade. */
    manifests: [
      {
        apiVersion: "v1",
        kind: "Service",
        metadata: { namespace: HOME, name: "cozystack-api" },
        spec: { type: "ExternalName", externalName: "localhost" },
      },
      apiService(GROUP),
      apiService("core.cozystack.io"),
    ],
    start: () => new Promise<void>((resolve) => server.listen(port, "127.0.0.1", resolve)),
    stop() {
      server.close();
      server.closeAllConnections();
    },
  };
  return standIn;
}
