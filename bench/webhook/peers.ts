import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Cluster } from "../../test/support/cluster.js";
import { freePort, startProcess } from "../../test/support/process.js";
import { findOnPath } from "../../test/support/programs.js";
import type { Kind } from "./reviews.js";

/** Writes our server's key pair into a folder, so that every webhook does the same work for TLS. */
export async function shareKeyPair(cluster: Cluster) {
  const path = "/api/v1/namespaces/default/secrets/cozyschema-tls";
  const { data } = await cluster.client.request({ method: "GET", path });
  const folder = join(cluster.folder, "peer-tls");
  mkdirSync(folder);
  for (const file of ["tls.key", "tls.crt"]) writeFileSync(join(folder, file), Buffer.from(data[file], "base64"));
  return folder;
}

export async function startRelabeller(tlsFolder: string) {
  const port = await freePort();
  const script = join(import.meta.dirname, "../peers/relabelling-webhook.js");
  const running = startProcess(process.execPath, [script, `${port}`, tlsFolder]);
  await running.waitFor("the peer", () => running.stdout().includes("listening"));
  return { ...running, port, path: "/" };
}

/** The program only watches its kinds, so their CRDs need no schemas here. */
function openCrd(kind: string) {
  const plural = `${kind.toLowerCase()}s`;
  const schema = { openAPIV3Schema: { type: "object", "x-kubernetes-preserve-unknown-fields": true } };
  return {
    apiVersion: "apiextensions.k8s.io/v1",
    kind: "CustomResourceDefinition",
    metadata: { name: `${plural}.terasky.com` },
    spec: {
      group: "terasky.com",
      scope: "Cluster",
      names: { kind, plural },
      versions: [{ name: "v1alpha1", served: true, storage: true, schema }],
    },
  };
}

const rename = (spokePath: string, hubPath: string) => ({
  strategy: "FieldRename",
  fieldRename: { spokePath, hubPath },
});

/** The rules of bench/packages/database, in TeraSky's terms. */
const DATABASE_RULES = [
  rename("spec.size", "spec.storage.size"),
  {
    strategy: "ForEach",
    forEach: {
      spokeItemsPath: "spec.pools",
      hubItemsPath: "spec.pools",
      rules: [rename("machineType", "instanceType"), rename("replicas", "nodeCount")],
    },
  },
  {
    strategy: "ArrayToMapByKey",
    arrayToMapByKey: { spokePath: "spec.users", hubPath: "spec.users", keyField: "name" },
    acknowledgeLossy: true,
    reason: "A map keeps no order.",
  },
];

/** The `webhook-server` of terasky-oss/declarative-conversion-operator, converting the Database, if it is on PATH. */
export async function startTeraSky(cluster: Cluster, { crd }: Kind, tlsFolder: string) {
  const program = findOnPath("webhook-server");
  if (program === undefined) return undefined;
  const object = (kind: string, spec) => ({
    apiVersion: "terasky.com/v1alpha1",
    kind,
    metadata: { name: "bench" },
    spec,
  });
  await cluster.apply([crd, openCrd("ConversionWebhookServer"), openCrd("CRDConversionConfig")]);
  await cluster.apply([
    object("ConversionWebhookServer", { default: true }),
    object("CRDConversionConfig", {
      targetCRD: { name: crd.metadata.name },
      hubVersion: "v2",
      spokes: [{ version: "v1", rules: DATABASE_RULES }],
    }),
  ]);
  const port = await freePort();
  const running = startProcess(program, [
    `--kubeconfig=${cluster.kubeconfig}`,
    "--webhook-server-name=bench",
    "--enable-xrd-support=false",
    `--tls-cert-dir=${tlsFolder}`,
    `--conversion-bind-address=127.0.0.1:${port}`,
    `--metrics-bind-address=127.0.0.1:${await freePort()}`,
  ]);
  await running.waitFor("webhook-server", () => running.output().includes("serving conversion requests"));
  return { ...running, port, path: `/convert/${crd.metadata.name}` };
}
