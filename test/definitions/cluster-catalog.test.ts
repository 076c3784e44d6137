import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { pino } from "pino";
import { afterAll, beforeAll, expect, it, onTestFinished } from "vitest";
import { watchDefinitions } from "../../src/definitions/cluster-catalog.js";
import { definitionCrd } from "../../src/definitions/crds/definition.js";
import { clone } from "../../src/values/value.js";
import { parseValues } from "../../src/values/yaml/index.js";
import { brokerDefinition } from "../support/broker.js";
import { type Cluster, describeCluster, startCluster, waitFor } from "../support/cluster.js";
import { sharedPath } from "../support/files.js";
import { cozyschema } from "../support/run.js";

/** The CRD that the platform ships, or else ours without what we add to it. */
function olderCrd() {
  const path = sharedPath("crds/applicationdefinitions.yaml");
  if (path !== undefined) return readFileSync(path, "utf8");
  const crd = clone(definitionCrd);
  const [version] = crd.spec.versions;
  const { application } = version.schema.openAPIV3Schema.properties.spec.properties;
  for (const key of ["versions", "legacyDefault"]) delete application.properties[key];
  delete application["x-kubernetes-preserve-unknown-fields"];
  delete version.subresources;
  return JSON.stringify(crd);
}

describeCluster("the cluster catalog", () => {
  let cluster: Cluster;
  let crds: string;
  beforeAll(async () => {
    cluster = await startCluster({ crds: [] });
    crds = (await cozyschema(["crds"])).stdout;
  });
  afterAll(() => cluster?.stop());

  const get = (name: string) =>
    cluster.client.request({ method: "GET", path: `/apis/cozystack.io/v1alpha1/applicationdefinitions/${name}` });
  const accepted = async (name: string) => (await get(name)).status?.conditions.find(({ type }) => type === "Accepted");
  const events = async (name: string) => {
    const query = { fieldSelector: `involvedObject.name=${name}` };
    return (await cluster.client.request({ method: "GET", path: "/api/v1/events", query })).items;
  };

  function watch() {
    const abort = new AbortController();
    onTestFinished(() => abort.abort());
    const lines: string[] = [];
    const log = pino({}, { write: (line) => lines.push(line) });
    const catalog = watchDefinitions({ client: cluster.client, log, signal: abort.signal });
    const find = (kind: string) => catalog.definitions().find((definition) => definition.kind === kind);
    const versions = (kind: string) =>
      find(kind)
        ?.converter.versions.map(({ name, served }) => (served ? name : `(${name})`))
        .join(" ");
    const reach = (kind: string, expected?: string) =>
      waitFor(`${kind} at ${expected}`, () => catalog.isLoaded && versions(kind) === expected);
    return { catalog, lines, find, versions, reach, stop: () => abort.abort() };
  }

  it("is not loaded until the CRD exists, and serves several versions only once it can keep them", async () => {
    const { catalog, lines, reach } = watch();
    await waitFor("the advice", () => lines.some((line) => line.includes("cozyschema crds")));
    expect(catalog.isLoaded).toBe(false);
    await cluster.apply(olderCrd());
    await cluster.apply(brokerDefinition(["v1alpha1"], { kind: "Early" }));
    await reach("Early", "v1alpha1");

    await cluster.apply(definitionCrd);
    await waitFor("the new CRD", () =>
      cluster.apply(brokerDefinition(["v1alpha1", "v1"], { kind: "Early" })).then(() => true),
    );
    await waitFor("the refusal", async () => (await accepted("early"))?.reason === "RevisionNotKept");
    await reach("Early", "v1alpha1");
    expect(await cluster.kubectl(["apply", "-f=-"], { input: crds })).toMatchObject({ code: 0 });
    await reach("Early", "v1alpha1 v1");
  });

  it("loses no field of a definition, known or not, and serves the platform's own", async () => {
    const folder = sharedPath("cozystack/catalog");
    const files = folder ? readdirSync(folder).map((name) => join(folder, name, "definition.yaml")) : [];
    const future = brokerDefinition(["v1alpha1"], { kind: "Future" });
    for (const part of [future.spec, future.spec.application, future.spec.release]) part.later = { a: [1] };
    const objects = [future, ...files.map((file) => parseValues(readFileSync(file, "utf8")))];
    await cluster.apply(objects);
    const { find, catalog } = watch();
    await waitFor("the load", () => catalog.isLoaded);
    for (const { spec } of objects) expect(find(spec.application.kind)?.object.spec).toEqual(spec);
    await cluster.kubectl(["delete", "applicationdefinitions", ...objects.map(({ metadata }) => metadata.name)]);
    await waitFor("the removal", () => find("Future") === undefined);
  });

  it("reports a broken definition, and keeps its last good form in service over a restart", async () => {
    const first = watch();
    await cluster.apply(brokerDefinition(["v1alpha1", "v1"], { kind: "Fragile" }));
    await waitFor("acceptance", async () => (await accepted("fragile"))?.status === "True");
    const bystander = first.find("Early");

    const broken = brokerDefinition(["v1alpha1", "v1", "v2"], { kind: "Fragile" });
    broken.spec.application.versions[1].conversion = { to: "{{ if }}" };
    await cluster.apply(broken);
    await waitFor("the event", async () => (await events("fragile")).length > 0);
    const message = expect.stringContaining("versions[1].conversion.to");
    expect(await accepted("fragile")).toMatchObject({
      status: "False",
      reason: "Invalid",
      message,
      observedGeneration: 2,
    });
    expect(first.versions("Fragile")).toBe("v1alpha1 v1");
    expect(first.find("Early")).toBe(bystander);

    first.stop();
    const second = watch();
    await second.reach("Fragile", "v1alpha1 v1");
    await cluster.apply(brokerDefinition(["v1alpha1", "v1", "v2"], { kind: "Fragile" }));
    await second.reach("Fragile", "v1alpha1 v1 v2");
    await waitFor("acceptance", async () => (await accepted("fragile"))?.status === "True");
    expect(await events("fragile")).toMatchObject([{ type: "Warning", message }]);
  });

  it("lists a kind that has never loaded as broken, and lets no definition take another's kind", async () => {
    const { catalog, find } = watch();
    const never = brokerDefinition(["v1alpha1"], { kind: "Never" });
    never.spec.application.openAPISchema = "{";
    const rival = { ...brokerDefinition(["v1alpha1"], { kind: "Early" }), metadata: { name: "a-rival" } };
    await cluster.apply([never, rival]);
    await waitFor("the refusal", async () => (await accepted("a-rival"))?.reason === "NameTaken");
    expect(catalog.broken()).toMatchObject([{ kind: "Never", plural: "nevers" }]);
    expect(find("Early").name).toBe("early");
  });

  it("keeps the versions of a rollback that happened while nothing ran, even by deleting the definition", async () => {
    const replicas = [watch(), watch()];
    await cluster.apply(brokerDefinition(["v1alpha1", "v1"], { kind: "Undone" }));
    for (const replica of replicas) await replica.reach("Undone", "v1alpha1 v1").then(replica.stop);
    await cluster.kubectl(["delete", "applicationdefinition", "undone"]);
    await cluster.apply(brokerDefinition(["v1alpha1"], { kind: "Undone" }));
    await watch().reach("Undone", "v1alpha1 (v1)");
  });

  it("does not take the return of an older CRD for a rollback", async () => {
    const current = brokerDefinition(["v1alpha1", "v1"], { kind: "Pruned" });
    await cluster.apply(current);
    const first = watch();
    await first.reach("Pruned", "v1alpha1 v1");
    await cluster.apply(olderCrd());
    await waitFor("pruning", async () => (await get("pruned")).spec.application.versions === undefined);
    const patch = JSON.stringify({ spec: { release: { labels: { edited: "yes" } } } });
    await cluster.kubectl(["patch", "applicationdefinition", "pruned", "--type=merge", `--patch=${patch}`]);
    await waitFor("the edit", () => first.find("Pruned").object.spec.release.labels?.edited);
    expect(first.versions("Pruned")).toBe("v1alpha1 v1");
    first.stop();

    await cluster.apply(crds);
    const second = watch();
    await waitFor("the report", async () => (await accepted("pruned"))?.reason === "VersionsPruned");
    await second.reach("Pruned", "v1alpha1 v1");
    await cluster.apply(current);
    await waitFor("acceptance", async () => (await accepted("pruned"))?.status === "True");
    await cluster.apply(brokerDefinition(["v1alpha1"], { kind: "Pruned" }));
    await second.reach("Pruned", "v1alpha1 (v1)");
  });
});
