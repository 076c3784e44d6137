import { resourceVersionOf } from "../../kube/informer.js";
import { formatFieldSelector } from "../../kube/selectors.js";
import type { Query, WatchEvent } from "../../kube/types.js";
import type { Values } from "../../values/value.js";
import type { Scope } from "../types.js";
import type { ApplicationKey } from "../workloads.js";

export interface WatchStart {
  selectors: Query;
  resourceVersion: string | undefined;
  /** When the client's state was read, by `performance.now()`. It is 0 if that was in a request of its own. */
  readAt: number;
}

/**
 * The events of releases, and a MODIFIED event whenever an application's `WorkloadsReady` changes, which writes no
 * release. Such an event carries the release's own resourceVersion, so a client can still use the object for an update.
 */
export async function* withWorkloadChanges(
  scope: Scope,
  changes: AsyncIterable<WatchEvent>,
  { selectors, resourceVersion, readAt }: WatchStart,
): AsyncGenerator<WatchEvent> {
  const { backend, definition, namespace, representation } = scope;
  if (backend.workloads === undefined || representation.form === "metadata") {
    yield* changes;
    return;
  }

  const changed = new Map<string, ApplicationKey>();
  let wake = (): void => {};
  const unsubscribe = backend.workloads.onChange((application) => {
    if (application.kind !== definition.kind || (namespace ?? application.namespace) !== application.namespace) return;
    changed.set(`${application.namespace}/${application.name}`, application);
    wake();
  }, readAt);

  const events = changes[Symbol.asyncIterator]();
  let position = Number(resourceVersion ?? 0);
  let next: Promise<IteratorResult<WatchEvent>> | undefined;
  try {
    for (;;) {
      for (const [key, application] of changed) {
        changed.delete(key);
        const release = await findSelected(scope, selectors, application);
        // A release that is ahead of the watch has an event on its way, which will show the condition too.
        const isReached = release !== undefined && Number(resourceVersionOf(release)) <= position;
        if (isReached) yield { type: "MODIFIED", object: release };
      }
      const arriving = (next ??= events.next());
      const result = await new Promise<IteratorResult<WatchEvent> | undefined>((resolve, reject) => {
        wake = () => resolve(undefined);
        arriving.then(resolve, reject);
      });
      if (result === undefined) continue;
      if (result.done) return;
      next = undefined;
      position = Number(resourceVersionOf(result.value.object));
      yield result.value;
    }
  } finally {
    unsubscribe();
    // This waits for the read that is under way, which ends with the request.
    events.return?.().catch(() => {});
  }
}

/** The application's release, if the watch selects it. */
async function findSelected(scope: Scope, selectors: Query, application: ApplicationKey): Promise<Values | undefined> {
  const value = scope.definition.prefix + application.name;
  const byName = formatFieldSelector([{ field: "metadata.name", operator: "=", value }]);
  const fieldSelector = [selectors.fieldSelector, byName].filter(Boolean).join();
  const { items } = await scope.backend.store.list({
    namespace: application.namespace,
    query: { ...selectors, fieldSelector },
    signal: scope.call.watchSignal,
  });
  return items[0];
}
