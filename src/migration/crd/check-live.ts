import { ObjectConverter } from "../../conversion/object-converter.js";
import type { OpenPackage } from "../../definitions/package.js";
import { unlessNotFound } from "../../kube/errors.js";
import { objectKey } from "../../kube/informer.js";
import { CRDS, resourcePath } from "../../kube/paths.js";
import { clusterSource, listPages } from "../../kube/source.js";
import type { KubeClient } from "../../kube/types.js";
import { splitApiVersion } from "../../apimachinery/names.js";
import { listAt, stringAt, valueAt } from "../../values/path.js";
import type { Values } from "../../values/value.js";
import { countDependents } from "../dependents.js";
import { tryObject } from "./trial.js";

export interface LiveFinding {
  /** An error is a reason not to install the package yet. */
  severity: "error" | "warning";
  rule: "conversion" | "retirement";
  location: { file: string };
  message: string;
}

/** The objects that have something in common. */
interface Tally {
  count: number;
  example: string;
}

/** What the objects of a CRD showed. */
interface Survey {
  objects: number;
  problems: LiveFinding[];
  /** By the version that an entry of `managedFields` names. */
  managed: Map<string, Tally>;
}

/**
 * Takes every object of a CRD in a cluster through a package's conversions, and finds what still needs a version that
 * the package drops or does not serve. It only reads. `live` is the cluster's CRD, if it has one.
 */
export async function checkLiveCrd(
  client: KubeClient,
  { pkg, name }: { pkg: OpenPackage; name: string },
): Promise<{ live: Values | undefined; objects: number; findings: LiveFinding[] }> {
  const live = await unlessNotFound(client.request({ method: "GET", path: resourcePath({ ...CRDS, name }) }));
  if (live === undefined) {
    const message = `the cluster has no CRD ${name}`;
    const location = { file: pkg.dir };
    return { live, objects: 0, findings: [{ severity: "warning", rule: "retirement", location, message }] };
  }
  const survey = await surveyObjects(client, pkg, live);
  const obstacles = await findObstacles(client, { pkg, live, survey });
  return { live, objects: survey.objects, findings: [...survey.problems, ...obstacles] };
}

function fileOf(pkg: OpenPackage, version: string): { file: string } {
  return { file: pkg.versions.find(({ name }) => name === version)?.file ?? pkg.dir };
}

function addToTally(tallies: Map<string, Tally>, key: string, object: Values): void {
  const tally = tallies.get(key) ?? { count: 0, example: objectKey(object) };
  tallies.set(key, { ...tally, count: tally.count + 1 });
}

export function describeTally({ count, example }: Tally): string {
  return count === 1 ? `1 object (${example})` : `${count} objects (such as ${example})`;
}

/** Reads the objects in the version that the cluster stores, or else in one that both it and the package have. */
async function surveyObjects(client: KubeClient, pkg: OpenPackage, live: Values): Promise<Survey> {
  const served = listAt(live, "spec", "versions").filter((version) => valueAt(version, "served") === true);
  const known = served.filter((version) => pkg.versions.some(({ name }) => name === stringAt(version, "name")));
  const chosen = known.find((version) => valueAt(version, "storage") === true) ?? known[0] ?? served[0];
  const survey: Survey = { objects: 0, problems: [], managed: new Map() };
  const version = stringAt(chosen, "name");
  if (version === undefined) return survey;

  const group = stringAt(live, "spec", "group") ?? "";
  const source = clusterSource(client, { group, version, plural: stringAt(live, "spec", "names", "plural") ?? "" });
  const converter = new ObjectConverter(pkg.versions);
  const tallies = new Map<string, Tally>();
  const problems = new Map<string, LiveFinding>();
  for await (const { items } of listPages(source, { query: {} })) {
    for (const object of items) {
      survey.objects++;
      const managers = listAt(object, "metadata", "managedFields");
      const versions = managers.map((entry) => splitApiVersion(stringAt(entry, "apiVersion") ?? "").version);
      for (const each of new Set(versions)) addToTally(survey.managed, each, object);
      for (const { severity, message, to } of known.length > 0 ? tryObject(object, { pkg, converter }) : []) {
        const location = fileOf(pkg, to === pkg.converter.storageVersion ? version : to);
        problems.set(message, { severity, rule: "conversion", location, message });
        addToTally(tallies, message, object);
      }
    }
  }
  for (const [message, tally] of tallies) {
    const finding = problems.get(message);
    if (finding) survey.problems.push({ ...finding, message: `${describeTally(tally)} ${message}` });
  }
  return survey;
}

async function findObstacles(
  client: KubeClient,
  { pkg, live, survey }: { pkg: OpenPackage; live: Values; survey: Survey },
): Promise<LiveFinding[]> {
  const present = listAt(live, "spec", "versions").map((version) => stringAt(version, "name") ?? "");
  const retiring = present.filter((name) => !pkg.versions.some((version) => version.name === name && version.served));
  if (retiring.length === 0) return [];
  const owner = { group: stringAt(live, "spec", "group") ?? "", kind: stringAt(live, "spec", "names", "kind") ?? "" };
  const dependents = await countDependents(client, owner, { includesOwnGroup: true });
  const remedy = `run \`cozyschema migrate --crd ${stringAt(live, "metadata", "name")}\` while the CRD still has it`;

  const findings: LiveFinding[] = [];
  for (const version of retiring) {
    const isDropped = !pkg.versions.some(({ name }) => name === version);
    const refuse = (reason: string): void => {
      const message = `cannot ${isDropped ? "drop" : "stop serving"} ${version}: ${reason}`;
      findings.push({ severity: "error", rule: "retirement", location: fileOf(pkg, version), message });
    };
    if (isDropped && listAt(live, "status", "storedVersions").includes(version)) {
      const objects = survey.objects === 1 ? "1 object" : `${survey.objects} objects`;
      refuse(`it is in status.storedVersions, so ${objects} may be stored in it; ${remedy}`);
    }
    const managed = survey.managed.get(version);
    if (isDropped && managed) refuse(`it is in the managedFields of ${describeTally(managed)}; ${remedy}`);
    const owned = dependents.byVersion.get(version);
    if (owned) refuse(`it is in the ownerReferences of ${describeTally(owned)}`);
    if (dependents.unread.length > 0) refuse(`the ownerReferences of ${dependents.unread.join(", ")} cannot be read`);
  }
  return findings;
}
