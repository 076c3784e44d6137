import { definitionOf } from "../definitions/definition-file.js";
import { definitionVersions, FIRST_VERSION } from "../definitions/definition.js";
import type { OpenPackage } from "../definitions/package.js";
import type { Definition } from "../definitions/types.js";
import type { KubeClient } from "../kube/types.js";
import { createClusterStore } from "../releases/cluster-store.js";
import { isStamped } from "../releases/stored.js";
import type { Location } from "../errors/errors.js";
import { stringAt } from "../values/path.js";
import { countDependents } from "./dependents.js";
import { type Fleet, releasesOf } from "./survey.js";
import { loadInstalled, openTrial } from "./trial.js";

export interface RetirementFinding {
  /** An error is a reason not to install the package yet. */
  severity: "error" | "warning";
  /** The version's file, or the package's folder if it has none. */
  location: Location;
  message: string;
}

type Client = { version: string; namespace: string; manager: string; isPresumed?: boolean };

interface RetirementOptions {
  pkg: OpenPackage;
  group: string;
  /** The field managers of a kind's applications, whose record is the API server's to read. */
  findClients: (fleet: Fleet, definition: Definition) => Promise<Client[]>;
}

/** What in a cluster still needs a version that a package drops or does not serve. */
export async function findRetirementObstacles(
  client: KubeClient,
  { pkg, group, findClients }: RetirementOptions,
): Promise<RetirementFinding[]> {
  const { definition, live } = openTrial(await definitionOf(pkg), await loadInstalled(client));
  const { versions, storageVersion, legacyDefault } = definition.converter;
  const legacy = live ? live.converter.legacyDefault : (legacyDefault ?? FIRST_VERSION);
  const { stamped, unstamped } = await countStamps(client, definition, group);

  const before = live ? definitionVersions(live.object).map(({ name }) => name) : [...stamped.keys(), FIRST_VERSION];
  const retiring = [...new Set([...before, ...versions.map(({ name }) => name)])].filter(
    (name) => !versions.some((version) => version.name === name && version.served),
  );
  const findings: RetirementFinding[] = [];
  const report = (version: string, message: string, severity: RetirementFinding["severity"] = "error"): void => {
    const file = pkg.versions.find(({ name }) => name === version)?.file ?? pkg.dir;
    findings.push({ severity, location: { file }, message });
  };
  if (live === undefined && stamped.size + unstamped === 0) {
    const message = `the cluster has no definition and no release of the kind ${definition.kind}`;
    findings.push({ severity: "warning", location: { file: pkg.dir }, message });
  }
  if (unstamped > 0 && legacy !== undefined && legacy !== legacyDefault && !retiring.includes(legacy)) {
    const message = `${legacy} must stay legacyDefault: ${counted(unstamped, "release has", "releases have")} no _version`;
    report(legacy, message);
  }
  if (retiring.length === 0) return findings;

  const dependents = await countDependents(client, { group, kind: definition.kind });
  const clients = await findClients({ store: createClusterStore(client), group }, definition);
  for (const version of retiring) {
    const act = versions.some(({ name }) => name === version) ? "stop serving" : "drop";
    const refuse = (reason: string): void => report(version, `cannot ${act} ${version}: ${reason}`);
    const releases = (stamped.get(version) ?? 0) + (version === legacy ? unstamped : 0);
    const owned = dependents.byVersion.get(version);
    if (releases > 0 && version !== storageVersion) {
      refuse(`${counted(releases, "release is", "releases are")} stored in it; see "cozyschema status"`);
    }
    if (owned !== undefined) {
      refuse(`${counted(owned.count, "object names", "objects name")} it in ownerReferences, such as ${owned.example}`);
    }
    // Helm can neither upgrade nor uninstall a release whose manifest has a version that is not served.
    const writers = clients.filter((client) => client.version === version);
    const known = writers.filter((one) => !one.isPresumed);
    const presumed = writers.filter((one) => one.isPresumed);
    if (known.length > 0) refuse(describeClients(known, "client still writes", "clients still write"));
    if (presumed.length > 0) {
      report(version, `${version}: ${describeClients(presumed, "client may write", "clients may write")}`, "warning");
    }
    if (dependents.unread.length > 0) refuse(`the ownerReferences of ${dependents.unread.join(", ")} cannot be read`);
  }
  return findings;
}

async function countStamps(
  client: KubeClient,
  definition: Definition,
  group: string,
): Promise<{ stamped: Map<string, number>; unstamped: number }> {
  const stamped = new Map<string, number>();
  let unstamped = 0;
  for await (const release of releasesOf({ store: createClusterStore(client), group }, definition)) {
    const stamp = stringAt(release, "spec", "values", "_version");
    if (stamp !== undefined) stamped.set(stamp, (stamped.get(stamp) ?? 0) + 1);
    else if (!isStamped(release)) unstamped++;
  }
  return { stamped, unstamped };
}

function describeClients(clients: readonly Client[], one: string, many: string): string {
  const example = `${JSON.stringify(clients[0]?.manager)} in ${clients[0]?.namespace}`;
  return `${counted(clients.length, one, many)} through it, such as ${example}; see "cozyschema clients"`;
}

function counted(count: number, one: string, many: string): string {
  return `${count} ${count === 1 ? one : many}`;
}
