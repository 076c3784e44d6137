import { existsSync } from "node:fs";
import type { IncomingMessage } from "node:http";
import { request as httpsRequest, type RequestOptions } from "node:https";
import { join } from "node:path";
import { createKubeClient } from "../../src/kube/client.js";
import { loadKubeconfig } from "../../src/kube/kubeconfig.js";
import { parseJson, stringifyJson } from "../../src/values/json.js";
import type { Cluster } from "./cluster.js";
import { freePort, startCozyschema } from "./process.js";
import { programPath } from "./programs.js";
import { cozyschema, run } from "./run.js";

export const GROUP = "apps.cozystack.io";

/** Where an HTTPS server is, and how to call it. */
export interface Endpoint {
  server: string;
  token?: string;
  tls: Pick<RequestOptions, "ca" | "cert" | "key" | "servername">;
}

export interface RawOptions {
  /** Text is sent as it is, and anything else as JSON. */
  body?: unknown;
  isChunked?: boolean;
  headers?: Record<string, string | string[]>;
}

/** Opens one request and gives the response as soon as its headers are in. */
export function openRaw(
  { server, token, tls }: Endpoint,
  method: string,
  path: string,
  { body, headers, isChunked }: RawOptions = {},
) {
  const text = body === undefined || typeof body === "string" ? body : stringifyJson(body);
  const allHeaders = {
    ...(token && { authorization: `Bearer ${token}` }),
    ...(text !== undefined && {
      "content-type": method === "PATCH" ? "application/merge-patch+json" : "application/json",
      ...(isChunked ? { "transfer-encoding": "chunked" } : { "content-length": Buffer.byteLength(text) }),
    }),
    ...headers,
  };
  return new Promise<IncomingMessage>((resolve, reject) => {
    httpsRequest(server, { ...tls, method, path, headers: allHeaders, agent: false }, resolve)
      .on("error", reject)
      .end(text);
  });
}

/** One request, with nothing retried and nothing thrown for a failure: look at `code`. */
export async function raw(endpoint: Endpoint, method: string, path: string, options?: RawOptions) {
  const response = await openRaw(endpoint, method, path, options);
  const text = Buffer.concat(await response.toArray()).toString();
  const warnings = (response.headersDistinct.warning ?? []).map((header) => {
    return Buffer.from(header, "latin1").toString().slice('299 - "'.length, -1).replace(/\\(.)/g, "$1");
  });
  const isJson = response.headers["content-type"] === "application/json" && !/[?&]watch\b|\/watch\//.test(path);
  const body = isJson || (response.statusCode >= 400 && text.startsWith("{")) ? parseJson(text) : undefined;
  return { code: response.statusCode, headers: response.headers, warnings, text, body };
}

export function clusterEndpoint(cluster: Cluster, as: "admin" | "tenant" = "admin"): Endpoint {
  return { server: cluster.server, token: cluster.tokens[as], tls: { ca: cluster.authority.certificate } };
}

export async function installCrds(cluster: Cluster) {
  await cluster.apply((await cozyschema(["crds"])).stdout);
}

export type Serve = Awaited<ReturnType<typeof startServe>>;

/** Starts `serve` on loopback, and waits until kube-apiserver passes requests for each of `resources` on to it. */
export async function startServe(
  cluster: Cluster,
  {
    resources = [] as string[],
    flags = [] as string[],
    kubeconfig = cluster.kubeconfig,
    serviceName = "cozyschema",
  } = {},
) {
  const port = await freePort();
  const running = startCozyschema([
    "serve",
    "--kubeconfig",
    kubeconfig,
    "--port",
    String(port),
    "--external-name",
    "localhost",
    "--service-name",
    serviceName,
    ...flags,
  ]);
  const direct: Endpoint = await running.waitFor("serve to be ready", async () => {
    const secret = await cluster.client.request({
      method: "GET",
      path: `/api/v1/namespaces/default/secrets/${serviceName}-tls`,
    });
    const tls = {
      ca: Buffer.from(secret.data["ca.crt"], "base64").toString(),
      servername: `${serviceName}.default.svc`,
    };
    const endpoint = { server: `https://127.0.0.1:${port}`, tls };
    return (await raw(endpoint, "GET", "/readyz")).code === 200 && endpoint;
  });
  for (const resource of resources) await running.waitFor(resource, () => isServed(cluster, resource));
  return { ...running, port, direct };
}

/** Whether a resource such as `postgreses.v1.apps.cozystack.io` answers, and is in the discovery that kubectl reads. */
export async function isServed(cluster: Cluster, resource: string) {
  const [plural, version, ...rest] = resource.split(".");
  const group = rest.join(".");
  await cluster.client.request({
    method: "GET",
    path: `/apis/${group}/${version}/namespaces/default/${plural}`,
    query: { limit: "1" },
  });
  const accept = "application/json;g=apidiscovery.k8s.io;v=v2;as=APIGroupDiscoveryList";
  const { items } = await cluster.client.request({ method: "GET", path: "/apis", accept });
  const found = items
    .find(({ metadata }) => metadata.name === group)
    ?.versions.find((entry) => entry.version === version);
  return found?.freshness === "Current" && found.resources.some((entry) => entry.resource === plural);
}

/** Whether the version of such a resource is in the OpenAPI that kubectl reads, which comes later than discovery. */
export async function isDescribed(cluster: Cluster, resource: string) {
  const [, version, ...group] = resource.split(".");
  const { paths } = await cluster.client.request({ method: "GET", path: "/openapi/v3" });
  return `apis/${group.join(".")}/${version}` in paths;
}

export type Dev = Awaited<ReturnType<typeof startDev>>;

/** Starts `dev` on a free port, and waits until it has said what to try. */
export async function startDev(dirs: string[], state: string, flags = ["--port", "0"]) {
  const running = startCozyschema(["dev", ...dirs, "--state", state, ...flags]);
  const kubeconfig = join(state, "kubeconfig");
  await running.waitFor("dev to be ready", () => running.stdout().includes("Ctrl-C") && existsSync(kubeconfig));
  const { connection } = loadKubeconfig({ kubeconfig });
  const { authorization } = await connection.credentials();
  const endpoint: Endpoint = {
    server: connection.server,
    token: authorization.slice("Bearer ".length),
    tls: { ca: connection.certificateAuthority },
  };
  const kubectl = (args: string[], input?: string) => {
    return run(
      programPath("kubectl"),
      [`--kubeconfig=${kubeconfig}`, `--cache-dir=${join(state, "kubectl-cache")}`, ...args],
      { input },
    );
  };
  return { ...running, kubeconfig, endpoint, kubectl, client: createKubeClient(connection) };
}

/** A HelmRelease as Cozystack stores an application. */
export function cozystackRelease({
  kind = "Postgres",
  prefix = "postgres-",
  namespace = "default",
  name,
  values = undefined,
}) {
  return {
    apiVersion: "helm.toolkit.fluxcd.io/v2",
    kind: "HelmRelease",
    metadata: {
      namespace,
      name: prefix + name,
      labels: {
        "apps.cozystack.io/application.kind": kind,
        "apps.cozystack.io/application.group": GROUP,
        "apps.cozystack.io/application.name": name,
        "sharding.fluxcd.io/key": "tenants",
      },
    },
    spec: {
      chartRef: {
        kind: "ExternalArtifact",
        name: "cozystack-postgres-application-default-postgres",
        namespace: "cozy-system",
      },
      interval: "5m0s",
      valuesFrom: [{ kind: "Secret", name: "cozystack-values" }],
      ...(values && { values }),
    },
  };
}

export function releasePath(namespace: string, name = "") {
  return `/apis/helm.toolkit.fluxcd.io/v2/namespaces/${namespace}/helmreleases${name && `/${name}`}`;
}
