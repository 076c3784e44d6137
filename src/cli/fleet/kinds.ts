// What `status`, `migrate` and `clients` start from. The fleet is the releases of a cluster that they work on: those of
// all kinds in all namespaces, unless arguments and flags narrow it.

import type { Command } from "commander";
import type { KindNames } from "../../definitions/catalog-state.js";
import { type LoadedDefinition, loadDefinitions } from "../../definitions/load.js";
import { parseLabelSelector } from "../../kube/selectors.js";
import type { KubeClient } from "../../kube/types.js";
import type { Fleet } from "../../migration/survey.js";
import { checkReleaseFields } from "../../releases/application-release.js";
import type { ChartVersions } from "../../releases/chart-version.js";
import { clusterChartVersions } from "../../releases/cluster-charts.js";
import { createClusterStore } from "../../releases/cluster-store.js";
import { fencedStore } from "../../server/cozystack/fenced-store.js";
import { CozyschemaError, messageOf } from "../../errors/errors.js";
import { didYouMean } from "../../errors/did-you-mean.js";
import { commandSafeguards } from "../../server/cozystack/safeguards.js";
import { addClusterFlags, type ClusterFlags, connect } from "../cluster.js";
import { outputFlag } from "../flags.js";
import { groupFlag } from "../server-flags.js";

/** At a terminal it is better to wait for a chart than to report it as unreadable. */
const CHART_DOWNLOAD_WAIT_MS = 15_000;

export interface FleetFlags extends ClusterFlags {
  selector?: string;
  group: string;
  output: string;
}

/** The argument and the flags that `status`, `migrate` and `clients` share. */
export function addFleetFlags(command: Command): Command {
  addClusterFlags(command)
    .argument("[kinds...]", "kinds, by any of their names (default: all)")
    .option("-l, --selector <selector>", "only releases whose HelmRelease has these labels")
    .addOption(groupFlag())
    .addOption(outputFlag("table", "json"));
  // A platform's releases are spread over its tenants' namespaces, so the context's own is no useful default.
  const namespace = command.options.find(({ long }) => long === "--namespace");
  if (namespace) namespace.description = "namespace (default: all)";
  return command;
}

export interface ConnectedFleet extends Fleet {
  client: KubeClient;
  charts: ChartVersions;
}

export function connectFleet(flags: FleetFlags): ConnectedFleet {
  let selector;
  try {
    selector = parseLabelSelector(flags.selector);
  } catch (error) {
    throw new CozyschemaError("usage", messageOf(error), { cause: error });
  }
  const { client } = connect(flags);
  const namespace = flags.allNamespaces ? undefined : flags.namespace || undefined;
  const charts = clusterChartVersions(client, { downloadWaitMs: CHART_DOWNLOAD_WAIT_MS, prefersPublished: true });
  const store = fencedStore(createClusterStore(client), commandSafeguards(client));
  return { client, charts, store, group: flags.group, namespace, selector };
}

/** The cluster's definitions, by kind. */
export async function loadKinds(client: KubeClient, { keepsRevisions = false } = {}): Promise<LoadedDefinition[]> {
  const all = await loadDefinitions(client, { keepsRevisions, check: checkReleaseFields });
  return all.sort((left, right) => left.kind.localeCompare(right.kind, "en"));
}

/** The kinds that the user named, or all if none. Throws for a name that is no kind's. */
export function chooseKinds<T extends KindNames & Partial<Pick<LoadedDefinition, "compiled">>>(
  all: readonly T[],
  names: readonly string[],
): T[] {
  const isNamed = ({ name, kind, plural, compiled }: T, word: string): boolean =>
    [name, kind.toLowerCase(), plural, compiled?.definition.singular].includes(word.toLowerCase());
  for (const word of names) {
    if (all.some((one) => isNamed(one, word))) continue;
    const kinds = all.map(({ kind }) => kind);
    const detail = `no ApplicationDefinition has the kind ${JSON.stringify(word)}${didYouMean(word, kinds)}`;
    throw new CozyschemaError("cluster", detail);
  }
  return all.filter((one) => names.length === 0 || names.some((word) => isNamed(one, word)));
}
