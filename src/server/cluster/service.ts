import type { KubeClient } from "../../kube/types.js";
import { CozyschemaError } from "../../values/errors.js";
import { mapAt, stringAt } from "../../values/path.js";
import type { Values } from "../../values/value.js";
import { ensureObject, isOwn, OWN_LABELS } from "./objects.js";

export type ServiceName = { namespace: string; name: string };

/** Where kube-apiserver sends requests for us. */
export type ServiceAddress = ServiceName & { port: number };

/** The name that kube-apiserver expects in our certificate, also behind an ExternalName Service. */
export function serviceHost({ name, namespace }: ServiceName): string {
  return `${name}.${namespace}.svc`;
}

/** Points the Service at a server that runs outside the cluster. */
export async function ensureExternalService(
  client: KubeClient,
  service: ServiceName,
  externalName: string,
): Promise<void> {
  const { namespace, name } = service;
  await ensureObject(client, { group: "", version: "v1", plural: "services", namespace, name }, (current): Values => {
    const spec = { type: "ExternalName", externalName };
    if (current === undefined)
      return { apiVersion: "v1", kind: "Service", metadata: { name, labels: OWN_LABELS }, spec };
    if (stringAt(current, "spec", "externalName") === externalName) return current;
    if (isOwn(current) && stringAt(current, "spec", "type") === spec.type)
      return { ...current, spec: { ...mapAt(current, "spec"), ...spec } };
    throw new CozyschemaError(
      "cluster",
      `the Service ${namespace}/${name} leads somewhere else; choose another --service-name`,
    );
  });
}
