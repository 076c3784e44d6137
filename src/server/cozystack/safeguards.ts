import { isBesideCozystack } from "../../definitions/companions.js";
import { startInformer } from "../../kube/informer.js";
import { loggable } from "../../kube/loggable.js";
import { clusterSource } from "../../kube/source.js";
import type { KubeClient } from "../../kube/types.js";
import { startSyncLoop } from "../../kube/sync-loop.js";
import { canonicalJson } from "../../values/json.js";
import type { Values } from "../../values/value.js";
import { API_SERVICES } from "../cluster/api-service.js";
import type { Withdrawal } from "../cluster/withdrawal.js";
import { unavailable } from "../failures.js";
import { APPS_API_SERVICE, isServedByCozystack } from "./api-service.js";
import { FENCE, FENCE_RESOURCES, isFenceEnforced, raiseFence } from "./fence.js";
import type { Safeguards } from "./fenced-store.js";

interface SafeguardOptions {
  client: KubeClient;
  withdrawal: Withdrawal;
  logFailure: (task: string) => (error: unknown) => void;
  signal: AbortSignal;
}

/** The safeguards of `serve`. It keeps the fence up, and a write asks the cluster only after something has changed. */
export function startSafeguards({ client, withdrawal, logFailure, signal }: SafeguardOptions): Safeguards {
  const fence = untilItPasses(() => requireFence(() => raiseFence(client)));
  const api = untilItPasses(() => assertApiIsHeld(client));

  async function keepFenceUp(): Promise<void> {
    // `uninstall` removes the fence as its last step.
    if (!(await withdrawal.check())) await fence.run();
  }
  const syncLoop = startSyncLoop(keepFenceUp, logFailure("raise the fence"), signal);

  withdrawal.onChange(syncLoop.request);

  function watchSpec(resource: typeof API_SERVICES, name: string, onChange: () => void): void {
    startInformer({
      source: clusterSource(client, resource),
      query: { fieldSelector: `metadata.name=${name}` },
      keep: ({ spec = null }: Values) => canonicalJson(spec),
      onChange: (_, current, previous) => current !== previous && onChange(),
      onError: logFailure(`watch ${name}`),
      signal,
    });
  }
  watchSpec(API_SERVICES, APPS_API_SERVICE, api.forget);
  for (const resource of FENCE_RESOURCES) {
    watchSpec(resource, FENCE, () => {
      fence.forget();
      syncLoop.request();
    });
  }

  return {
    assertFenced: async () => (withdrawal.isUnderWay ? undefined : fence.run()),
    async assertReadable() {
      if (withdrawal.isUnderWay) throw unavailable("cozyschema is being uninstalled, so no later version is stored");
      await api.run();
    },
  };
}

/** A check that is not repeated once it has passed, until `forget` is called. Callers share a run that is under way. */
function untilItPasses(check: () => Promise<void>): { run: () => Promise<void>; forget: () => void } {
  let outcome: Promise<void> | undefined;
  const forget = (): void => void (outcome = undefined);
  function run(): Promise<void> {
    if (outcome !== undefined) return outcome;
    const started = (outcome = check());
    started.catch(() => outcome === started && forget());
    return started;
  }
  return { run, forget };
}

/** Raises the fence by `raise`, and words a failure for whoever is writing. */
async function requireFence(raise: () => Promise<void>): Promise<void> {
  await raise().catch((error: unknown) => {
    const message = `the admission policy ${FENCE} must be in force before this is stored: ${loggable(error)}`;
    throw unavailable(message, error);
  });
}

async function assertApiIsHeld(client: KubeClient): Promise<void> {
  if (!(await isServedByCozystack(client))) return;
  throw unavailable(
    `the APIService ${APPS_API_SERVICE} leads to Cozystack's server, which cannot read a later version; ` +
      '"cozyschema serve --cozystack" must take it first',
  );
}

/** For a command that writes releases once and ends. On a cluster that is not set up for Cozystack they ask nothing. */
export function commandSafeguards(client: KubeClient): Safeguards {
  const onCozystack = (check: () => Promise<void>): (() => Promise<void>) =>
    untilItPasses(async () => ((await isBesideCozystack(client)) ? check() : undefined)).run;
  // An operator needs no rights on admission policies while the server keeps the fence up.
  const raiseIfDown = async (): Promise<void> => ((await isFenceEnforced(client)) ? undefined : raiseFence(client));
  return {
    assertFenced: onCozystack(() => requireFence(raiseIfDown)),
    assertReadable: onCozystack(() => assertApiIsHeld(client)),
  };
}
