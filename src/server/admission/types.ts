import type { KubeClient } from "../../kube/types.js";
import type { Values } from "../../values/value.js";

export type Operation = "CREATE" | "UPDATE" | "DELETE";

export interface Binding {
  name: string;
  spec: Values;
}

export interface Policy {
  name: string;
  spec: Values;
  bindings: Binding[];
}

export interface AdmissionWebhook {
  name: string;
  /** The name of the configuration that lists it. */
  configuration: string;
  spec: Values;
}

/** The rules that are in force, in the order in which they run. Those that the operator has waived are left out. */
export interface AdmissionRules {
  policies: Policy[];
  mutatingPolicies: Policy[];
  validatingWebhooks: AdmissionWebhook[];
  mutatingWebhooks: AdmissionWebhook[];
  /** Whether Cozystack's webhook labels what belongs to each application. */
  hasLineageWebhook: boolean;
}

/** What admission needs of a cluster. */
export interface Admission {
  client: KubeClient;
  /** Fails with 503 until they have been read. */
  rules(): AdmissionRules;
  /** Fails with the cluster's 404 if there is none. */
  namespace(name: string): Promise<Values>;
  /** The ResourceQuotas that count any of our kinds, as they were last seen. */
  quotasIn(namespace: string): Values[];
}
