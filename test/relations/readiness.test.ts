import { expect, test } from "vitest";
import { readinessOf } from "../../src/relations/readiness.js";

const condition = (type, status, reason?) => ({
  status: { conditions: [{ type, status, reason, message: "hunter2" }] },
});

test.each([
  ["ConfigMap", { metadata: { uid: "1" } }, "True", ""],
  ["ConfigMap", { metadata: {} }, "Unknown", ""],
  ["Secret", { metadata: { uid: "1", deletionTimestamp: "now" } }, "False", "Terminating"],
  ["Deployment.apps", { spec: { replicas: 2 } }, "Unknown", ""],
  ["Deployment.apps", { spec: { replicas: 2 }, status: { readyReplicas: 1 } }, "False", "1/2 ready"],
  ["Deployment.apps", { spec: { replicas: 0 }, status: {} }, "True", "0/0 ready"],
  ["Deployment.apps", { status: { replicas: 2, readyReplicas: 1, updatedReplicas: 1 } }, "False", "Updating"],
  // A quota keeps out every new pod. The count of them is 0, which Kubernetes leaves out.
  [
    "Deployment.apps",
    { status: { replicas: 1, readyReplicas: 1, ...condition("Progressing", "False").status } },
    "False",
    "Updating",
  ],
  ["Deployment.apps", { status: { replicas: 1, readyReplicas: 1 } }, "True", "1/1 ready"],
  [
    "StatefulSet.apps",
    { metadata: { generation: 2 }, status: { readyReplicas: 1, observedGeneration: 1 } },
    "False",
    "Reconciling",
  ],
  ["DaemonSet.apps", { status: { numberReady: 3, desiredNumberScheduled: 3 } }, "True", "3/3 ready"],
  ["Job.batch", condition("Complete", "True"), "True", "Complete"],
  ["Job.batch", condition("Failed", "True"), "False", "Failed"],
  ["Pod", { status: { phase: "Succeeded" } }, "True", "Succeeded"],
  [
    "Pod",
    { status: { phase: "Running", containerStatuses: [{ state: { waiting: { reason: "CrashLoopBackOff" } } }] } },
    "False",
    "CrashLoopBackOff",
  ],
  ["PersistentVolumeClaim", { status: { phase: "Pending" } }, "False", "Pending"],
  ["Service", { status: {} }, "True", ""],
  ["Service", { spec: { type: "LoadBalancer" }, status: {} }, "False", "NoAddress"],
  ["Service.serving.knative.dev", condition("Ready", "False", "RevisionFailed"), "False", "RevisionFailed"],
  ["Widget.example.org", condition("Available", "True"), "True", ""],
  ["Widget.example.org", condition("Synced", "True"), "Unknown", ""],
])("%s %j", (kind, object, ready, reason) => {
  expect(readinessOf(object, kind)).toEqual({ ready, reason });
});
