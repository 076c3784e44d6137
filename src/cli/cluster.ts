import type { Command } from "commander";
import { createKubeClient } from "../kube/client.js";
import { loadKubeconfig } from "../kube/kubeconfig.js";
import type { Connection, KubeClient } from "../kube/types.js";
import { isDnsLabel } from "../apimachinery/names.js";
import { checkedText } from "./flags.js";

export interface ClusterFlags {
  kubeconfig?: string;
  context?: string;
  namespace?: string;
  allNamespaces?: boolean;
}

export interface ConnectedCluster {
  client: KubeClient;
  connection: Connection;
  /** From `-n`, else the context's or the pod's. */
  namespace: string;
}

/** Adds `--kubeconfig`, `--context`, `-n` and, unless it makes no sense for the command, `-A`. */
export function addClusterFlags(command: Command, { allNamespaces = true } = {}): Command {
  command
    .option("--kubeconfig <file>", "kubeconfig file (default: $KUBECONFIG, ~/.kube/config, or the pod's account)")
    .option("--context <name>", "kubeconfig context (default: the current one)")
    .option("-n, --namespace <name>", "namespace (default: the context's)", parseNamespace);
  return allNamespaces ? command.option("-A, --all-namespaces", "look in every namespace") : command;
}

/** Makes no request yet. An idle client does not keep the process alive. */
export function connect(flags: ClusterFlags): ConnectedCluster {
  const access = loadKubeconfig({ kubeconfig: flags.kubeconfig || undefined, context: flags.context || undefined });
  const { connection } = access;
  return { client: createKubeClient(connection), connection, namespace: flags.namespace || access.namespace };
}

export const parseNamespace = checkedText(
  (text) => text === "" || isDnsLabel(text),
  "A namespace has up to 63 lower-case letters, digits and dashes.",
);
