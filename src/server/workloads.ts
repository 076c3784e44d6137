import { LRUCache } from "lru-cache";
import { startInformer } from "../kube/informer.js";
import { formatLabelSelector } from "../kube/selectors.js";
import { clusterSource } from "../kube/source.js";
import type { KubeClient } from "../kube/types.js";
import { groupSelector, KIND_LABEL } from "../releases/identity.js";
import { listAt, stringAt, valueAt } from "../values/path.js";
import type { Values } from "../values/value.js";

const WORKLOAD_MONITORS = { group: "cozystack.io", version: "v1alpha1", plural: "workloadmonitors" };
const NAME_LABEL = "apps.cozystack.io/application.name";

/** How long a change is remembered for a watch that is still on its way, as between a client's list and its watch. */
const RECENT_MS = 10_000;
const MAX_RECENT = 1000;

// The words are those of Cozystack's server, which its dashboard shows.
const CONDITIONS = {
  failing: { status: "False", reason: "WorkloadMonitorCheck", message: "One or more workloads are not operational" },
  pending: { status: "Unknown", reason: "Pending", message: "One or more workloads have not been reconciled yet" },
  working: { status: "True", reason: "WorkloadMonitorCheck", message: "All workloads are operational" },
};

export interface ApplicationKey {
  namespace: string;
  kind: string;
  name: string;
}

interface Monitor {
  application: ApplicationKey;
  /** Absent until the monitor's controller has reported. */
  isOperational: boolean | undefined;
  created: string;
}

/** What Cozystack's WorkloadMonitors say about the applications of a group. */
export interface Workloads {
  /** The `WorkloadsReady` condition of a release's application. One that has no monitors has none. */
  conditionOf(release: Values): Values | undefined;
  /**
   * Calls the listener when the verdict on an application changes, and at once for the recent changes after `since`, a
   * time of `performance.now()`. Returns a function that stops that.
   */
  onChange(listener: (application: ApplicationKey) => void, since: number): () => void;
}

interface WorkloadOptions {
  client: KubeClient;
  group: string;
  onError: (error: unknown) => void;
  signal: AbortSignal;
}

/** A cluster that has no such kind has no monitors. */
export function watchWorkloads({ client, group, onError, signal }: WorkloadOptions): Workloads {
  const byApplication = new Map<string, Map<string, Monitor>>();
  const listeners = new Set<(application: ApplicationKey) => void>();
  const recent = new LRUCache<string, { application: ApplicationKey; at: number }>({ max: MAX_RECENT, ttl: RECENT_MS });
  const monitorsOf = (application: ApplicationKey): Monitor[] => [
    ...(byApplication.get(formatApplicationKey(application))?.values() ?? []),
  ];

  function record(application: ApplicationKey, name: string, monitor: Monitor | undefined): void {
    const before = workloadsCondition(monitorsOf(application));
    const monitors = byApplication.get(formatApplicationKey(application)) ?? new Map<string, Monitor>();
    if (monitor === undefined) monitors.delete(name);
    else monitors.set(name, monitor);
    if (monitors.size === 0) byApplication.delete(formatApplicationKey(application));
    else byApplication.set(formatApplicationKey(application), monitors);
    if (workloadsCondition(monitorsOf(application)) === before) return;
    recent.set(formatApplicationKey(application), { application, at: performance.now() });
    for (const notify of listeners) notify(application);
  }

  startInformer({
    source: clusterSource(client, WORKLOAD_MONITORS),
    query: { labelSelector: formatLabelSelector(groupSelector(group)) },
    keep: readMonitor,
    onChange(name, current, previous) {
      const hasLeft =
        previous &&
        formatApplicationKey(previous.application) !== (current && formatApplicationKey(current.application));
      if (hasLeft) record(previous.application, name, undefined);
      if (current !== undefined) record(current.application, name, current);
    },
    isOptional: true,
    onError,
    signal,
  });

  return {
    conditionOf(release) {
      const monitors = byApplication.size === 0 ? [] : monitorsOf(applicationKeyOf(release));
      const verdict = workloadsCondition(monitors);
      return verdict && { type: "WorkloadsReady", ...verdict, lastTransitionTime: latestTime(release, monitors) };
    },
    onChange(listener, since) {
      for (const { application, at } of recent.values()) if (at >= since) listener(application);
      listeners.add(listener);
      return () => listeners.delete(listener);
    },
  };
}

function readMonitor(object: Values): Monitor {
  const operational = valueAt(object, "status", "operational");
  return {
    application: applicationKeyOf(object),
    isOperational: typeof operational === "boolean" ? operational : undefined,
    created: stringAt(object, "metadata", "creationTimestamp") ?? "",
  };
}

/** A release and its monitors carry the same labels. */
function applicationKeyOf(object: Values): ApplicationKey {
  return {
    namespace: stringAt(object, "metadata", "namespace") ?? "",
    kind: stringAt(object, "metadata", "labels", KIND_LABEL) ?? "",
    name: stringAt(object, "metadata", "labels", NAME_LABEL) ?? "",
  };
}

function formatApplicationKey({ namespace, kind, name }: ApplicationKey): string {
  return `${namespace}/${kind}/${name}`;
}

function workloadsCondition(monitors: readonly Monitor[]): Values | undefined {
  if (monitors.length === 0) return undefined;
  if (monitors.some(({ isOperational }) => isOperational === false)) return CONDITIONS.failing;
  return monitors.every(({ isOperational }) => isOperational) ? CONDITIONS.working : CONDITIONS.pending;
}

/** A monitor does not say when it changed. The latest time that is known is the same on every read and every replica. */
function latestTime(release: Values, monitors: readonly Monitor[]): string {
  const times = [
    stringAt(release, "metadata", "creationTimestamp") ?? "",
    ...listAt(release, "status", "conditions").map((condition) => stringAt(condition, "lastTransitionTime") ?? ""),
    ...monitors.map(({ created }) => created),
  ];
  return times.sort().at(-1) ?? "";
}
