import { type ServiceName, SERVICES } from "../../kube/services.js";
import type { KubeClient } from "../../kube/types.js";
import { withAnnotation } from "../../apimachinery/annotations.js";
import { CozyschemaError } from "../../errors/errors.js";
import { mapAt, stringAt } from "../../values/path.js";
import type { Values } from "../../values/value.js";
import { ensureObject, isOwn, OWN_LABELS } from "./objects.js";
import { WITHDRAWN_ANNOTATION } from "./withdrawal.js";

/** A server outside the cluster is started by hand, which calls off an earlier `uninstall`: its Service has stayed. */
export async function reopenExternalService(client: KubeClient, { namespace, name }: ServiceName): Promise<void> {
  await ensureObject(client, { ...SERVICES, namespace, name }, (current = {}) =>
    withAnnotation(current, WITHDRAWN_ANNOTATION, undefined),
  );
}

/** Points the Service at a server that runs outside the cluster. */
export async function ensureExternalService(
  client: KubeClient,
  service: ServiceName,
  externalName: string,
): Promise<void> {
  const { namespace, name } = service;
  await ensureObject(client, { ...SERVICES, namespace, name }, (current): Values => {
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
