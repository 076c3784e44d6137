import { createHash } from "node:crypto";
import { stringAt } from "../values/path.js";
import type { Values } from "../values/value.js";
import { hasStatus } from "./errors.js";
import { resourcePath } from "./paths.js";
import { formatTime } from "./time.js";
import type { KubeClient } from "./types.js";

const MAX_MESSAGE_LENGTH = 1024;
const MAX_NAME_PREFIX_LENGTH = 200;

export interface KubeEvent {
  /** Needs `apiVersion`, `kind`, and the name, namespace and uid in `metadata`. */
  object: Values;
  type: "Normal" | "Warning";
  reason: string;
  /** Whoever may read events sees this, so it must hold no values. */
  message: string;
  /** Tells apart events with one reason that should each be shown, such as migrations to different versions. */
  occasion?: string | undefined;
  signal?: AbortSignal | undefined;
}

/**
 * Emits an event unless the cluster still has one for this object, reason and occasion, whichever replica sent it.
 * The cluster forgets events after an hour. Tells whether this call emitted it.
 */
export async function emitEvent(client: KubeClient, event: KubeEvent): Promise<boolean> {
  const { object, type, reason, message, occasion = "", signal } = event;
  const read = (field: string): string => stringAt(object, "metadata", field) ?? "";
  const involvedObject = {
    apiVersion: stringAt(object, "apiVersion") ?? "",
    kind: stringAt(object, "kind") ?? "",
    namespace: read("namespace"),
    name: read("name"),
    uid: read("uid"),
  };
  const identity = JSON.stringify([involvedObject.kind, read("name"), read("uid"), reason, occasion]);
  const hash = createHash("sha256").update(identity).digest("hex").slice(0, 16);
  const words = read("name")
    .slice(0, MAX_NAME_PREFIX_LENGTH)
    .match(/[a-z0-9]+/g) ?? ["event"];
  const now = formatTime(new Date());
  const body = {
    apiVersion: "v1",
    kind: "Event",
    metadata: { name: `${words.join("-")}.${hash}` },
    involvedObject,
    type,
    reason,
    message: message.slice(0, MAX_MESSAGE_LENGTH),
    source: { component: "cozyschema" },
    firstTimestamp: now,
    lastTimestamp: now,
    count: 1,
  };
  // Kubernetes keeps the events of cluster-scoped objects in the default namespace.
  const path = resourcePath({ group: "", version: "v1", plural: "events", namespace: read("namespace") || "default" });
  try {
    await client.request({ method: "POST", path, body, signal });
    return true;
  } catch (error) {
    if (hasStatus(error, 409) || isNamespaceGoing(error)) return false;
    throw error;
  }
}

/** Such a namespace takes no new objects, and nobody will look for events in it. */
function isNamespaceGoing(error: unknown): boolean {
  if (hasStatus(error, 404)) return stringAt(error.status, "details", "kind") === "namespaces";
  return hasStatus(error, 403) && stringAt(error.status, "details", "causes", 0, "reason") === "NamespaceTerminating";
}
