import { isIP } from "node:net";
import { type Command, InvalidArgumentError } from "commander";
import { normalizeDuration } from "../releases/application-duration.js";
import { DEFAULT_RELEASE_SETTINGS, type ReleaseSettings } from "../releases/application-release.js";
import { DEFAULT_REQUEST_LIMITS } from "../server/api.js";
import { isDnsSubdomain } from "../apimachinery/names.js";
import { addClusterFlags, type ClusterFlags } from "./cluster.js";
import { checkedText, repeatable, wholeNumber } from "./flags.js";
import { addMigrationFlags, type MigrationFlags } from "./migration-flags.js";
import { groupFlag, logLevelFlag, serviceNameFlag } from "./server-flags.js";

export interface ServeFlags extends ClusterFlags, MigrationFlags {
  port: number;
  bindAddress?: string;
  externalName?: string;
  serviceName: string;
  servicePort?: number;
  group: string;
  cozystack?: boolean;
  takeOver?: boolean;
  ownerClusterRole?: string;
  waiveAdmission?: string[];
  maxRequests: number;
  maxWatches: number;
  shutdownDelay?: number;
  logLevel: string;
  helmreleaseInterval: string;
  helmreleaseRetryInterval: string;
  helmreleaseInstallTimeout: string;
  helmreleaseUpgradeTimeout: string;
  helmreleaseMaxHistory: number;
}

export function addServeFlags(command: Command): Command {
  const address = checkedText((text) => isIP(text) !== 0, "Give an IP address.");
  const host = checkedText(isDnsSubdomain, "Give a host name in lower case, such as localhost.");
  const count = wholeNumber(2, 1_000_000);
  addClusterFlags(command, { allNamespaces: false })
    .option("--port <n>", "HTTPS port, or 0 for any that is free", wholeNumber(0, 65_535), 8443)
    .option("--bind-address <ip>", "address to listen on (default: all, or loopback with a loopback name)", address)
    .option("--external-name <host>", "run outside the cluster, which reaches this process by that name", host)
    .addOption(serviceNameFlag())
    .option(
      "--service-port <n>",
      "port of the Service (default: 443, or --port with --external-name)",
      wholeNumber(1, 65_535),
    )
    .addOption(groupFlag())
    .option("--cozystack", "run in front of Cozystack's server: serve the kinds with versions, and forward the others")
    .option("--take-over", "take the group's APIServices from the server that has them")
    .option("--owner-cluster-role <name>", "ClusterRole whose deletion also removes the APIServices")
    .option(
      "--waive-admission <name>",
      "write although this policy or webhook configuration is not enforced; repeatable",
      repeatable,
    )
    .option(
      "--max-requests <n>",
      "requests in progress, of which one user may have half",
      count,
      DEFAULT_REQUEST_LIMITS.maxRequests,
    )
    .option(
      "--max-watches <n>",
      "open watches, of which one user may have half",
      count,
      DEFAULT_REQUEST_LIMITS.maxWatches,
    )
    .option(
      "--shutdown-delay <seconds>",
      "go on serving after SIGTERM (default: 5, or 0 with --external-name)",
      wholeNumber(0, 600),
    )
    .addOption(logLevelFlag());

  const { interval, retryInterval, installTimeout, upgradeTimeout, maxHistory } = DEFAULT_RELEASE_SETTINGS;
  command
    .option("--helmrelease-interval <duration>", "how often Flux reconciles a new release", duration, interval)
    .option("--helmrelease-retry-interval <duration>", "how soon Flux retries after a failure", duration, retryInterval)
    .option("--helmrelease-install-timeout <duration>", "how long an install may take", duration, installTimeout)
    .option("--helmrelease-upgrade-timeout <duration>", "how long an upgrade may take", duration, upgradeTimeout)
    .option(
      "--helmrelease-max-history <n>",
      "revisions that Helm keeps, or 0 for all",
      wholeNumber(0, 1000),
      maxHistory,
    );
  return addMigrationFlags(command);
}

export function releaseSettings(flags: ServeFlags): ReleaseSettings {
  return {
    interval: flags.helmreleaseInterval,
    retryInterval: flags.helmreleaseRetryInterval,
    installTimeout: flags.helmreleaseInstallTimeout,
    upgradeTimeout: flags.helmreleaseUpgradeTimeout,
    maxHistory: flags.helmreleaseMaxHistory,
  };
}

function duration(text: string): string {
  const normalized = normalizeDuration(text);
  if (normalized === undefined) throw new InvalidArgumentError("Give a duration such as 30s, 10m or 1h30m.");
  return normalized;
}
