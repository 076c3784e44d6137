import type { Logger } from "pino";
import { attempt } from "../definitions/compile.js";
import { type CrdConversion, parseCrdConversion } from "../definitions/crd-conversion.js";
import { CRD_CONVERSIONS } from "../definitions/crds/conversion.js";
import { writeStatus } from "../definitions/status.js";
import { emitEvent } from "../kube/events.js";
import { startInformer } from "../kube/informer.js";
import { loggable } from "../kube/loggable.js";
import { clusterSource } from "../kube/source.js";
import type { KubeClient } from "../kube/types.js";
import { finishAll, startUpkeep } from "../kube/upkeep.js";
import { CozyschemaError } from "../values/errors.js";
import { mapAt, stringAt, valueAt } from "../values/path.js";
import { isEqual, type Values } from "../values/value.js";
import type { FindConverter } from "./review.js";

/** A CRDConversion, and the form of it that is in service. */
interface Loaded {
  object: Values;
  inService: CrdConversion | undefined;
  /** Why its spec is not the form in service. */
  problem: string | undefined;
}

export interface Conversions {
  isLoaded: () => boolean;
  findConverter: FindConverter;
  /** The names of the CRDs that have a CRDConversion. */
  names: () => string[];
}

export interface WatchOptions {
  client: KubeClient;
  log: Logger;
  signal: AbortSignal;
  onChange: () => void;
}

/** The CRDConversions of a cluster, kept up to date until `signal` aborts. Each gets an `Accepted` condition. */
export function watchConversions({ client, log, signal, onChange }: WatchOptions): Conversions {
  const complain = (task: string) => (error: unknown) => log.warn({ error: loggable(error) }, `cannot ${task}`);
  const unreported = new Set<string>();
  const informer = startInformer<Loaded>({
    source: clusterSource(client, CRD_CONVERSIONS),
    keep: (object): Loaded => load(object, informer.items.get(stringAt(object, "metadata", "name") ?? "")),
    onChange(name) {
      unreported.add(name);
      reporting.request();
      onChange();
    },
    onError: complain("watch the CRD conversions"),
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
  const reporting = startUpkeep(reportAll, complain("report on a CRD conversion"), signal);

  return {
    isLoaded: () => informer.isSynced,
    names: () => [...informer.items.keys()],
    findConverter(group, kind) {
      const all = [...informer.items.values()];
      const found = all.find(({ inService }) => inService?.group === group && inService.kind === kind)?.inService;
      if (found) return found.converter;
      const broken = all.find(({ object }) =>
        isEqual([group, kind], [stringAt(object, "spec", "group") ?? "", stringAt(object, "spec", "kind") ?? ""]),
      );
      const absence = informer.isSynced
        ? "the cluster has no CRDConversion for the kind; apply the conversion.yaml that `cozyschema build` wrote"
        : "conversions are still loading";
      throw new CozyschemaError("blocked", broken?.problem ?? absence);
    },
  };
}

function load(object: Values, previous: Loaded | undefined): Loaded {
  if (previous && isEqual(object.spec, previous.object.spec)) return { ...previous, object };
  const parsed = attempt(() => parseCrdConversion(object));
  if (typeof parsed !== "string") return { object, inService: parsed, problem: undefined };
  const lastGood = previous?.inService ?? attempt(() => parseCrdConversion(object, "lastGood"));
  return { object, inService: typeof lastGood === "string" ? undefined : lastGood, problem: parsed };
}

async function report(client: KubeClient, { object, inService, problem }: Loaded): Promise<void> {
  const outcome = inService ? "Its last good form is in service." : "The kind does not convert.";
  const message = problem === undefined ? "The conversion is in service." : `${problem}. ${outcome}`;
  const reason = problem === undefined ? "Accepted" : "InvalidConversion";
  const fields = problem === undefined ? { lastGood: mapAt(object, "spec") ?? {} } : undefined;
  const condition = { type: "Accepted", isTrue: problem === undefined, reason, message };
  await writeStatus(client, object, { resource: CRD_CONVERSIONS, condition, fields });
  if (problem === undefined) return;
  const occasion = `generation ${Number(valueAt(object, "metadata", "generation"))}`;
  await emitEvent(client, { object, type: "Warning", reason, message, occasion });
}
