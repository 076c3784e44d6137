import type { Logger } from "pino";
import { isBeingDeleted } from "../apimachinery/metadata.js";
import { resultOrReason } from "../definitions/compile.js";
import { type CrdConversion, parseCrdConversion } from "../definitions/crd-conversion.js";
import { CRD_CONVERSIONS } from "../definitions/crds/conversion.js";
import { writeStatus } from "../definitions/status.js";
import { emitEvent } from "../kube/events.js";
import { startInformer } from "../kube/informer.js";
import { loggable } from "../kube/loggable.js";
import { clusterSource } from "../kube/source.js";
import type { KubeClient } from "../kube/types.js";
import { finishAll, startSyncLoop } from "../kube/sync-loop.js";
import { mapAt, stringAt, valueAt } from "../values/path.js";
import { isEqual, type Values } from "../values/value.js";
import type { LookUp } from "./convert-objects.js";
import type { PackedConversion } from "./large-objects.js";

/** A CRDConversion, and the form of it that is in service. */
interface Loaded {
  object: Values;
  inService: CrdConversion | undefined;
  /** Why its spec is not the form in service. */
  problem: string | undefined;
}

export interface Conversions {
  isLoaded: () => boolean;
  isEmpty: () => boolean;
  lookUp: LookUp;
  /** The conversions in service for the kinds of a group. */
  packedFor: (group: string) => PackedConversion[];
  /** The CRDConversions, by the name that each shares with its CRD. */
  objects: () => Map<string, Values>;
}

export interface WatchOptions {
  client: KubeClient;
  log: Logger;
  signal: AbortSignal;
  onChange: () => void;
}

/** The CRDConversions of a cluster, kept up to date until `signal` aborts. Each gets an `Accepted` condition. */
export function watchConversions({ client, log, signal, onChange }: WatchOptions): Conversions {
  const logFailure = (task: string) => (error: unknown) => log.warn({ error: loggable(error) }, `cannot ${task}`);
  const unreported = new Set<string>();
  const informer = startInformer<Loaded>({
    source: clusterSource(client, CRD_CONVERSIONS),
    keep: (object): Loaded => load(object, informer.items.get(stringAt(object, "metadata", "name") ?? "")),
    onChange(name) {
      unreported.add(name);
      reporting.request();
      onChange();
    },
    onError: logFailure("watch the CRD conversions"),
    isOptional: true,
    signal,
  });

  async function reportAll(): Promise<void> {
    const names = [...unreported];
    await finishAll(
      names.map(async (name) => {
        const loaded = informer.items.get(name);
        if (loaded) await report(client, loaded);
        if (informer.items.get(name) === loaded) unreported.delete(name);
      }),
    );
  }
  const reporting = startSyncLoop(reportAll, logFailure("report on a CRD conversion"), signal);

  return {
    isLoaded: () => informer.isSynced,
    objects: () => new Map([...informer.items].map(([name, { object }]) => [name, object])),
    isEmpty: () => informer.items.size === 0,
    packedFor: (group) =>
      [...informer.items].flatMap(([crd, { inService }]) =>
        inService?.group === group ? [{ crd, kind: inService.kind, ...inService.source }] : [],
      ),
    lookUp(group, kind) {
      for (const [crd, { inService }] of informer.items) {
        if (inService?.group === group && inService.kind === kind) return { crd, conversion: inService };
      }
      for (const [crd, { object, problem }] of informer.items) {
        const isForKind = stringAt(object, "spec", "group") === group && stringAt(object, "spec", "kind") === kind;
        if (isForKind && problem !== undefined) return { crd, problem };
      }
      const problem = informer.isSynced
        ? "the cluster has no CRDConversion for the kind; apply the conversion.yaml that `cozyschema build` wrote"
        : "conversions are still loading";
      return { crd: undefined, problem };
    },
  };
}

function load(object: Values, previous: Loaded | undefined): Loaded {
  if (previous && isEqual(object.spec, previous.object.spec)) return { ...previous, object };
  const parsed = resultOrReason(() => parseCrdConversion(object));
  if (typeof parsed !== "string") return { object, inService: parsed, problem: undefined };
  const lastGood = previous?.inService ?? resultOrReason(() => parseCrdConversion(object, "lastGood"));
  return { object, inService: typeof lastGood === "string" ? undefined : lastGood, problem: parsed };
}

async function report(client: KubeClient, { object, inService, problem }: Loaded): Promise<void> {
  const outcome = inService ? "Its last good form is in service." : "The kind does not convert.";
  const state = problem === undefined ? "The conversion is in service." : `${problem}. ${outcome}`;
  const message = isBeingDeleted(object) ? `${state} Its deletion waits while the CRD uses this webhook.` : state;
  const reason = problem === undefined ? "Accepted" : "InvalidConversion";
  const fields = problem === undefined ? { lastGood: mapAt(object, "spec") ?? {} } : undefined;
  const condition = { type: "Accepted", isTrue: problem === undefined, reason, message };
  await writeStatus(client, object, { resource: CRD_CONVERSIONS, condition, fields });
  if (problem === undefined) return;
  const occasion = `generation ${Number(valueAt(object, "metadata", "generation"))}`;
  await emitEvent(client, { object, type: "Warning", reason, message, occasion });
}
