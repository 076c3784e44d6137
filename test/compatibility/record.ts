// Has a release store things, and keeps them as fixtures. See fixtures/README.md.
import { cpSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { gzipSync } from "node:zlib";
import { createKubeClient } from "../../src/kube/client.js";
import { loadKubeconfig } from "../../src/kube/kubeconfig.js";
import { parseValues } from "../../src/values/yaml/index.js";
import { type Cluster, startCluster } from "../support/cluster.js";
import { freePort, startProcess } from "../support/process.js";
import { run } from "../support/run.js";
import { cozystackRelease, isServed, releasePath } from "../support/serve.js";
import { MAILERS } from "./mailers.js";
import { readSurface } from "./surface.js";

const [release, output] = process.argv.slice(2).map((path) => resolve(path));
const bin = join(release, "bin/cozyschema.js");
const scratch = mkdtempSync(join(tmpdir(), "cozyschema-record-"));
const mailers = (version: string) => `/apis/apps.cozystack.io/${version}/namespaces/default/mailers`;
const readYaml = (path: string) => parseValues(readFileSync(join(output, path), "utf8"));

function save(path: string, content) {
  mkdirSync(dirname(join(output, path)), { recursive: true });
  writeFileSync(join(output, path), Buffer.isBuffer(content) ? content : `${JSON.stringify(content)}\n`);
}

/** Saves a list with one object on each line. */
function saveLines(path: string, objects: object[]) {
  save(path, Buffer.from(objects.map((object) => `${JSON.stringify(object)}\n`).join("")));
}

async function command(...args: string[]) {
  const { code, stdout, stderr } = await run(process.execPath, [bin, ...args]);
  if (code !== 0) throw new Error(`${args.join(" ")}: ${stdout}${stderr}`);
  return stdout;
}

async function recordPackages() {
  const adopted = join(output, "adopted");
  save("adopted/Chart.yaml", Buffer.from("apiVersion: v2\nname: adopted\nversion: 1.0.0\n"));
  save("adopted/values.yaml", Buffer.from("# How many to run.\nreplicas: 2\nimage:\n  tag: stable\nhosts: []\n"));
  await command("init", adopted);
  await command("bump", adopted, "v1");

  cpSync(join(import.meta.dirname, "fixtures/mailer"), join(output, "mailer"), { recursive: true });
  cpSync(join(release, "examples/hypervisor"), join(output, "hypervisor"), { recursive: true });
  for (const name of ["adopted", "mailer", "hypervisor"]) await command("build", join(output, name));
}

/** One manager applies each application, and another then changes it through v1. */
async function writeMailers(client) {
  for (const { name, version, spec } of MAILERS) {
    const path = `${mailers(version)}/${name}`;
    const body = { apiVersion: `apps.cozystack.io/${version}`, kind: "Mailer", metadata: { name }, spec };
    const contentType = "application/apply-patch+yaml";
    await client.request({ method: "PATCH", path, query: { fieldManager: "author" }, contentType, body });
    const query = { fieldManager: "scaler" };
    await client.request({ method: "PATCH", path: `${mailers("v1")}/${name}`, query, body: { spec: { replicas: 3 } } });
  }
}

async function readMailers(client) {
  const lists = await Promise.all(["v1alpha1", "v1"].map((version) => list(client, mailers(version))));
  return lists.flat();
}

async function list(client, path: string) {
  return (await client.request({ method: "GET", path })).items;
}

async function recordDev() {
  const dev = startProcess(process.execPath, [bin, "dev", join(output, "mailer"), "--state", scratch, "--port=0"]);
  try {
    await dev.waitFor("dev", () => dev.stdout().includes("Ctrl-C"));
    const client = createKubeClient(loadKubeconfig({ kubeconfig: join(scratch, "kubeconfig") }).connection);
    await writeMailers(client);
    saveLines("dev/answers.jsonl", await readMailers(client));
    client.close();
  } finally {
    await dev.stop();
  }
  save("dev/releases.mdb.gz", gzipSync(readFileSync(join(scratch, "store/releases.mdb"))));
  save("dev/credentials.json", readFileSync(join(scratch, "credentials.json")));
}

/** A kind gets a second version, is used, and is rolled back. */
async function recordApplications(cluster: Cluster, serve) {
  const { client } = cluster;
  const releases = () => list(client, releasePath("default"));
  const own = (plural: string) => list(client, `/apis/cozystack.io/v1alpha1/${plural}`);
  const untilStoredAs = (version: string) =>
    serve.waitFor(version, async () => (await releases()).every(({ spec }) => spec.values._version === version));
  const versioned = readYaml("mailer/cozyrds/mailer.yaml");
  const unversioned = structuredClone(versioned);
  delete unversioned.spec.application.versions;
  delete unversioned.spec.application.legacyDefault;
  unversioned.spec.application.openAPISchema = JSON.stringify(readYaml("mailer/api/v1alpha1.yaml").spec.schema);

  await cluster.apply(unversioned);
  await serve.waitFor("v1alpha1", () => isServed(cluster, "mailers.v1alpha1.apps.cozystack.io"));
  const values = { users: { amy: { password: "from before" } }, unknown: { kept: true } };
  await cluster.apply(cozystackRelease({ kind: "Mailer", prefix: "mailer-", name: "migrated", values }));
  await cluster.apply(versioned);
  await serve.waitFor("v1", () => isServed(cluster, "mailers.v1.apps.cozystack.io"));
  await writeMailers(client);
  await untilStoredAs("v1");
  saveLines("cluster/answers.jsonl", await readMailers(client));
  saveLines("cluster/releases.jsonl", await releases());
  save("cluster/definition.json", (await own("applicationdefinitions"))[0]);

  await cluster.apply(unversioned);
  await command("migrate", "--set-aside", `--kubeconfig=${cluster.kubeconfig}`);
  await untilStoredAs("v1alpha1");
  saveLines("cluster/rolled-back-releases.jsonl", await releases());
  save("cluster/rolled-back-definition.json", (await own("applicationdefinitions"))[0]);
  saveLines("cluster/revisions.jsonl", await own("applicationdefinitionrevisions"));
}

async function recordCustomObjects(cluster: Cluster, serve) {
  const { client } = cluster;
  const hypervisors = (version: string) => `/apis/kvm.example.org/${version}/hypervisors`;
  await cluster.apply([readYaml("hypervisor/conversion.yaml"), readYaml("hypervisor/crd.yaml")]);
  const spec = { groups: [{ trait: { name: "AVX2" } }], customTraits: ["CUSTOM_GPU"], aggregates: ["fast", "quiet"] };
  const object = { apiVersion: "kvm.example.org/v1", kind: "Hypervisor", metadata: { name: "node" }, spec };
  await serve.waitFor("the webhook", () => cluster.apply(object).then(() => true));
  for (const version of ["v1", "v2"]) {
    save(`cluster/hypervisor-${version}.json`, (await list(client, hypervisors(version)))[0]);
  }
  const conversion = await serve.waitFor("the last good form", async () => {
    const [found] = await list(client, "/apis/cozystack.io/v1alpha1/crdconversions");
    return found.status?.lastGood && found;
  });
  save("cluster/crd-conversion.json", conversion);
}

async function recordCluster() {
  const cluster = await startCluster();
  let serve;
  try {
    await cluster.apply(await command("crds"));
    const flags = [`--kubeconfig=${cluster.kubeconfig}`, `--port=${await freePort()}`, "--external-name=localhost"];
    serve = startProcess(process.execPath, [bin, "serve", ...flags]);
    await recordApplications(cluster, serve);
    await recordCustomObjects(cluster, serve);
    const path = "/api/v1/namespaces/default/secrets/cozyschema-tls";
    save("cluster/certificate-secret.json", await cluster.client.request({ method: "GET", path }));
  } finally {
    await serve?.stop();
    await cluster.stop();
  }
}

try {
  save("surface.json", Buffer.from(`${JSON.stringify(await readSurface(release), null, 2)}\n`));
  await recordPackages();
  await recordDev();
  await recordCluster();
} finally {
  rmSync(scratch, { recursive: true, force: true });
}
