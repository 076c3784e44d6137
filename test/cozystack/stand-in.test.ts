import { once } from "node:events";
import { afterAll, afterEach, beforeAll, describe, expect, test } from "vitest";
import { splitDefinition } from "../../src/definitions/application-versions.js";
import { isFenceEnforced } from "../../src/server/cozystack/fence.js";
import { brokerDefinition, brokerRelease } from "../support/broker.js";
import { openCrd } from "../support/cluster-crds.js";
import { type Cluster, freePort, startCluster, waitFor } from "../support/cluster.js";
import { describeWith } from "../support/programs.js";
import { cozyschema } from "../support/run.js";
import { clusterEndpoint, GROUP, isServed, openRaw, raw, type RawOptions, releasePath } from "../support/serve.js";
import {
  API_SERVICES,
  APPS_API_SERVICE,
  holderOfApi,
  HOME,
  type Installation,
  installCozyschema,
  read,
  succeeding,
} from "./installation.js";
import { createStandIn, ROOT, type StandIn, THEIR_VERBS } from "./stand-in.js";

const COZYSTACK = `system:serviceaccount:${HOME}:cozystack-api`;
const OURS = "/apis/cozystack.io/v1alpha1";
const FENCE = "/apis/admissionregistration.k8s.io/v1/validatingadmissionpolicybindings/cozyschema-fence";
const WEBHOOK = "/apis/admissionregistration.k8s.io/v1/mutatingwebhookconfigurations/cozyschema-api-service";
const caches = `${ROOT}/namespaces/default/caches`;
const brokers = (version = "v1alpha1") => `/apis/${GROUP}/${version}/namespaces/default/brokers`;
const users = { amy: { password: "s3cret" } };

const definitionOf = (kind: string) => brokerDefinition(["v1alpha1"], { kind });
const versionsOf = (kind: string, names = ["v1alpha1", "v1"]) =>
  splitDefinition(brokerDefinition(names, { kind })).versions;

describeWith(["etcd", "kube-apiserver", "kubectl", "helm"], "in front of a stand-in for Cozystack's server", () => {
  let cluster: Cluster;
  let standIn: StandIn;
  let ours: Installation;
  let definitionsBefore: object;

  const send = (method: string, path: string, options?: RawOptions) =>
    raw(clusterEndpoint(cluster), method, path, options);
  const asTenant = () => clusterEndpoint(cluster, "tenant");
  const directly = () => ({ ...ours.pods[0].direct, token: cluster.tokens.tenant });
  const kubectl = (...args: string[]) => succeeding(cluster.kubectl(args));
  const command = (...args: string[]) => cozyschema([...args, `--kubeconfig=${cluster.kubeconfig}`]);
  const valuesOf = async (name: string) => (await read(cluster, releasePath("default", `broker-${name}`))).spec.values;
  const storedAs = (version: string) => waitFor(version, async () => (await valuesOf("a"))._version === version);
  const isForwarded = async (path: string) => (await send("GET", path)).body.from === "cozystack";
  const conditionOf = async (name: string, type: string) =>
    (await read(cluster, `${OURS}/applicationrollouts/${name}`)).status?.conditions.find((one) => one.type === type);
  const patchAsCozystack = (name: string) =>
    send("PATCH", releasePath("default", `broker-${name}`), {
      body: { metadata: { labels: { touched: "yes" } } },
      headers: { "impersonate-user": COZYSTACK },
    });

  beforeAll(async () => {
    cluster = await startCluster();
    standIn = await createStandIn(["Broker", "Cache", "Tenant"]);
    await kubectl("create", "namespace", HOME);
    await cluster.apply(
      openCrd({ group: "cozystack.io", kind: "ApplicationDefinition", versions: ["v1alpha1"], scope: "Cluster" }),
    );
    await cluster.apply([...standIn.kinds.map(definitionOf), brokerRelease("a", { users })]);
    definitionsBefore = (await read(cluster, `${OURS}/applicationdefinitions`)).items;
    await kubectl("create", "clusterrole", "all", "--verb=*", "--resource=*.*");
    await kubectl("create", "rolebinding", "all", "--clusterrole=all", "--user=tenant", `--user=${COZYSTACK}`);
  });
  afterEach(() => {
    standIn.answer = undefined;
    standIn.seen.length = 0;
  });
  afterAll(async () => {
    await ours?.stop();
    standIn?.stop();
    await cluster?.stop();
  });

  describe("starting", () => {
    test.each([
      [[], "no APIService v1alpha1.core.cozystack.io names one"],
      [["--group=apps.example.org"], "leave out --group"],
    ])("serve --cozystack %j is refused", async (flags, why) => {
      const { code, stderr } = await command("serve", "--cozystack", "--port=0", "--external-name=localhost", ...flags);
      expect([code > 0, stderr]).toEqual([true, expect.stringContaining(why)]);
    });

    test("takes the API only once it can answer for every kind", async () => {
      await cluster.apply(standIn.manifests);
      ours = await installCozyschema(cluster, { port: await freePort() });
      await waitFor("the first reason", () => ours.log().includes("that server has not answered us yet"));
      await standIn.start();
      await waitFor("the second reason", () => ours.log().includes("none of our pods is ready"));
      expect(await holderOfApi(cluster)).toBe("cozystack-api");

      await ours.expose();
      await waitFor("the API", async () => (await holderOfApi(cluster)) === "cozyschema");
      await waitFor("forwarding", async () => (await isForwarded(caches)) && standIn.seen.at(-1).headers.authorization);
      const { metadata } = await read(cluster, APPS_API_SERVICE);
      expect([metadata.ownerReferences, metadata.labels]).toEqual([undefined, undefined]);
    });

    test("serve without --cozystack is refused from then on", async () => {
      const { stderr } = await command("serve", "--take-over", "--port=0", "--external-name=localhost");
      expect(stderr).toContain("the cluster is set up for --cozystack");
    });
  });

  describe("forwarding", () => {
    test("a request and its answer travel as bytes, as the caller", async () => {
      const text = '{ "n": 9007199254740993,\t"é": 1.0 }';
      standIn.answer = ({ response }) => {
        const warnings = ["warning", '299 - "one"', "warning", '299 - "two"'];
        response.writeHead(422, ["content-type", "text/plain", ...warnings]).end(text);
      };
      const url = `${caches}/a?dryRun=All&fieldManager=a+b`;
      const headers = { "content-type": "application/strategic-merge-patch+json", "user-agent": "dashboard" };
      const answer = await raw(asTenant(), "PATCH", url, { body: text, headers });
      expect(answer).toMatchObject({ code: 422, text, warnings: ["one", "two"] });
      const [seen] = standIn.seen;
      expect([seen.method, seen.url, seen.body.toString()]).toEqual(["PATCH", url, text]);
      expect(seen.headers).toMatchObject({
        "impersonate-user": ["tenant"],
        "impersonate-group": ["tenants", "system:authenticated"],
        "content-type": [headers["content-type"]],
        "user-agent": ["dashboard"],
      });
    });

    test("groups and extra fields arrive whole", async () => {
      const latin1 = (text: string) => Buffer.from(text).toString("latin1");
      const headers = {
        "impersonate-user": latin1("zoë"),
        "impersonate-group": ["system:masters", "a,b"],
        "impersonate-extra-example.org%2fscopes": ["read", "write"],
      };
      await send("GET", caches, { headers });
      expect(standIn.seen[0].headers).toMatchObject({
        "impersonate-user": [latin1("zoë")],
        "impersonate-group": ["system:masters", "a,b", "system:authenticated"],
        "impersonate-extra-example.org%2fscopes": ["read", "write"],
      });
    });

    test("a caller's own identity headers never travel with our token", async () => {
      const headers = {
        "impersonate-user": "admin",
        "impersonate-group": "system:masters",
        "impersonate-extra-scopes": "all",
        "x-remote-user": "admin",
        cookie: "a=b",
      };
      await raw(directly(), "GET", caches, { headers });
      const { authorization, host, connection, ...rest } = standIn.seen[0].headers;
      expect([host.length, connection.length]).toEqual([1, 1]);
      expect(authorization).not.toEqual([`Bearer ${cluster.tokens.tenant}`]);
      expect(rest).toEqual({
        "impersonate-user": ["tenant"],
        "impersonate-uid": ["2"],
        "impersonate-group": ["tenants", "system:authenticated"],
      });
    });

    test("nothing is forwarded for a stranger, or for a path that a server might tidy", async () => {
      expect((await raw(ours.pods[0].direct, "GET", caches)).code).toBe(401);
      expect((await raw(directly(), "GET", `${caches}/../brokers/a`)).code).toBe(404);
      expect(standIn.seen).toEqual([]);
    });

    test.each([false, true])("the body of a DELETE arrives (chunked: %s)", async (isChunked) => {
      const body = '{"propagationPolicy":"Orphan"}';
      await raw(directly(), "DELETE", `${caches}/a`, { body, isChunked });
      expect(standIn.seen.map((seen) => seen.body.toString())).toEqual([body]);
    });

    test("a watch streams, and ends at the server when its client leaves", async () => {
      standIn.answer = ({ response }) => response.writeHead(200, { "content-type": "application/json" }).flushHeaders();
      const watch = await openRaw(asTenant(), "GET", `${caches}?watch=true`);
      const [{ response }] = standIn.seen;
      response.write('{"type":"ADDED"}\n');
      expect(String(await once(watch, "data"))).toBe('{"type":"ADDED"}\n');
      watch.destroy();
      await once(response, "close");
    });

    test("an answer that is cut short does not look complete", async () => {
      standIn.answer = ({ response }) => response.writeHead(200).write('{"items":[');
      const answer = await openRaw(directly(), "GET", caches);
      standIn.seen[0].response.destroy();
      await expect(answer.toArray()).rejects.toThrow("aborted");
    });

    test("a refusal of our token is not the caller's 401", async () => {
      standIn.answer = ({ response }) => response.writeHead(401).end();
      expect((await raw(asTenant(), "GET", caches)).code).toBe(503);
    });

    test("discovery follows Cozystack's server", async () => {
      standIn.kinds.push("Queue");
      await waitFor("the new kind", () => isServed(cluster, `queues.v1alpha1.${GROUP}`));
      const { resources } = await read(cluster, ROOT);
      expect(resources.map(({ kind, verbs }) => [kind, verbs])).toEqual(
        standIn.kinds.map((kind) => [kind, THEIR_VERBS]),
      );
    });
  });

  describe("a kind with versions", () => {
    test("becomes ours, and its forwarded watches end", async () => {
      standIn.answer = ({ response }) => response.writeHead(200).flushHeaders();
      const [ending, staying] = await Promise.all(
        [brokers(), caches].map((path) => openRaw(directly(), "GET", `${path}?watch=1`)),
      );
      await kubectl("annotate", "applicationrollout", "broker", "cozystack.io/migration-paused=true");
      await cluster.apply(versionsOf("Broker"));
      expect(await ending.toArray()).toEqual([]);
      expect(staying.complete).toBe(false);
      staying.destroy();
      standIn.answer = undefined;

      await waitFor("v1", () => isServed(cluster, `brokers.v1.${GROUP}`));
      expect((await send("GET", `${brokers("v1")}/a`)).body.spec.users).toEqual([{ name: "amy", password: "s3cret" }]);
      expect((await send("GET", `${brokers()}/a`)).body.spec.users).toEqual(users);
    });

    test("is paused, resumed and reported on its ApplicationRollout", async () => {
      expect((await command("status", "broker")).stdout).toContain("kubectl annotate applicationrollout broker");
      expect(await valuesOf("a")).toEqual({ users });
      await kubectl("annotate", "applicationrollout", "broker", "cozystack.io/migration-paused-");
      await storedAs("v1");
      await waitFor("the condition", async () => (await conditionOf("broker", "Migrated")).status === "True");
    });

    test("leaves v1alpha1 preferred", async () => {
      expect((await read(cluster, `/apis/${GROUP}`)).preferredVersion.version).toBe("v1alpha1");
      expect(await kubectl("get", "brokers", "a", "-o=jsonpath={.apiVersion}")).toBe(`${GROUP}/v1alpha1`);
    });

    test.each([
      ["/openapi/v2", (document) => document.definitions],
      [`/openapi/v3${ROOT}`, (document) => document.components.schemas],
    ])("is described by us in %s, and the others by Cozystack", async (path, schemasOf) => {
      const { body } = await raw(directly(), "GET", path);
      const names = Object.keys(schemasOf(body));
      expect(names).toEqual(expect.arrayContaining(["theirs.Cache", "io.cozystack.apps.v1alpha1.Broker"]));
      expect(names).not.toContain("theirs.Broker");
      expect(body.paths[`${ROOT}/namespaces/{namespace}/caches`]).toEqual({});
      expect(body.paths[`${ROOT}/namespaces/{namespace}/brokers`]).toHaveProperty("post");
    });

    test("has an OpenAPI URL with no hash, which Cozystack's server would redirect", async () => {
      const { paths } = (await raw(directly(), "GET", "/openapi/v3")).body;
      expect(paths[ROOT.slice(1)]).toEqual({ serverRelativeURL: `/openapi/v3${ROOT}` });
    });

    test("goes on while Cozystack's server is down, whose kinds answer 503", async () => {
      standIn.stop();
      try {
        const { code, body } = await send("GET", `${caches}/a`);
        expect([code, body.message]).toEqual([
          503,
          expect.stringContaining("Cozystack's API server cannot be reached"),
        ]);
        expect((await send("GET", `${brokers()}/a`)).code).toBe(200);
        expect((await raw(directly(), "GET", ROOT)).body.resources).toHaveLength(standIn.kinds.length);
      } finally {
        await standIn.start();
      }
      expect(await isForwarded(caches)).toBe(true);
    });

    test.each([
      ["Tenant", ["v1alpha1", "v1"], "Tenant cannot have versions"],
      ["Cache", ["v1", "v2"], "v1alpha1 must stay served"],
    ])("%s with %j is not accepted, and stays Cozystack's", async (kind, names, why) => {
      const name = kind.toLowerCase();
      await cluster.apply(versionsOf(kind, names));
      await waitFor("the refusal", async () => (await conditionOf(name, "Accepted")).status === "False");
      expect((await conditionOf(name, "Accepted")).message).toContain(why);
      expect(await isForwarded(`${ROOT}/namespaces/default/${name}s`)).toBe(true);
      await kubectl("delete", "applicationversions", name);
      await waitFor("the mend", async () => (await conditionOf(name, "Accepted")).status === "True");
    });
  });

  describe("an upgrade of the platform", () => {
    /** Applies Cozystack's APIService as Flux does, and gives what was stored. */
    async function applyTheirs() {
      const headers = { "content-type": "application/apply-patch+yaml" };
      const path = `${APPS_API_SERVICE}?fieldManager=helm-controller&force=true`;
      return (await send("PATCH", path, { body: standIn.manifests[1], headers })).body;
    }
    const routingOf = ({ metadata, spec }) => [spec, Object.keys(metadata.annotations)];

    test("succeeds, and the APIService never leaves us", async () => {
      const before = await read(cluster, APPS_API_SERVICE);
      expect(routingOf(await applyTheirs())).toEqual(routingOf(before));
    });

    test("that gets past our webhook has the APIService only until we see that", async () => {
      const before = await read(cluster, APPS_API_SERVICE);
      // More often than the periodic check would mend it in the time that a test may take.
      for (let upgrade = 0; upgrade < 6; upgrade++) {
        await waitFor("the webhook to be out of the way", async () => {
          await send("DELETE", WEBHOOK);
          return (await applyTheirs()).spec.service.name === "cozystack-api";
        });
        await waitFor("the API", async () => (await holderOfApi(cluster)) === "cozyschema");
      }
      expect(routingOf(await read(cluster, APPS_API_SERVICE))).toEqual(routingOf(before));
      await waitFor("our answer", async () => (await send("GET", `${brokers()}/a`)).body.kind === "Broker");
    });

    test("meets the fence at the releases that Cozystack's server would damage, and at no other", async () => {
      const releases = {
        bare: [undefined, 200],
        unstamped: [{ replicas: 1 }, 200],
        nulled: [{ _version: null }, 200],
        first: [{ _version: "v1alpha1" }, 200],
        later: [{ _version: "v1" }, 403],
        preserving: [{ _version: "v1alpha1" }, 403],
      };
      for (const [name, [values, code]] of Object.entries(releases)) {
        const release = brokerRelease(name, values);
        // With no labels, the migration leaves it alone.
        const annotations = name === "preserving" ? { "cozystack.io/preserved": "{}" } : undefined;
        const body = { ...release, metadata: { name: release.metadata.name, ...(annotations && { annotations }) } };
        await cluster.client.request({ method: "POST", path: releasePath("default"), body });
        expect([name, (await patchAsCozystack(name)).code]).toEqual([name, code]);
      }
      expect((await patchAsCozystack("a")).body.message).toContain("the platform is being upgraded");
      expect(
        (await send("PATCH", releasePath("default", "broker-later"), { body: { spec: { suspend: true } } })).code,
      ).toBe(200);
    });

    test("nothing is stored in a later version while the fence cannot be raised", async () => {
      const role = `/apis/rbac.authorization.k8s.io/v1/clusterroles/cozyschema.${HOME}-cozystack`;
      const { rules } = await read(cluster, role);
      const reduced = rules.filter(
        ({ resources, verbs }) => `${verbs} ${resources[0]}` !== "create validatingadmissionpolicies",
      );
      await send("PATCH", role, { body: { rules: reduced } });
      const logged = ours.log().length;
      await waitFor("the fence to stay down", async () => {
        await send("DELETE", FENCE);
        return ours.log().includes("cannot raise the fence", logged);
      });
      // kube-apiserver goes on enforcing a deleted binding for a moment, which would pass for the next one.
      await waitFor("the fence to fall", async () => !(await isFenceEnforced(cluster.client)));
      const create = () =>
        send("POST", brokers(), { body: { apiVersion: `${GROUP}/v1alpha1`, kind: "Broker", metadata: { name: "b" } } });
      expect((await create()).body).toMatchObject({ code: 503, message: expect.stringContaining("cozyschema-fence") });

      await send("PATCH", role, { body: { rules } });
      await waitFor("the create", async () => (await create()).code === 201);
      expect((await patchAsCozystack("b")).code).toBe(403);
      await send("DELETE", `${brokers()}/b`);
    });
  });

  describe("going back", () => {
    const untilGoalIs = (version: string) =>
      waitFor(`the goal ${version}`, async () => {
        return (await read(cluster, `${OURS}/applicationrollouts/broker`)).status.releases.goal === version;
      });

    test("uninstalling is refused while a release is stored in a later version", async () => {
      const { helm, hook } = await ours.uninstall();
      expect([helm.code, hook.code]).toEqual([1, 1]);
      expect(hook.stderr).toMatch(/cannot read the version .*default\/broker-a.*migrate --to v1alpha1/);
      expect(await isServed(cluster, `brokers.v1.${GROUP}`)).toBe(true);
    });

    test("after a rollback, a kind is ours until its last release is back", async () => {
      await kubectl("annotate", "applicationrollout", "broker", "cozystack.io/migration-paused=true");
      await kubectl("delete", "applicationversions", "broker");
      await untilGoalIs("v1alpha1");
      expect((await send("GET", `${brokers()}/a`)).body.spec.users).toEqual(users);

      await kubectl("annotate", "applicationrollout", "broker", "cozystack.io/migration-paused-");
      await waitFor("forwarding", () => isForwarded(`${brokers()}/a`));
      expect(await valuesOf("a")).toMatchObject({ users });
      await waitFor("v1 to go", async () => (await send("GET", `${API_SERVICES}/v1.${GROUP}`)).code === 404);
    });

    test("migrate --to keeps its hold on the ApplicationRollout", async () => {
      await cluster.apply(versionsOf("Broker"));
      await storedAs("v1");
      await waitFor("v1", () => isServed(cluster, `brokers.v1.${GROUP}`));
      // The command takes a goal of v1alpha1 for the controller's answer to its pin.
      await untilGoalIs("v1");
      expect(await command("migrate", "broker", "--to=v1alpha1")).toMatchObject({ code: 0 });
      const { metadata } = await read(cluster, `${OURS}/applicationrollouts/broker`);
      expect(metadata.annotations).toMatchObject({ "cozystack.io/hold-version": "v1alpha1" });
      expect(await valuesOf("a")).toMatchObject({ users });
    });

    test("uninstall refuses a name that is not the installation's", async () => {
      const { code, stderr } = await command("uninstall");
      expect([code, stderr]).toEqual([1, expect.stringContaining(`leads to the Service ${HOME}/cozyschema`)]);
    });

    test("uninstalling gives the API back as it was, and removes the fence", async () => {
      expect((await command("uninstall", "-n", HOME, "--dry-run")).stdout).toContain("would give v1alpha1");
      expect(await holderOfApi(cluster)).toBe("cozyschema");

      const { helm, hook } = await ours.uninstall();
      expect([helm.code, hook.code], helm.stderr + hook.stderr).toEqual([0, 0]);
      expect(hook.stdout).toMatch(
        /^withdrew v1 from discovery.*\ngave .*\nremoved the APIService v1\..*\nremoved the adm/,
      );
      expect(await ours.pods[0].stop()).toEqual({ code: 0, signal: null });
      const { metadata, spec } = await read(cluster, APPS_API_SERVICE);
      expect([metadata.annotations, spec]).toEqual([
        standIn.manifests[1].metadata.annotations,
        standIn.manifests[1].spec,
      ]);
      for (const path of [FENCE, WEBHOOK, `${API_SERVICES}/v1.${GROUP}`])
        expect((await send("GET", path)).code).toBe(404);
    });

    test("migrate stores no later version once Cozystack's server has the API", async () => {
      const { code, stderr } = await command("migrate", "broker", "--to=v1");
      expect([code, stderr]).toEqual([1, expect.stringContaining("must take it first")]);
      expect(await valuesOf("a")).toMatchObject({ users });
    });
  });

  test("no definition was written, our token never went alone, and the log has no password", async () => {
    expect((await read(cluster, `${OURS}/applicationdefinitions`)).items).toEqual(definitionsBefore);
    expect(standIn.withToken.length).toBeGreaterThan(10);
    expect(standIn.withToken.filter((headers) => headers["impersonate-user"] === undefined)).toEqual([]);
    expect(ours.log()).not.toMatch(/s3cret|"level":"error"/);
  });
});
