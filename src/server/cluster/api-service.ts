import type { ServiceAddress, ServiceName } from "../../kube/services.js";
import { clusterSource, listAll } from "../../kube/source.js";
import type { KubeClient } from "../../kube/types.js";
import { mapAt, stringAt } from "../../values/path.js";
import type { Values } from "../../values/value.js";

export const API_SERVICES = { group: "apiregistration.k8s.io", version: "v1", plural: "apiservices" };

/** kube-apiserver polls discovery once a minute, and at once when the APIService changes. So we change this. */
export const FINGERPRINT_ANNOTATION = "cozystack.io/served-kinds";

/** With such an annotation, cert-manager keeps writing its own authority into an APIService. */
export function isInjectionAnnotation(key: string): boolean {
  return key.startsWith("cert-manager.io/inject-");
}

/** Nothing for a group that kube-apiserver serves itself. */
export function serviceOf(apiService: Values | undefined): ServiceAddress | undefined {
  const service = mapAt(apiService, "spec", "service");
  if (service === undefined) return undefined;
  const [namespace = "", name = ""] = [stringAt(service, "namespace"), stringAt(service, "name")];
  return { namespace, name, port: Number(service.port ?? 443) };
}

export function leadsTo(apiService: Values, { namespace, name }: ServiceName): boolean {
  const target = serviceOf(apiService);
  return target?.namespace === namespace && target.name === name;
}

export async function listApiServices(client: KubeClient, group: string): Promise<Values[]> {
  const all = await listAll(clusterSource(client, API_SERVICES));
  return all.filter((object) => stringAt(object, "spec", "group") === group);
}
