import { isCertificateUsable } from "../../kube/certificates.js";
import type { ResourceAddress } from "../../kube/paths.js";
import type { KubeClient } from "../../kube/types.js";
import { CozyschemaError } from "../../errors/errors.js";
import { mapAt, stringAt, stringMapAt } from "../../values/path.js";
import type { Values } from "../../values/value.js";
import { type Certificates, rotate } from "./certificate-rotation.js";
import { ensureObject, isOwn, OWN_LABELS } from "./objects.js";
import type { ServiceName } from "../../kube/services.js";

const FORMAT_ANNOTATION = "cozystack.io/certificate-format";
const FORMAT = "1";

export function secretAddress({ namespace, name }: ServiceName): ResourceAddress & { name: string } {
  return { group: "", version: "v1", plural: "secrets", namespace, name: `${name}-tls` };
}

/** The certificates in the Secret, made or rotated first if need be. A Secret that is not ours is only read. */
export async function syncCertificates(
  client: KubeClient,
  address: ResourceAddress & { name: string },
  hosts: readonly string[],
): Promise<Certificates> {
  const secret = await ensureObject(client, address, async (current) => {
    const isMine =
      current === undefined ||
      (isOwn(current) && stringAt(current, "metadata", "annotations", FORMAT_ANNOTATION) === FORMAT);
    if (!isMine) return current;
    const data = writeData(await rotate(current && readData(current), hosts));
    const annotations = { ...stringMapAt(current, "metadata", "annotations"), [FORMAT_ANNOTATION]: FORMAT };
    const metadata = { name: address.name, labels: OWN_LABELS, ...mapAt(current, "metadata"), annotations };
    return { apiVersion: "v1", kind: "Secret", type: "kubernetes.io/tls", ...current, metadata, data };
  });
  const certificates = readData(secret);
  if (isCertificateUsable(certificates.serving, { hosts: hosts.slice(0, 1), days: 0 })) return certificates;
  const detail = `the Secret ${address.namespace}/${address.name} holds no valid certificate for ${hosts[0]}; renew it, or delete it to have one made`;
  throw new CozyschemaError("cluster", detail);
}

function readData(secret: Values): Certificates {
  const read = (key: string): string => Buffer.from(stringAt(secret, "data", key) ?? "", "base64").toString();
  const next = { certificate: read("next.crt"), key: read("next.key"), since: Date.parse(read("next.since")) || 0 };
  return {
    serving: { certificate: read("tls.crt"), key: read("tls.key") },
    caBundle: read("ca.crt") || read("tls.crt"),
    next: next.certificate === "" ? undefined : next,
  };
}

function writeData({ serving, caBundle, next }: Certificates): Values {
  const texts = {
    "tls.crt": serving.certificate,
    "tls.key": serving.key,
    "ca.crt": caBundle,
    ...(next && {
      "next.crt": next.certificate,
      "next.key": next.key,
      "next.since": new Date(next.since).toISOString(),
    }),
  };
  return Object.fromEntries(Object.entries(texts).map(([key, text]) => [key, Buffer.from(text).toString("base64")]));
}
