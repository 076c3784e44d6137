import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { compileStructuralSchema, toCrdSchema } from "../../src/schema/index.js";
import { type Cluster, describeCluster, startCluster } from "../support/cluster.js";
import { admit, crdOf, refusalsOf } from "./api-server.js";
import { hypervisor, keyed, list, object, suites, union } from "./cases.js";
import { brief, comparable } from "./causes.js";
import { helmSchemas } from "./helm-schemas.js";
import { rootCases, schemaCases } from "./schema-cases.js";

const unique = list(union({ a: keyed("name"), b: keyed("id") }), { maxItems: 200 });

describeCluster("a real kube-apiserver", () => {
  let cluster: Cluster;

  beforeAll(async () => {
    cluster = await startCluster({ crds: [] });
    const specs = [...suites.map(({ schema }, i) => [`Suite${i}x`, schema]), ["Unique", unique]];
    await cluster.apply(specs.map(([kind, spec]) => crdOf(kind, toCrdSchema(object({ spec })))));
  });
  afterAll(() => cluster?.stop());

  describe.each(suites.map((suite, i) => ({ ...suite, kind: `Suite${i}x` })))("$name", ({ schema, cases, kind }) => {
    test.each(cases)("$rule", async ({ value, old }) => {
      const theirs = await admit(cluster, kind, value, old);
      const ours = compileStructuralSchema(schema).admit(value, old);
      expect(comparable(ours.errors)).toEqual(comparable(theirs.errors));
      if (theirs.stored) expect(ours.value).toEqual(theirs.stored.spec);
    });
  });

  test("enforces unique members in a bounded list", async () => {
    const distinct = Array.from({ length: 200 }, (_, i) => ({ a: { name: `${i}` } }));
    expect((await admit(cluster, "Unique", distinct)).errors).toEqual([]);
    expect(brief((await admit(cluster, "Unique", [...distinct.slice(1), distinct[1]])).errors)).toEqual([
      "spec Duplicate",
    ]);
  });

  test.each(schemaCases)("agrees that %s", async (_rule, schema, place) => {
    const spec = JSON.stringify(schema).includes("x-cozystack-") ? toCrdSchema(schema) : schema;
    expect((await refusalsOf(cluster, object({ spec }))).length > 0).toBe(place !== undefined);
  });

  test.each(rootCases)("agrees that %s", async (_rule, schema, place) => {
    expect((await refusalsOf(cluster, schema)).length > 0).toBe(place !== undefined);
  });

  test.each(helmSchemas)("accepts the CRD form of $name", async ({ schema }) => {
    expect(await refusalsOf(cluster, object({ spec: toCrdSchema(schema, { dialect: "helm" }) }))).toEqual([]);
  });

  test("accepts the hypervisor example as the schema of a whole object", async () => {
    expect(await refusalsOf(cluster, toCrdSchema(hypervisor, { dialect: "helm", rootField: "" }))).toEqual([]);
  });
});
