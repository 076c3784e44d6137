// Asks a real kube-apiserver what it makes of a schema, or of a value.
import { hasStatus } from "../../src/kube/errors.js";
import { openCrd } from "../support/cluster-crds.js";
import { type Cluster, waitFor } from "../support/cluster.js";

const group = "schema.test";
const CRDS = "/apis/apiextensions.k8s.io/v1/customresourcedefinitions";
let count = 0;

/** Version v1 has the schema. The open v0 lets in old values that v1 would refuse. */
export function crdOf(kind: string, schema: object) {
  const crd = openCrd({ group, kind, scope: "Cluster", versions: ["v1", "v0"] });
  crd.spec.versions[0].schema = { openAPIV3Schema: schema };
  return crd;
}

async function tryOut(cluster: Cluster, method: "POST" | "PUT", path: string, body: object) {
  try {
    return { stored: await cluster.client.request({ method, path, body, query: { dryRun: "All" } }), errors: [] };
  } catch (error) {
    if (!hasStatus(error, 400, 422)) throw error;
    return { errors: error.status.details?.causes ?? [{ message: error.message }] };
  }
}

/** Unlike `cluster.apply`, a plain create takes two rules with the same text. */
export async function createCrd(cluster: Cluster, kind: string, schema: object) {
  await cluster.client.request({ method: "POST", path: CRDS, body: crdOf(kind, schema) });
  const path = `/apis/${group}/v1/${kind.toLowerCase()}s`;
  await waitFor(`the kind ${kind}`, () => cluster.client.request({ method: "GET", path }));
}

/** Tries a create, or with `old` an update, of a kind that has its CRD. */
export async function admit(cluster: Cluster, kind: string, spec: unknown, old?: unknown) {
  const name = `case-${count++}`;
  const path = (version) => `/apis/${group}/${version}/${kind.toLowerCase()}s`;
  const body = { apiVersion: `${group}/v1`, kind, metadata: { name }, spec };
  if (old === undefined) return tryOut(cluster, "POST", path("v1"), body);
  const before = { ...body, apiVersion: `${group}/v0`, spec: old };
  const { metadata } = await cluster.client.request({ method: "POST", path: path("v0"), body: before });
  return tryOut(cluster, "PUT", `${path("v1")}/${name}`, {
    ...body,
    metadata: { name, resourceVersion: metadata.resourceVersion },
  });
}

export async function refusalsOf(cluster: Cluster, schema: object) {
  return (await tryOut(cluster, "POST", CRDS, crdOf("Trial", schema))).errors;
}
