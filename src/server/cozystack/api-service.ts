import { FIRST_VERSION } from "../../definitions/definition.js";
import { unlessNotFound } from "../../kube/errors.js";
import { resourcePath } from "../../kube/paths.js";
import type { ServiceAddress } from "../../kube/services.js";
import type { KubeClient } from "../../kube/types.js";
import { DEFAULT_GROUP } from "../../releases/identity.js";
import { CozyschemaError } from "../../errors/errors.js";
import type { Values } from "../../values/value.js";
import { API_SERVICES, leadsTo, serviceOf } from "../cluster/api-service.js";

/** The APIService of the applications, which we borrow from Cozystack. */
export const APPS_API_SERVICE = `${FIRST_VERSION}.${DEFAULT_GROUP}`;
/** The same server answers this one and we never take it, so it says where that server is and how to trust it. */
export const CORE_API_SERVICE = "v1alpha1.core.cozystack.io";

/** Nothing on a cluster that is no Cozystack. */
export function findCoreApiService(client: KubeClient): Promise<Values | undefined> {
  return findApiService(client, CORE_API_SERVICE);
}

export async function readCoreApiService(client: KubeClient): Promise<Values> {
  return (await findCoreApiService(client)) ?? noCozystack();
}

export async function findCozystackService(client: KubeClient): Promise<ServiceAddress> {
  return serviceOf(await findCoreApiService(client)) ?? noCozystack();
}

function noCozystack(): never {
  const detail = `--cozystack needs Cozystack's API server, and no APIService ${CORE_API_SERVICE} names one`;
  throw new CozyschemaError("cluster", detail);
}

/** Whether kube-apiserver sends the requests for applications straight to Cozystack's server. */
export async function isServedByCozystack(client: KubeClient): Promise<boolean> {
  const [apps, core] = await Promise.all([findApiService(client, APPS_API_SERVICE), findCoreApiService(client)]);
  const service = serviceOf(core);
  return apps !== undefined && service !== undefined && leadsTo(apps, service);
}

function findApiService(client: KubeClient, name: string): Promise<Values | undefined> {
  return unlessNotFound(client.request({ method: "GET", path: resourcePath({ ...API_SERVICES, name }) }));
}
