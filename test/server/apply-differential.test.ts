import fc from "fast-check";
import { afterAll, beforeAll, expect, test } from "vitest";
import { type Cluster, describeCluster, startCluster } from "../support/cluster.js";
import { waitFor } from "../support/process.js";
import { clusterEndpoint, GROUP, installCrds, type Serve, startServe } from "../support/serve.js";
import { cases, steps, take } from "./apply-cases.js";
import { type Gadget, gadgetDefinition, openGadget } from "./apply-session.js";

const REAL_GROUP = "real.example.org";

function crdOf({ converter }) {
  const properties = { spec: converter.version("v1").schema, status: { type: "object" } };
  const schema = { openAPIV3Schema: { type: "object", properties } };
  return {
    apiVersion: "apiextensions.k8s.io/v1",
    kind: "CustomResourceDefinition",
    metadata: { name: `gadgets.${REAL_GROUP}` },
    spec: {
      group: REAL_GROUP,
      scope: "Namespaced",
      names: { kind: "Gadget", plural: "gadgets" },
      versions: [{ name: "v1", served: true, storage: true, schema, subresources: { status: {} } }],
    },
  };
}

/** Where we answer differently on purpose. docs/server-side-apply.md gives the reasons. */
const differences: Record<string, { act: (gadget: Gadget) => Promise<{ code: number }>; crd: number; ours: number }> = {
  "a map that loses its last entry is empty, not null": {
    async act({ apply }) {
      await apply("a", { volumes: { v: {} } });
      await apply("b", { volumes: {} });
      return apply("a", {});
    },
    crd: 422,
    ours: 200,
  },
  "a null is dropped, as it is on create": {
    act: ({ apply }) => apply("a", { colour: null }),
    crd: 422,
    ours: 201,
  },
  "an unknown field is the client's mistake": { act: ({ apply }) => apply("a", { sise: 1 }), crd: 500, ours: 400 },
  "so is a repeated item": { act: ({ apply }) => apply("a", { zones: ["a", "a"] }), crd: 500, ours: 400 },
  "so is a wrong type": { act: ({ apply }) => apply("a", { size: "big" }), crd: 500, ours: 422 },
};

describeCluster("the same applies to a real CRD and to us", () => {
  let cluster: Cluster;
  let serve: Serve;

  beforeAll(async () => {
    cluster = await startCluster();
    await installCrds(cluster);
    const definition = await gadgetDefinition();
    await cluster.apply([definition.object, crdOf(definition)]);
    serve = await startServe(cluster, { resources: [`gadgets.v1.${GROUP}`, `gadgets.v1alpha1.${GROUP}`] });
  });
  afterAll(async () => {
    await serve?.stop("SIGKILL");
    await cluster?.stop();
  });

  let names = 0;
  function openPair() {
    const name = `case-${++names}`;
    return [REAL_GROUP, GROUP].map((group) => openGadget(clusterEndpoint(cluster), { group, name }));
  }

  test.each(Object.entries(cases))("%s", async (_, act) => {
    const [crd, ours] = openPair();
    await Promise.all([act(crd), act(ours)]);
    expect(ours.transcript).toEqual(crd.transcript);
  });

  const sequences = fc.sample(steps(fc.constant("v1")), { seed: 6, numRuns: Number(process.env.APPLY_RUNS ?? 12) });
  test.each(sequences.map((sequence) => [sequence]))("random sequence %#", async (sequence) => {
    const [crd, ours] = openPair();
    for (const step of sequence) {
      const { code, message } = await take(crd, step);
      // The first of the deliberate differences. The step is left out, which keeps the two in the same state.
      if (code === 422 && message.includes('Invalid value: "null"')) continue;
      await take(ours, step);
      const context = JSON.stringify({ before: ours.transcript.at(-2)?.answer, step });
      expect(ours.transcript.at(-1), context).toEqual(crd.transcript.at(-1));
    }
  });

  test.each(Object.entries(differences))("deliberately, %s", async (_, { act, ...codes }) => {
    const answers = await Promise.all(openPair().map(act));
    expect(answers.map(({ code }) => code)).toEqual([codes.crd, codes.ours]);
  });

  test("an apply that creates needs the right to create", async () => {
    const rbac = { apiVersion: "rbac.authorization.k8s.io/v1", metadata: { name: "patcher", namespace: "default" } };
    const apiGroup = "rbac.authorization.k8s.io";
    await cluster.apply([
      { ...rbac, kind: "Role", rules: [{ apiGroups: [GROUP, REAL_GROUP], resources: ["gadgets"], verbs: ["patch"] }] },
      {
        ...rbac,
        kind: "RoleBinding",
        roleRef: { apiGroup, kind: "Role", name: "patcher" },
        subjects: [{ apiGroup, kind: "Group", name: "system:authenticated" }],
      },
    ]);
    for (const group of [REAL_GROUP, GROUP]) {
      const tenant = (name: string) => openGadget(clusterEndpoint(cluster, "tenant"), { group, name });
      await openGadget(clusterEndpoint(cluster), { group, name: "present" }).apply("a", {});
      await waitFor("the role to take effect", async () => (await tenant("present").apply("b", {})).code === 200);
      expect((await tenant("absent").apply("b", {})).code).toBe(403);
    }
  });
});
