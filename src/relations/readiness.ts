import { listAt, mapAt, stringAt, valueAt } from "../values/path.js";
import { getOwn, type Value, type Values } from "../values/value.js";

export type Readiness = {
  ready: "True" | "False" | "Unknown";
  /** A word or a count. It is never a condition's message, which may quote values. */
  reason: string;
};

const READY: Readiness = { ready: "True", reason: "" };
const UNKNOWN: Readiness = { ready: "Unknown", reason: "" };

/** Kinds that report nothing, and are ready once they exist. */
const READY_ONCE_CREATED = new Set([
  "ConfigMap",
  "Endpoints",
  "LimitRange",
  "ResourceQuota",
  "Secret",
  "ServiceAccount",
  "ControllerRevision.apps",
  "CronJob.batch",
  "EndpointSlice.discovery.k8s.io",
  "NetworkPolicy.networking.k8s.io",
  "ClusterRole.rbac.authorization.k8s.io",
  "ClusterRoleBinding.rbac.authorization.k8s.io",
  "Role.rbac.authorization.k8s.io",
  "RoleBinding.rbac.authorization.k8s.io",
  "StorageClass.storage.k8s.io",
]);

const RULES: Readonly<Record<string, (object: Values) => Readiness>> = {
  "Deployment.apps": deployment,
  "StatefulSet.apps": replicas,
  "ReplicaSet.apps": replicas,
  ReplicationController: replicas,
  "DaemonSet.apps": (object) => counted(count(object, "numberReady"), count(object, "desiredNumberScheduled")),
  "Job.batch": job,
  Pod: pod,
  PersistentVolumeClaim: (object) => phase(object, "Bound"),
  PersistentVolume: (object) => phase(object, "Bound", "Available"),
  Namespace: (object) => phase(object, "Active"),
  Service: (object) => (stringAt(object, "spec", "type") === "LoadBalancer" ? address(object) : READY),
  "Ingress.networking.k8s.io": address,
};

/** Whether an object's metadata is all that its readiness needs. Secrets are among these. */
export function isReadyOnceCreated(qualifiedKind: string): boolean {
  return READY_ONCE_CREATED.has(qualifiedKind);
}

export function readinessOf(object: Values, qualifiedKind: string): Readiness {
  if (stringAt(object, "metadata", "deletionTimestamp") !== undefined) return notReady("Terminating");
  if (isReadyOnceCreated(qualifiedKind)) return stringAt(object, "metadata", "uid") === undefined ? UNKNOWN : READY;
  if (mapAt(object, "status") === undefined) return UNKNOWN;
  const readiness = (getOwn(RULES, qualifiedKind) ?? conditions)(object);
  // A status with no observedGeneration is taken to be up to date.
  const observed = valueAt(object, "status", "observedGeneration");
  const isOutdated = Number(observed ?? Infinity) < Number(valueAt(object, "metadata", "generation"));
  return readiness.ready === "True" && isOutdated ? notReady("Reconciling") : readiness;
}

function conditions(object: Values): Readiness {
  const found = ["Ready", "Available", "Established"].map((type) => condition(object, type)).find(Boolean);
  const status = stringAt(found, "status");
  return {
    ready: status === "True" || status === "False" ? status : "Unknown",
    reason: stringAt(found, "reason") ?? "",
  };
}

function replicas(object: Values): Readiness {
  return counted(count(object, "readyReplicas"), Number(valueAt(object, "spec", "replicas") ?? 1));
}

function deployment(object: Values): Readiness {
  const readiness = replicas(object);
  // The controller, which sets Progressing, leaves out a count of 0. In a status that another wrote, it is unknown.
  const updated = valueAt(object, "status", "updatedReplicas") ?? (condition(object, "Progressing") ? 0 : Infinity);
  // A rollout that is stuck leaves the old pods ready.
  const hasOldPods = Number(updated) < count(object, "replicas");
  return readiness.ready === "True" && hasOldPods ? notReady("Updating") : readiness;
}

function job(object: Values): Readiness {
  const ended = ["Failed", "Complete"].find((type) => stringAt(condition(object, type), "status") === "True");
  return { ready: ended === "Complete" ? "True" : "False", reason: ended ?? "Incomplete" };
}

function pod(object: Values): Readiness {
  const current = stringAt(object, "status", "phase") ?? "";
  if (current === "Succeeded" || conditions(object).ready === "True") return { ready: "True", reason: current };
  const containers = ["initContainerStatuses", "containerStatuses"].flatMap((list) => listAt(object, "status", list));
  const waitingReason = containers.map((status) => stringAt(status, "state", "waiting", "reason")).find(Boolean);
  return notReady(waitingReason ?? current);
}

function phase(object: Values, ...good: string[]): Readiness {
  const reason = stringAt(object, "status", "phase") ?? "";
  return { ready: good.includes(reason) ? "True" : "False", reason };
}

function address(object: Values): Readiness {
  return listAt(object, "status", "loadBalancer", "ingress").length > 0 ? READY : notReady("NoAddress");
}

function counted(ready: number, wanted: number): Readiness {
  return { ready: ready >= wanted ? "True" : "False", reason: `${ready}/${wanted} ready` };
}

function count(object: Values, field: string): number {
  return Number(valueAt(object, "status", field) ?? 0);
}

function condition(object: Values, type: string): Value | undefined {
  return listAt(object, "status", "conditions").find((entry) => stringAt(entry, "type") === type);
}

function notReady(reason: string): Readiness {
  return { ready: "False", reason };
}
