import { hasStatus } from "../../kube/errors.js";
import type { Query, WatchEvent } from "../../kube/types.js";
import { mapAt, stringAt } from "../../values/path.js";
import type { Values } from "../../values/value.js";
import { toFailure } from "../failures.js";
import { notAcceptable } from "../http/media.js";
import { isTrueParameter } from "../route.js";
import type { Reply, Scope } from "../types.js";
import { checkListOptions } from "./options.js";
import { present, presentBookmark, presentItemOrShell } from "./present.js";
import { holdsKind, storeFailure } from "./releases.js";
import { releaseSelectors } from "./selection.js";
import { ReleaseWalk } from "./walk.js";
import { type WatchStart, withWorkloadChanges } from "./workload-events.js";

/**
 * With no timeout of its own, a watch lasts between this and twice this, as it does on kube-apiserver. See
 * `MinRequestTimeout` in https://github.com/kubernetes/apiserver/blob/v0.35.0/pkg/server/config.go
 */
const WATCH_SECONDS = 1800;

/** A watch that names no resourceVersion is built from a list and a watch, so it needs nothing new of the cluster. */
export async function watch(scope: Scope, name: string | undefined): Promise<Reply> {
  const { query } = scope.call;
  checkListOptions(query, true);
  if (scope.representation.isYaml) throw notAcceptable();
  const selectors = releaseSelectors(scope, name);
  const from = query.resourceVersion === "0" ? undefined : query.resourceVersion;
  const wantsState =
    query.sendInitialEvents === undefined ? from === undefined : isTrueParameter(query.sendInitialEvents);

  const readAt = wantsState || from === undefined ? performance.now() : 0;

  let events: AsyncIterable<WatchEvent>;
  if (wantsState) {
    const walk = new ReleaseWalk(scope, { ...selectors, resourceVersion: query.resourceVersion });
    await walk.accepted();
    events = stateThenChanges(scope, walk, { selectors, readAt });
  } else {
    const resourceVersion = from ?? (await latestVersion(scope, selectors));
    events = await openChanges(scope, { selectors, resourceVersion, readAt });
  }
  return { kind: "events", events: toApplicationEvents(scope, events) };
}

async function latestVersion(scope: Scope, selectors: Query): Promise<string | undefined> {
  const walk = new ReleaseWalk(scope, { ...selectors, limit: "1" });
  await walk[Symbol.asyncIterator]().next();
  return stringAt(walk.metadata, "resourceVersion");
}

async function* stateThenChanges(
  scope: Scope,
  walk: ReleaseWalk,
  start: Omit<WatchStart, "resourceVersion">,
): AsyncGenerator<WatchEvent> {
  for await (const object of walk) yield { type: "ADDED", object };
  const resourceVersion = stringAt(walk.metadata, "resourceVersion") ?? "";
  const { sendInitialEvents, allowWatchBookmarks } = scope.call.query;
  if (isTrueParameter(sendInitialEvents) && isTrueParameter(allowWatchBookmarks)) {
    const annotations = { "k8s.io/initial-events-end": "true" };
    yield { type: "BOOKMARK", object: { metadata: { resourceVersion, annotations } } };
  }
  yield* await openChanges(scope, { ...start, resourceVersion });
}

async function openChanges(scope: Scope, start: WatchStart): Promise<AsyncIterable<WatchEvent>> {
  const { selectors, resourceVersion } = start;
  const { backend, call, namespace } = scope;
  const asked = Number(call.query.timeoutSeconds);
  const seconds = asked > 0 ? Math.min(asked, 2 * WATCH_SECONDS) : WATCH_SECONDS * (1 + Math.random());
  const query = {
    ...selectors,
    resourceVersion,
    allowWatchBookmarks: String(isTrueParameter(call.query.allowWatchBookmarks)),
    timeoutSeconds: String(Math.round(seconds)),
  };
  try {
    const changes = await backend.store.watch({ namespace, query, signal: call.watchSignal });
    return withWorkloadChanges(scope, changes, start);
  } catch (error) {
    if (!hasStatus(error, 410)) throw storeFailure(scope, "", error);
    // Clients expect to hear of an expired resourceVersion in an event.
    return { [Symbol.asyncIterator]: () => ({ next: () => Promise.reject(error) }) };
  }
}

async function* toApplicationEvents(opened: Scope, events: AsyncIterable<WatchEvent>): AsyncGenerator<Values> {
  try {
    for await (const { type, object: release } of events) {
      const scope = withLatestDefinition(opened);
      if (scope === undefined || opened.call.watchSignal.aborted) return;
      const object = await presentEvent(scope, type, release);
      if (object !== undefined) yield { type, object };
    }
  } catch (error) {
    if (!opened.call.watchSignal.aborted)
      yield { type: "ERROR", object: toFailure(storeFailure(opened, "", error)).status };
  }
}

/** A watch outlives a change of its definition, and must read what is stored under the new one. */
function withLatestDefinition(scope: Scope): Scope | undefined {
  const { kind, prefix } = scope.definition;
  const definition = scope.backend.catalog
    .definitions()
    .find((other) => other.kind === kind && other.prefix === prefix);
  const version = definition?.converter.versions.find(({ name, served }) => served && name === scope.version.name);
  return definition && version && { ...scope, definition, version };
}

async function presentEvent(scope: Scope, type: WatchEvent["type"], release: Values): Promise<Values | undefined> {
  if (type === "BOOKMARK") return presentBookmark(scope, mapAt(release, "metadata") ?? {});
  if (!holdsKind(scope, release)) return undefined;
  // The client may hold the application from a time when it could be converted, and must learn that it is gone.
  if (type === "DELETED") return present(scope, release, presentItemOrShell);
  try {
    return await present(scope, release);
  } catch (error) {
    if (hasStatus(error, 410, 500)) return undefined;
    throw error;
  }
}
