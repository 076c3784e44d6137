import { usesOurWebhook, WEBHOOK_PATH } from "../definitions/crd-conversion.js";
import { unlessNotFound } from "../kube/errors.js";
import { CRDS, resourcePath } from "../kube/paths.js";
import type { KubeClient } from "../kube/types.js";
import { mapAt, stringAt } from "../values/path.js";
import { isEqual, type Values } from "../values/value.js";

/** How kube-apiserver reaches the webhook. */
export interface Endpoint {
  service: { namespace: string; name: string; port: number };
  /** The authorities to trust, as PEM. */
  caBundle: string;
}

/** The CRD of this name, if it asks for our webhook. One that has another webhook, or none, is not ours to touch. */
export async function fetchCrdIfOurs(client: KubeClient, name: string): Promise<Values | undefined> {
  const crd = await unlessNotFound(client.request({ method: "GET", path: resourcePath({ ...CRDS, name }) }));
  return crd && usesOurWebhook(crd) ? crd : undefined;
}

/** Points a CRD at the endpoint. */
export async function syncClientConfig(
  client: KubeClient,
  crd: Values,
  { service, caBundle }: Endpoint,
): Promise<void> {
  const clientConfig = {
    service: { namespace: service.namespace, name: service.name, port: service.port, path: WEBHOOK_PATH },
    caBundle: Buffer.from(caBundle).toString("base64"),
  };
  if (isEqual(mapAt(crd, "spec", "conversion", "webhook", "clientConfig"), clientConfig)) return;
  const metadata = { resourceVersion: stringAt(crd, "metadata", "resourceVersion") ?? "" };
  await client.request({
    method: "PATCH",
    path: resourcePath({ ...CRDS, name: stringAt(crd, "metadata", "name") }),
    body: { metadata, spec: { conversion: { webhook: { clientConfig } } } },
  });
}
