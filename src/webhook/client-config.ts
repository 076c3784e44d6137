import { usesOurWebhook, WEBHOOK_PATH } from "../definitions/crd-conversion.js";
import { unlessNotFound } from "../kube/errors.js";
import { CRDS, resourcePath } from "../kube/paths.js";
import type { KubeClient } from "../kube/types.js";
import { mapAt, stringAt } from "../values/path.js";
import { isEqual } from "../values/value.js";

/** How kube-apiserver reaches the webhook. */
export interface Endpoint {
  service: { namespace: string; name: string; port: number };
  /** The authorities to trust, as PEM. */
  caBundle: string;
}

/** Points a CRD at the endpoint, if it asks for our webhook. One that has another webhook, or none, is left alone. */
export async function syncClientConfig(
  client: KubeClient,
  name: string,
  { service, caBundle }: Endpoint,
): Promise<void> {
  const path = resourcePath({ ...CRDS, name });
  const crd = await unlessNotFound(client.request({ method: "GET", path }));
  if (crd === undefined || !usesOurWebhook(crd)) return;

  const clientConfig = {
    service: { namespace: service.namespace, name: service.name, port: service.port, path: WEBHOOK_PATH },
    caBundle: Buffer.from(caBundle).toString("base64"),
  };
  if (isEqual(mapAt(crd, "spec", "conversion", "webhook", "clientConfig"), clientConfig)) return;
  const metadata = { resourceVersion: stringAt(crd, "metadata", "resourceVersion") ?? "" };
  await client.request({
    method: "PATCH",
    path,
    body: { metadata, spec: { conversion: { webhook: { clientConfig } } } },
  });
}
