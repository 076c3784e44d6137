import { afterAll, beforeAll, expect, it } from "vitest";
import { brokerRelease } from "../broker.js";
import { type Cluster, startCluster, waitFor } from "../cluster.js";
import { releasePath } from "../serve.js";
import { conditionOf, describeFlux, type Flux, startFlux } from "./index.js";

const CHART = {
  "Chart.yaml": "apiVersion: v2\nname: probe\nversion: 1.0.0\n",
  "templates/all.yaml": `{{ if .Values.refuse }}{{ fail "refused" }}{{ end }}
apiVersion: v1
kind: ConfigMap
metadata: { name: {{ .Release.Name }} }
data: { text: {{ printf "%v %v" .Values.a .Values.b | quote }} }
{{- if .Values.stuck }}
---
apiVersion: apps/v1
kind: Deployment
metadata: { name: {{ .Release.Name }} }
spec:
  selector: { matchLabels: { a: b } }
  template: { metadata: { labels: { a: b } }, spec: { containers: [{ name: a, image: a }] } }
{{- end }}
`,
};

// What the migration controller relies on. The stand-in must do here what the real program does.
describeFlux("what Flux reports", (kind) => {
  let cluster: Cluster;
  let flux: Flux;
  beforeAll(async () => {
    cluster = await startCluster({ crds: ["helmreleases", "externalartifacts"] });
    flux = await startFlux(cluster, kind);
  });
  afterAll(async () => {
    await flux?.stop();
    await cluster?.stop();
  });

  it("for a success, a guard, values that do not fit, a workload that never gets ready, and a reset", async () => {
    const path = releasePath("default", "broker-a");
    const patch = (body) => cluster.client.request({ method: "PATCH", path, body });
    const until = (what: string, check: (release) => unknown) =>
      waitFor(what, async () => {
        const [release] = await flux.releases();
        return check(release) && release;
      });
    const statuses = async () => (await flux.revisions("default", "broker-a")).map(({ status }) => status);

    await flux.offer({ namespace: "default", name: "broker" }, CHART);
    const metadata = { namespace: "default", name: "below" };
    const data = { "values.yaml": "a: 1\nb: 2", number: "7", text: "'7'" };
    await cluster.apply({ apiVersion: "v1", kind: "ConfigMap", metadata, data });
    const release = brokerRelease("a", { b: 3, c: { kept: true, top: 0 } });
    const valuesFrom = [
      { kind: "ConfigMap", name: "below" },
      { kind: "Secret", name: "absent", optional: true },
      { kind: "ConfigMap", name: "below", valuesKey: "number", targetPath: "c.top" },
      { kind: "ConfigMap", name: "below", valuesKey: "text", targetPath: "d[0].e\\.f" },
    ];
    await cluster.apply({
      ...release,
      spec: { ...release.spec, valuesFrom, maxHistory: 0, upgrade: { timeout: "1s" } },
    });
    await flux.untilAll("True");
    expect(await flux.revisions("default", "broker-a")).toMatchObject([
      {
        status: "deployed",
        values: { a: 1, b: 3, c: { kept: true, top: 7 }, d: [{ "e.f": "7" }] },
        objects: { "ConfigMap/broker-a": { data: { text: "1 3" } } },
      },
    ]);

    await patch({ spec: { values: { refuse: true } } });
    const [refused] = await flux.untilAll("False");
    expect(conditionOf(refused, "Ready")).toMatchObject({
      reason: "UpgradeFailed",
      message: expect.stringContaining("refused"),
    });
    expect(conditionOf(refused, "Stalled")).toBeUndefined();
    expect(refused.status.history).toMatchObject([{ version: 1, status: "deployed" }]);

    await patch({ spec: { values: { c: ["a map has become a list"] } } });
    const early = await until("ValuesError", (one) => conditionOf(one, "Ready").reason === "ValuesError");
    expect(early.status.lastAttemptedGeneration).toBe(2);
    expect(conditionOf(early, "Ready")).toMatchObject({ status: "False", observedGeneration: 3 });

    await patch({ spec: { valuesFrom: null, values: { refuse: null, stuck: true } } });
    const stalled = await until("Stalled", (one) => conditionOf(one, "Stalled") && one.status.history.length > 1);
    expect(stalled.status).toMatchObject({ lastAttemptedGeneration: 4, history: [{ status: "failed" }, {}] });
    expect(await statuses()).toEqual(["deployed", "failed"]);

    const annotations = { "reconcile.fluxcd.io/resetAt": "again", "reconcile.fluxcd.io/requestedAt": "again" };
    await patch({ metadata: { annotations } });
    await until("a second try", (one) => one.status.lastHandledResetAt === "again" && conditionOf(one, "Stalled"));
    expect(await statuses()).toEqual(["deployed", "failed", "failed"]);
  });
});
