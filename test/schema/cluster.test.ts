import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { hasStatus } from "../../src/kube/errors.js";
import { compileSchema, toCrdSchema } from "../../src/schema/index.js";
import { openCrd } from "../support/cluster-crds.js";
import { type Cluster, describeCluster, startCluster } from "../support/cluster.js";
import { hypervisor, keyed, list, object, suites, union } from "./cases.js";
import { brief, comparable } from "./causes.js";
import { helmSchemas } from "./helm-schemas.js";
import { rootCases, schemaCases } from "./schema-cases.js";

const group = "schema.test";
const unique = list(union({ a: keyed("name"), b: keyed("id") }), { maxItems: 200 });

/** Version v1 has the schema. The open v0 lets in old values that v1 would refuse. */
function crdOf(kind: string, schema: object) {
  const crd = openCrd({ group, kind, scope: "Cluster", versions: ["v1", "v0"] });
  crd.spec.versions[0].schema = { openAPIV3Schema: schema };
  return crd;
}

describeCluster("a real kube-apiserver", () => {
  let cluster: Cluster;
  let count = 0;

  beforeAll(async () => {
    cluster = await startCluster({ crds: [] });
    const specs = [...suites.map(({ schema }, i) => [`Suite${i}x`, schema]), ["Unique", unique]];
    await cluster.apply(specs.map(([kind, spec]) => crdOf(kind, toCrdSchema(object({ spec })))));
  });
  afterAll(() => cluster?.stop());

  async function tryOut(method: "POST" | "PUT", path: string, body: object) {
    try {
      return { stored: await cluster.client.request({ method, path, body, query: { dryRun: "All" } }), errors: [] };
    } catch (error) {
      if (!hasStatus(error, 400, 422)) throw error;
      return { errors: error.status.details?.causes ?? [{ message: error.message }] };
    }
  }

  async function admit(kind: string, spec: unknown, old?: unknown) {
    const name = `case-${count++}`;
    const path = (version) => `/apis/${group}/${version}/${kind.toLowerCase()}s`;
    const body = { apiVersion: `${group}/v1`, kind, metadata: { name }, spec };
    if (old === undefined) return tryOut("POST", path("v1"), body);
    const before = { ...body, apiVersion: `${group}/v0`, spec: old };
    const { metadata } = await cluster.client.request({ method: "POST", path: path("v0"), body: before });
    return tryOut("PUT", `${path("v1")}/${name}`, {
      ...body,
      metadata: { name, resourceVersion: metadata.resourceVersion },
    });
  }

  async function refusalsOf(schema: object) {
    const path = "/apis/apiextensions.k8s.io/v1/customresourcedefinitions";
    return (await tryOut("POST", path, crdOf("Trial", schema))).errors;
  }

  describe.each(suites.map((suite, i) => ({ ...suite, kind: `Suite${i}x` })))("$name", ({ schema, cases, kind }) => {
    test.each(cases)("$rule", async ({ value, old }) => {
      const theirs = await admit(kind, value, old);
      const ours = compileSchema(schema).admit(value, old);
      expect(comparable(ours.errors)).toEqual(comparable(theirs.errors));
      if (theirs.stored) expect(ours.value).toEqual(theirs.stored.spec);
    });
  });

  test("enforces unique members in a bounded list", async () => {
    const distinct = Array.from({ length: 200 }, (_, i) => ({ a: { name: `${i}` } }));
    expect((await admit("Unique", distinct)).errors).toEqual([]);
    expect(brief((await admit("Unique", [...distinct.slice(1), distinct[1]])).errors)).toEqual(["spec Duplicate"]);
  });

  test.each(schemaCases)("agrees that %s", async (_rule, schema, place) => {
    const spec = JSON.stringify(schema).includes("x-cozystack-") ? toCrdSchema(schema) : schema;
    expect((await refusalsOf(object({ spec }))).length > 0).toBe(place !== undefined);
  });

  test.each(rootCases)("agrees that %s", async (_rule, schema, place) => {
    expect((await refusalsOf(schema)).length > 0).toBe(place !== undefined);
  });

  test.each(helmSchemas)("accepts the CRD form of $name", async ({ schema }) => {
    expect(await refusalsOf(object({ spec: toCrdSchema(schema, { dialect: "helm" }) }))).toEqual([]);
  });

  test("accepts the hypervisor example as the schema of a whole object", async () => {
    expect(await refusalsOf(toCrdSchema(hypervisor, { dialect: "helm", rootField: "" }))).toEqual([]);
  });
});
