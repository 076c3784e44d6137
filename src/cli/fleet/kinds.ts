import type { Command } from "commander";
import { type Loaded, loadDefinitions } from "../../definitions/load.js";
import { parseLabelSelector } from "../../kube/selectors.js";
import type { KubeClient } from "../../kube/types.js";
import type { Fleet } from "../../migration/survey.js";
import { checkReleaseFields } from "../../releases/application-release.js";
import type { ChartVersions } from "../../releases/chart-version.js";
import { clusterChartVersions } from "../../releases/cluster-charts.js";
import { createClusterStore } from "../../releases/cluster-store.js";
import { CozyschemaError, messageOf } from "../../values/errors.js";
import { didYouMean } from "../../values/suggest.js";
import { addClusterFlags, type ClusterFlags, connect } from "../cluster.js";
import { outputFlag } from "../flags.js";
import { groupFlag } from "../server-flags.js";

/** At a terminal it is better to wait for a chart than to report it as unreadable. */
const CHART_PATIENCE_MS = 15_000;

export interface FleetFlags extends ClusterFlags {
  selector?: string;
  group: string;
  output: string;
}

/** The argument and the flags that `status` and `migrate` share. */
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
  const charts = clusterChartVersions(client, { patienceMs: CHART_PATIENCE_MS });
  return { client, charts, store: createClusterStore(client), group: flags.group, namespace, selector };
}

/** The cluster's definitions, and those of them that the user named. */
export async function loadKinds(
  client: KubeClient,
  { names, keepsRevisions }: { names: readonly string[]; keepsRevisions: boolean },
): Promise<{ all: Loaded[]; chosen: Loaded[] }> {
  const all = await loadDefinitions(client, { keepsRevisions, check: checkReleaseFields });
  all.sort((left, right) => left.kind.localeCompare(right.kind, "en"));
  const isNamed = ({ name, kind, plural, compiled }: Loaded, word: string): boolean =>
    [name, kind.toLowerCase(), plural, compiled?.definition.singular].includes(word.toLowerCase());
  for (const word of names) {
    if (all.some((loaded) => isNamed(loaded, word))) continue;
    const hint = didYouMean(
      word,
      all.map(({ kind }) => kind),
    );
    throw new CozyschemaError("cluster", `no ApplicationDefinition has the kind ${JSON.stringify(word)}${hint}`);
  }
  return { all, chosen: all.filter((loaded) => names.length === 0 || names.some((word) => isNamed(loaded, word))) };
}
