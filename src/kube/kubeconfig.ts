import { existsSync } from "node:fs";
import { isIPv6 } from "node:net";
import { homedir } from "node:os";
import { delimiter, join } from "node:path";
import { CozyschemaError } from "../errors/errors.js";
import { listAt, mapAt, stringAt, valueAt } from "../values/path.js";
import type { Value, Values } from "../values/value.js";
import { credentialsOf, tokenFileCredentials } from "./credentials.js";
import { type KubeconfigEntry, readKubeconfig, readConfigFile } from "./kubeconfig-files.js";
import type { Connection } from "./types.js";

const SERVICE_ACCOUNT_FOLDER = "/var/run/secrets/kubernetes.io/serviceaccount";

export interface ClusterChoice {
  /** A kubeconfig file. The default is the files in `KUBECONFIG`, else `~/.kube/config`, else the pod's own account. */
  kubeconfig?: string | undefined;
  context?: string | undefined;
}

export interface ClusterAccess {
  connection: Connection;
  /** The context's or the pod's namespace, or `default`. */
  namespace: string;
}

interface ProcessEnvironment {
  env: Record<string, string | undefined>;
  serviceAccountFolder: string;
}

/** Finds a cluster and credentials as kubectl does. An exec plugin runs only when the first request is made. */
export function loadKubeconfig(
  { kubeconfig, context }: ClusterChoice = {},
  { env = process.env, serviceAccountFolder = SERVICE_ACCOUNT_FOLDER }: Partial<ProcessEnvironment> = {},
): ClusterAccess {
  const usual = env.KUBECONFIG?.split(delimiter).filter(Boolean) ?? [];
  if (usual.length === 0) usual.push(join(env.HOME ?? homedir(), ".kube", "config"));
  const files = kubeconfig === undefined ? usual : [kubeconfig];
  const config = readKubeconfig(files, { areOptional: kubeconfig === undefined });
  if (config.isEmpty) {
    const isChosen = kubeconfig !== undefined || context !== undefined;
    const own = isChosen ? undefined : podAccess({ env, serviceAccountFolder });
    if (own !== undefined) return own;
    throw new CozyschemaError("cluster", `found no cluster in ${files.join(", ")}; set --kubeconfig or KUBECONFIG`);
  }
  const contextName = context ?? config.currentContext;
  if (contextName === undefined) {
    throw new CozyschemaError("cluster", `there is no current-context in ${files.join(", ")}; set --context`);
  }
  const chosen = config.find("context", contextName);
  const cluster = config.find("cluster", chosen.text("cluster") ?? "");
  const connection = connectionTo(cluster);
  const userName = chosen.text("user");
  if (userName !== undefined) {
    const user = config.find("user", userName);
    connection.headers = impersonationHeaders(user);
    // Like kubectl, never send credentials in the clear.
    if (/^https:/i.test(connection.server))
      connection.credentials = credentialsOf(user, clusterInfoForPlugin(cluster, connection));
  }
  return { connection, namespace: chosen.text("namespace") ?? "default" };
}

function connectionTo(cluster: KubeconfigEntry): Connection {
  const address = cluster.text("server");
  if (address === undefined) throw cluster.error("server is missing");
  const server = address.includes("://") ? address : `https://${address}`;
  if (!/^https?:/i.test(server) || !URL.canParse(server)) throw cluster.error("server is not an http or https URL");
  if (cluster.text("proxy-url") !== undefined) {
    throw cluster.error("proxy-url is not supported; point a context at `kubectl proxy` instead");
  }
  return {
    server,
    certificateAuthority: cluster.pem("certificate-authority"),
    skipTlsVerify: valueAt(cluster.fields, "insecure-skip-tls-verify") === true,
    tlsServerName: cluster.text("tls-server-name"),
  };
}

function impersonationHeaders(user: KubeconfigEntry): Record<string, string[]> {
  const headers: Record<string, string[]> = {};
  const add = (name: string, values: (Value | undefined)[]): void => {
    // Node writes each character of a header as one byte, and the server reads those as UTF-8.
    const texts = values.filter((value) => typeof value === "string");
    if (texts.length > 0) headers[`impersonate-${name}`] = texts.map((text) => Buffer.from(text).toString("latin1"));
  };
  add("user", [user.text("as")]);
  add("uid", [user.text("as-uid")]);
  add("group", listAt(user.fields, "as-groups"));
  for (const key of Object.keys(mapAt(user.fields, "as-user-extra") ?? {})) {
    add(`extra-${encodeURIComponent(key)}`, listAt(user.fields, "as-user-extra", key));
  }
  return headers;
}

function clusterInfoForPlugin(cluster: KubeconfigEntry, connection: Connection): Values {
  const isForPlugins = (extension: Value): boolean =>
    stringAt(extension, "name") === "client.authentication.k8s.io/exec";
  return {
    server: connection.server,
    "tls-server-name": connection.tlsServerName ?? "",
    "insecure-skip-tls-verify": connection.skipTlsVerify ?? false,
    "certificate-authority-data": Buffer.from(connection.certificateAuthority ?? "").toString("base64"),
    config: valueAt(listAt(cluster.fields, "extensions").find(isForPlugins), "extension") ?? null,
  };
}

function podAccess({ env, serviceAccountFolder }: ProcessEnvironment): ClusterAccess | undefined {
  const { KUBERNETES_SERVICE_HOST: host, KUBERNETES_SERVICE_PORT: port } = env;
  const file = (name: string): string => join(serviceAccountFolder, name);
  if (!host || !port || !existsSync(file("token"))) return undefined;
  const connection = {
    server: `https://${isIPv6(host) ? `[${host}]` : host}:${port}`,
    certificateAuthority: readConfigFile(file("ca.crt")),
    credentials: tokenFileCredentials(file("token")),
  };
  return { connection, namespace: env.POD_NAMESPACE || readConfigFile(file("namespace")).trim() };
}
