import { createKubeClient } from "../../kube/client.js";
import { hasStatus } from "../../kube/errors.js";
import { locateService } from "../../kube/services.js";
import type { Connection, KubeClient } from "../../kube/types.js";
import { messageOf } from "../../errors/errors.js";
import { mapAt, stringAt } from "../../values/path.js";
import type { Values } from "../../values/value.js";
import { Unenforceable } from "./run-expressions.js";
import type { AdmissionWebhook } from "./types.js";

const DEFAULT_TIMEOUT_SECONDS = 10;

/** Each webhook keeps its connections for as long as its configuration and its address stay the same. */
const clients = new WeakMap<Values, { server: string; client: KubeClient }>();

type Address = Pick<Connection, "server" | "tlsServerName"> & { path: string };

/** Sends a review to a webhook, with no credentials, and gives it the time that its configuration says. */
export async function postToWebhook(cluster: KubeClient, { spec }: AdmissionWebhook, body: Values): Promise<Values> {
  const seconds = Number(spec.timeoutSeconds ?? DEFAULT_TIMEOUT_SECONDS);
  const signal = AbortSignal.timeout(1000 * seconds);
  try {
    const { path, ...connection } = await webhookAddress(cluster, spec);
    let known = clients.get(spec);
    if (known?.server !== connection.server) {
      const caBundle = stringAt(spec, "clientConfig", "caBundle");
      const certificateAuthority = caBundle ? Buffer.from(caBundle, "base64").toString() : undefined;
      known = { server: connection.server, client: createKubeClient({ ...connection, certificateAuthority }) };
      clients.set(spec, known);
    }
    return await known.client.request({ method: "POST", path, query: { timeout: `${seconds}s` }, body, signal });
  } catch (error) {
    if (error instanceof Unenforceable) throw error;
    throw new Error(`failed to call webhook: ${signal.aborted ? "context deadline exceeded" : messageOf(error)}`, {
      cause: error,
    });
  }
}

async function webhookAddress(cluster: KubeClient, webhook: Values): Promise<Address> {
  const url = stringAt(webhook, "clientConfig", "url");
  if (url !== undefined) return { server: new URL(url).origin, path: new URL(url).pathname };
  const service = mapAt(webhook, "clientConfig", "service");
  const read = (field: string): string => stringAt(service, field) ?? "";
  const address = { namespace: read("namespace"), name: read("name"), port: Number(service?.port ?? 443) };
  const located = await locateService(cluster, address).catch((error: unknown) => {
    // With the failure policy Ignore, a right that we lack would otherwise switch the webhook off.
    if (hasStatus(error, 403)) throw new Unenforceable("it has no right to get the webhook's Service");
    throw error;
  });
  return { ...located, path: read("path") || "/" };
}
