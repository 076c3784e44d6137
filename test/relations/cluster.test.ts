import { readFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { discover } from "../../src/kube/discovery.js";
import { listComponents } from "../../src/relations/components.js";
import { labelInCluster } from "../../src/relations/label-cluster.js";
import { readTree } from "../../src/relations/tree.js";
import { openCrd } from "../support/cluster-crds.js";
import { type Cluster, describeCluster, startCluster, waitFor } from "../support/cluster.js";
import { repository } from "../support/files.js";
import { cozyschema } from "../support/run.js";
import { cozystackRelease, installCrds, releasePath, startServe } from "../support/serve.js";
import { childOf, object, outline, ownedBy } from "./objects.js";

describeCluster("relations on a real control plane", () => {
  let cluster: Cluster;
  beforeAll(async () => {
    cluster = await startCluster({ crds: ["applications", "helmreleases"] });
    await cluster.apply(["system", "site", "blog", "many"].map((name) => object(`v1 Namespace ${name}`)));
  });
  afterAll(() => cluster?.stop());

  const command = (line, kubeconfig = cluster.kubeconfig) =>
    cozyschema([...line.split(" "), "--kubeconfig", kubeconfig]);

  async function kubectl(line, input?) {
    const { code, stdout, stderr } = await cluster.kubectl(line.split(" "), { input: input && JSON.stringify(input) });
    expect(code, stderr).toBe(0);
    return stdout;
  }
  const create = async (manifest) => JSON.parse(await kubectl("create -f - -o json", manifest));

  test("a hierarchy is the same after it is exported, deleted and restored with new uids", async () => {
    const parts = ["KubernetesApplication", "KubernetesCluster", "MySQLInstance"];
    const kinds = ["StackInstall", "Stack", "WordpressInstance", ...parts];
    await cluster.apply(kinds.map((kind) => openCrd({ group: "example.org", kind })));
    const install = await create(object("example.org/v1 StackInstall system/install"));
    await create(object("example.org/v1 Stack system/stack", ownedBy(install)));
    const wordpress = await create(object("example.org/v1 WordpressInstance site/wordpress"));
    for (const kind of parts)
      await create(object(`example.org/v1 ${kind} site/${kind.toLowerCase()}`, ownedBy(wordpress)));
    const crd = "wordpressinstances.example.org";
    await command(`label crd/${crd} --parent stackinstall/install -n system`);
    await command("label wordpressinstance/wordpress -n site --parent stack/stack --parent-namespace system");

    const tree = async () => JSON.parse((await command("tree stackinstall/install -n system -o json")).stdout);
    const before = await tree();
    expect(outline(before)).toBe(
      `install(${crd} stack(wordpress(kubernetesapplication kubernetescluster mysqlinstance)))`,
    );
    expect(await command("label stackinstall/install --from-owners -n system")).toMatchObject({ code: 0, stderr: "" });

    const exportAll = async () => [
      JSON.parse(await kubectl(`get crd ${crd} -o json`)),
      ...JSON.parse(await kubectl(`get ${kinds.join(",")} -A -o json`)).items,
    ];
    const exported = await exportAll();
    await kubectl("delete -f -", { apiVersion: "v1", kind: "List", items: exported.toReversed() });
    expect((await command("tree stackinstall/install -n system")).stderr).toBe(
      "error: there is no StackInstall/install in system\n",
    );
    const backup = exported.map(({ apiVersion, kind, metadata: { name, namespace, labels }, spec }) => {
      return { apiVersion, kind, metadata: { name, namespace, labels }, ...(spec && { spec }) };
    });
    await cluster.apply(JSON.stringify(backup[0]));
    await cluster.apply(JSON.stringify({ apiVersion: "v1", kind: "List", items: backup.slice(1) }));

    const uids = [...exported, ...(await exportAll())].map(({ metadata }) => metadata.uid);
    expect(new Set(uids).size).toBe(14);
    expect(await tree()).toEqual(before);
    const input = JSON.stringify({ apiVersion: "v1", kind: "List", items: exported });
    const offline = await cozyschema(["tree", "stackinstall/install", "-f", "-", "-o", "json"], { input });
    expect(JSON.parse(offline.stdout)).toEqual(before);
    const up = await command("tree mysqlinstance/mysqlinstance -A --up -o json");
    expect(outline(JSON.parse(up.stdout))).toBe("mysqlinstance(wordpress(stack(install)))");
  });

  test("requests do not grow with the objects, and no Secret's content is ever sent", async () => {
    const root = await create(object("v1 Secret many/root", {}, { stringData: { password: "hunter2" } }));
    const addChildren = (from, to) => {
      const names = Array.from({ length: to - from }, (_, i) => `many/child-${from + i}`);
      return cluster.apply(
        names.flatMap((name) => [
          object(`v1 Secret ${name}`, ownedBy(root), { stringData: { password: "hunter2" } }),
          object(`v1 PodTemplate ${name}`, childOf(root), {
            template: { spec: { containers: [{ name: "a", image: "a" }] } },
          }),
        ]),
      );
    };
    const answers = [];
    const request = async (sent) => answers[answers.push(await cluster.client.request(sent)) - 1];
    const client = { ...cluster.client, request };
    const measure = async () => {
      const start = answers.length;
      const tree = await readTree(client, "secret/root", { namespace: "many" });
      return [tree.root.children.length, answers.length - start];
    };
    await addChildren(0, 2);
    const [few, requests] = await measure();
    await addChildren(2, 30);
    expect([few, ...(await measure())]).toEqual([4, 60, requests]);

    const { outcomes } = await labelInCluster(client, { objects: [], namespace: "many" });
    expect(outcomes.map(({ error }) => error)).toEqual(Array(30).fill(undefined));
    expect(JSON.stringify(answers)).not.toContain(btoa("hunter2"));
  });

  describe("an Application", () => {
    const labels = { app: "blog" };
    const spec = {
      selector: { matchLabels: labels, matchExpressions: [{ key: "tier", operator: "NotIn", values: ["test"] }] },
      componentKinds: [
        "core Secret",
        "v1 Service",
        "apps Deployment",
        "x ClusterRole",
        "x Widget",
        "app.k8s.io Application",
      ]
        .map((entry) => entry.split(" "))
        .map(([group, kind]) => ({ group, kind })),
    };
    beforeAll(async () => {
      const template = { metadata: { labels }, spec: { containers: [{ name: "a", image: "a" }] } };
      await cluster.apply([
        object("app.k8s.io/v1beta1 Application blog/blog", { labels }, { spec }),
        object("app.k8s.io/v1beta1 Application blog/empty", {}, { spec: { ...spec, selector: {} } }),
        object("apps/v1 Deployment blog/web", { labels }, { spec: { selector: { matchLabels: labels }, template } }),
        object("v1 Service blog/web", { labels }, { spec: { ports: [{ port: 80 }] } }),
        object("v1 Secret blog/key", { labels }),
        object("v1 Secret blog/test", { labels: { ...labels, tier: "test" } }),
        object("v1 Secret site/elsewhere", { labels }),
        object("rbac.authorization.k8s.io/v1 ClusterRole blog:view", { labels }),
      ]);
    });

    test("lists its components with their readiness", async () => {
      expect(await command("components blog -n blog")).toEqual({
        code: 0,
        stdout: `OBJECT                  NAMESPACE   READY   REASON
ClusterRole/blog:view   -           True
Deployment/web          blog        False   0/1 ready
Secret/key              blog        True
Service/web             blog        True
`,
        stderr: `warning: Application/blog in blog: component kind "ClusterRole" in group "x" is not served; using ClusterRole in rbac.authorization.k8s.io/v1
warning: Application/blog in blog: component kind "Widget" in group "x" is not served and is left out
`,
      });
    });

    test("has those components as its tree", async () => {
      const { components } = await listComponents(cluster.client, "blog", { namespace: "blog" });
      const { root } = await readTree(cluster.client, "app/blog", { namespace: "blog" });
      expect(root.children).toEqual(components.map((component) => ({ ...component, children: [] })));
    });

    test("selects nothing with an empty selector", async () => {
      expect(JSON.parse((await command("components empty -A -o json")).stdout).components).toEqual([]);
    });

    test("shows a tenant what the tenant may see, and says what is missing", async () => {
      await kubectl("create role reader -n blog --verb=get,list --resource=applications.app.k8s.io,services");
      await kubectl("create rolebinding reader -n blog --role=reader --user=tenant");
      const asTenant = (line) => command(`${line} -n blog`, cluster.tenantKubeconfig);
      await waitFor("the rights", async () => (await asTenant("components blog")).code === 0);

      const components = JSON.parse((await asTenant("components blog -o json")).stdout);
      expect(components.components).toMatchObject([{ kind: "Service" }]);
      expect(components.warnings).toContain(
        "ClusterRole.rbac.authorization.k8s.io, Deployment.apps, Secret: left out: forbidden",
      );
      const tree = await asTenant("tree app/blog -o json");
      expect(outline(JSON.parse(tree.stdout))).toBe("blog(web)");
      expect(tree.stderr).toContain("Application.app.k8s.io, Service: listed only in blog");
      expect(await asTenant("label svc/web --parent app/blog")).toMatchObject({
        code: 1,
        stdout: "",
        stderr: expect.stringMatching(/^error: Service\/web in blog: .* cannot patch/),
      });
    });

    test("label keeps other labels, changes nothing in a dry run, and needs the parent to exist", async () => {
      const labelsNow = async () => JSON.parse(await kubectl("get secret key -n blog -o json")).metadata.labels;
      const line = "label secret/key -n blog --parent clusterrole/blog:view";
      expect((await command(`${line}er`)).stderr).toBe("error: there is no ClusterRole/blog:viewer\n");
      expect((await command(`${line} --dry-run`)).stdout).toContain("would get");
      expect(await labelsNow()).toEqual(labels);
      await command(line);
      expect(await labelsNow()).toEqual({
        ...labels,
        ...childOf(object("rbac.authorization.k8s.io/v1 ClusterRole blog:view")).labels,
      });
    });

    test("a group that is down is a warning, and no other group stands in for it", async () => {
      const where = { group: "down.example.org", version: "v1" };
      const service = { namespace: "default", name: "absent" };
      const componentKinds = [
        { group: where.group, kind: "Service" },
        { group: "", kind: "Secret" },
      ];
      await cluster.apply([
        object(
          "apiregistration.k8s.io/v1 APIService v1.down.example.org",
          {},
          { spec: { ...where, service, groupPriorityMinimum: 1, versionPriority: 1 } },
        ),
        object("app.k8s.io/v1beta1 Application blog/down", {}, { spec: { ...spec, componentKinds } }),
      ]);
      await waitFor("discovery to show it", async () => (await discover(cluster.client)).failures.length > 0);
      const { code, stdout, stderr } = await command("tree app/down -n blog -o json");
      expect([code, outline(JSON.parse(stdout))]).toEqual([0, "down(key)"]);
      expect(stderr).toContain("warning: down.example.org/v1: left out");
      expect((await command("components down -n blog")).stderr).toContain('"down.example.org" is left out');
    });
  });

  test("a served application leads to its release, created or adopted, and to what the chart makes", async () => {
    const example = (file) => readFileSync(join(repository, "examples/postgres", file), "utf8");
    await installCrds(cluster);
    await cluster.apply(example("cozyrds/postgres.yaml"));
    const serve = await startServe(cluster, { resources: ["postgreses.v1.apps.cozystack.io"] });
    onTestFinished(() => serve.stop("SIGKILL"));
    await create(object("apps.cozystack.io/v1 Postgres default/new", {}, { spec: {} }));
    await create(cozystackRelease({ name: "old" }));
    const release = await cluster.client.request({ method: "GET", path: releasePath("default", "postgres-new") });
    const flux = { "helm.toolkit.fluxcd.io/name": "postgres-new", "helm.toolkit.fluxcd.io/namespace": "default" };
    await create(object("v1 Secret default/users", { labels: { ...release.spec.commonMetadata.labels, ...flux } }));
    expect((await command("label postgres/old --parent postgres/new")).code).toBe(0);

    const { root } = await readTree(cluster.client, "postgres/new");
    expect(outline(root)).toBe("new(postgres-new(users) old(postgres-old))");
  });
});
