import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { treeOfManifests } from "../../src/relations/tree.js";
import { scratchFolder } from "../support/files.js";
import { cozyschema } from "../support/run.js";
import { childOf, object, outline, ownedBy } from "./objects.js";

const outlineOf = (objects, root, options?) => outline(treeOfManifests(objects, root, options).root);

describe("links", () => {
  const labels = { app: "blog" };
  const componentKinds = [
    { group: "apps", kind: "Deployment" },
    { group: "core", kind: "Pod" },
  ];
  const application = (selector) =>
    object("app.k8s.io/v1beta1 Application a/blog", {}, { spec: { selector, componentKinds } });

  test("an object that several lead to appears once, under the nearest", () => {
    const app = object("apps.cozystack.io/v1 Postgres a/db");
    const release = object("helm.toolkit.fluxcd.io/v2 HelmRelease a/release", childOf(app));
    const flux = { "helm.toolkit.fluxcd.io/name": "release", "helm.toolkit.fluxcd.io/namespace": "a" };
    const web = object("apps/v1 Deployment a/web", { labels: { ...childOf(app).labels, ...flux, ...labels } });
    const pod = object("v1 Pod a/pod", { labels, ...ownedBy(web) });
    const objects = [pod, web, release, app, application({ matchLabels: labels })];
    expect(outlineOf(objects, "postgres/db")).toBe("db(release(web(pod)))");
    expect(outlineOf(objects, "app/blog")).toBe("blog(web(pod))");
    expect(outlineOf(objects, "po/pod", { up: true })).toBe("pod(web(blog release(db)))");
  });

  test("an adopted release belongs to the application that its identity labels name", () => {
    const identity = { group: "apps.cozystack.io", kind: "Postgres", name: "db" };
    const entries = Object.entries(identity).map(([part, value]) => [`apps.cozystack.io/application.${part}`, value]);
    const release = object("helm.toolkit.fluxcd.io/v2 HelmRelease a/release", { labels: Object.fromEntries(entries) });
    expect(outlineOf([object("apps.cozystack.io/v1 Postgres a/db"), release], "postgres/db")).toBe("db(release)");
  });

  test("a tenant, who sees no HelmRelease, finds the parts by Cozystack's lineage labels", () => {
    const labels = {
      "apps.cozystack.io/application.group": "apps.cozystack.io",
      "apps.cozystack.io/application.kind": "Postgres",
      "apps.cozystack.io/application.name": "db",
      "helm.toolkit.fluxcd.io/name": "release",
    };
    const app = object("apps.cozystack.io/v1 Postgres a/db", { labels });
    const cluster = object("postgresql.cnpg.io/v1 Cluster a/cluster", { labels });
    const parts = [object("v1 Pod a/pod", { labels, ...ownedBy(cluster) }), object("v1 Service a/rw", { labels })];
    const elsewhere = object("v1 Pod b/other", { labels });
    expect(outlineOf([app, ...parts, elsewhere], "postgres/db")).toBe("db(pod rw)");
    expect(outlineOf([app, ...parts], "pod/pod", { up: true })).toBe("pod(db)");
    expect(outlineOf([app, cluster, ...parts], "postgres/db")).toBe("db(cluster(pod) rw)");
  });

  test("parent labels ignore the version, and mind the group and the namespace", () => {
    const child = (name, parent) => object(`v1 ConfigMap b/${name}`, childOf(object(parent)));
    const objects = [
      object("example.org/v2 Gateway a/gw"),
      child("old", "example.org/v1alpha1 Gateway a/gw"),
      child("other-group", "istio.io/v2 Gateway a/gw"),
      child("other-namespace", "example.org/v2 Gateway b/gw"),
    ];
    expect(outlineOf(objects, "gateway/gw")).toBe("gw(old)");
    expect(treeOfManifests(objects, "cm/other-namespace", { up: true }).warnings).toEqual([
      "ConfigMap/other-namespace in b: its parent Gateway/gw in b was not found",
    ]);
  });

  test.each([
    ["long names", `${"a".repeat(70)}1`, `${"a".repeat(70)}2`],
    ["names with colons", "system:view", "system-view"],
  ])("%s that look alike are told apart", (_, ...names) => {
    const roles = names.map((name) => object(`rbac.authorization.k8s.io/v1 ClusterRole ${name}`));
    const objects = [...roles, ...roles.map((role, i) => object(`v1 ConfigMap a/child${i}`, childOf(role)))];
    expect(outlineOf(objects, `clusterrole/${names[0]}`)).toBe(`${names[0]}(child0)`);
    expect(outlineOf(objects, "cm/child1", { up: true })).toBe(`child1(${names[1]})`);
  });

  test("a namesake of an owner does not own, and that is said", () => {
    const owner = (uid) => object("v1 ConfigMap a/owner", { uid });
    const { root, warnings } = treeOfManifests(
      [owner("new"), object("v1 Pod a/pod", ownedBy(owner("old")))],
      "cm/owner",
    );
    expect(root.children).toEqual([]);
    expect(warnings).toEqual(["Pod/pod in a: its owner is an earlier ConfigMap/owner, with another uid"]);
  });

  test.each([
    [{ matchExpressions: [{ key: "app", operator: "Exists" }] }, "blog(one)", []],
    [{}, "blog", ["Application/blog in a: its selector is empty, which selects nothing"]],
    [
      { matchExpressions: [{ key: "app", operator: "Is" }] },
      "blog",
      [expect.stringContaining("invalid label selector")],
    ],
  ])("an Application with the selector %j gives %s", (selector, expected, warnings) => {
    const others = ["v1 Pod a/one", "v1 Pod b/elsewhere", "v1 Secret a/unlisted"].map((text) =>
      object(text, { labels }),
    );
    const tree = treeOfManifests([application(selector), ...others, object("v1 Pod a/bare")], "app/blog");
    expect([outline(tree.root), tree.warnings]).toEqual([expected, warnings]);
  });

  test("in any graph, cycles included, each reachable object appears once, whatever the order of the files", () => {
    const graphs = fc.array(fc.array(fc.nat(6), { maxLength: 3 }), { minLength: 7, maxLength: 7 });
    const holds = fc.property(graphs, (owners) => {
      const reference = (i) => ({ apiVersion: "v1", kind: "Pod", name: `${i}` });
      const objects = owners.map((own, i) => object(`v1 Pod a/${i}`, { ownerReferences: own.map(reference) }));
      const reachable = new Set([0]);
      for (const known of reachable) owners.forEach((own, i) => own.includes(known) && reachable.add(i));
      const shown = outlineOf(objects, "pod/0");
      expect(shown.match(/\d/g).map(Number).sort()).toEqual([...reachable].sort());
      expect(outlineOf(objects.toReversed(), "pod/0")).toBe(shown);
    });
    fc.assert(holds, { seed: 1 });
  });

  test("a chain with no reasonable end is refused", () => {
    const chain = Array.from({ length: 600 }, (_, i) => object(`v1 Pod a/${i}`, ownedBy(object(`v1 Pod a/${i - 1}`))));
    expect(() => treeOfManifests(chain, "pod/0")).toThrow("more than 500 deep");
  });
});

describe("tree -f", () => {
  const web = object("apps/v1 Deployment a/web", {}, { status: { readyReplicas: 1 } });
  const role = object('rbac.authorization.k8s.io/v1 ClusterRole x"]\\\u001b', childOf(web));
  const items = [role, object("v1 Secret b/key", childOf(role)), object("v1 Service a/web", ownedBy(web))];
  const files = {
    "a.json": JSON.stringify(web),
    "more/b.yaml": JSON.stringify({ apiVersion: "v1", kind: "List", items }),
  };
  const tree = (...args) => cozyschema(["tree", "-f", scratchFolder(files), ...args]);

  test("in a terminal", async () => {
    expect(await tree("deploy/web")).toEqual({
      code: 0,
      stderr: "",
      stdout: String.raw`OBJECT                      NAMESPACE   READY     REASON
Deployment/web              a           True      1/1 ready
├─ ClusterRole/x"]\\u001b   -           Unknown
│  └─ Secret/key            b           Unknown
└─ Service/web              a           Unknown
`,
    });
  });

  test("as Mermaid", async () => {
    expect((await tree("secret/key", "--up", "-o", "mermaid")).stdout).toBe(`flowchart TD
  n0["Secret/key<br>b"]
  n1["ClusterRole/x#34;#93;#92;#27;"]
  n2["Deployment/web<br>a<br>ready"]
  n1 --> n0
  n2 --> n1
`);
  });

  test("as DOT", async () => {
    expect((await tree(`clusterrole/${role.metadata.name}`, "-o", "dot")).stdout).toBe(String.raw`digraph tree {
  node [shape=box];
  n0 [label="ClusterRole/x\"]\\ "];
  n1 [label="Secret/key\nb"];
  n0 -> n1;
}
`);
  });

  test("as JSON, from standard input", async () => {
    const { stdout } = await cozyschema(["tree", "deploy/web", "-f", "-", "-o", "json"], { input: files["a.json"] });
    const identity = { apiVersion: "apps/v1", kind: "Deployment", name: "web", namespace: "a" };
    expect(JSON.parse(stdout)).toEqual({ ...identity, ready: "True", reason: "1/1 ready", children: [] });
  });

  test.each([
    [["web"], 2, '"web" is not KIND/NAME'],
    [["deploy/wed"], 1, 'there is no Deployment/wed; did you mean "web"?'],
    [["deploy/web", "-n", "b"], 1, "there is no Deployment/web in b"],
    [["deploy/web", "-f", "absent.yaml"], 1, "absent.yaml: no such file"],
  ])("%j is refused", async (args, code, message) => {
    expect(await tree(...args)).toEqual({ code, stdout: "", stderr: expect.stringContaining(message) });
  });
});
