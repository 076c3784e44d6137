import { stringAt } from "../values/path.js";
import { kubeError } from "./errors.js";
import { resourcePath } from "./paths.js";
import type { Connection, KubeClient } from "./types.js";

export const SERVICES = { group: "", version: "v1", plural: "services" };

export type ServiceName = { namespace: string; name: string };

/** A Service and one of its ports, as an APIService or a webhook names them. */
export type ServiceAddress = ServiceName & { port: number };

/** The name that kube-apiserver expects in a Service's certificate, also behind an ExternalName. */
export function serviceHost({ name, namespace }: ServiceName): string {
  return `${name}.${namespace}.svc`;
}

/**
 * Where kube-apiserver would connect for a Service: its cluster IP, or its external name. Neither needs the cluster's
 * DNS. See https://github.com/kubernetes/apiserver/blob/v0.34.0/pkg/util/proxy/proxy.go, `ResolveCluster`.
 */
export async function locateService(
  client: KubeClient,
  address: ServiceAddress,
): Promise<Pick<Connection, "server" | "tlsServerName">> {
  const { namespace, name, port } = address;
  const { spec } = await client.request({ method: "GET", path: resourcePath({ ...SERVICES, namespace, name }) });
  const host = stringAt(spec, stringAt(spec, "type") === "ExternalName" ? "externalName" : "clusterIP");
  if (!host || host === "None") {
    const message = `the Service ${namespace}/${name} has no cluster IP`;
    throw kubeError({ code: 503, reason: "ServiceUnavailable", message });
  }
  const isIpv6 = host.includes(":");
  return { server: `https://${isIpv6 ? `[${host}]` : host}:${port}`, tlsServerName: serviceHost(address) };
}
