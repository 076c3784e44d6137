import { cpSync, readFileSync, writeFileSync } from "node:fs";
import { networkInterfaces } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { parseValues } from "../../src/values/yaml/index.js";
import { type Cluster, startCluster, waitFor } from "../support/cluster.js";
import { repository } from "../support/files.js";
import { describeWith } from "../support/programs.js";
import { cozyschema, run } from "../support/run.js";
import { clusterEndpoint, GROUP, isServed, raw, releasePath } from "../support/serve.js";
import { holderOfApi, type Installation, installCozyschema, read, succeeding } from "./installation.js";
import { findLack, packages, type Platform, startPlatform } from "./real-platform.js";
import { application, NAMESPACE, pathOf, runTenantScript, withoutKnownDifferences } from "./tenant-script.js";

const NAME = "in front of Cozystack's real API server";
const lack = findLack();
const hasOnlyLoopback = Object.values(networkInterfaces()).every((addresses) => addresses.every((one) => one.internal));

if (lack !== undefined) {
  console.warn(`SKIPPED "${NAME}": ${lack}`);
  test.skip(NAME, () => {});
} else {
  // Missing programs are looked for out here: a skip inside the namespace would look like a pass.
  const isIsolated = hasOnlyLoopback && process.env.COZYSCHEMA_OWN_NETWORK !== undefined;
  describeWith(["etcd", "kube-apiserver", "kubectl", "helm"], NAME, isIsolated ? realPlatformTests : rerunIsolated);
}

/** That server opens ports on every interface and has no flag against it, so this file runs itself without them. */
function rerunIsolated() {
  test("in a network namespace of its own", { timeout: 900_000 }, async () => {
    const vitest = [
      process.execPath,
      join(repository, "node_modules/vitest/vitest.mjs"),
      "run",
      fileURLToPath(import.meta.url),
    ];
    const isolated = ["--net", "--map-root-user", "sh", "-c", 'ip link set lo up && exec "$@"', "sh", ...vitest];
    expect(process.env.COZYSCHEMA_OWN_NETWORK, "the namespace has more than loopback").toBeUndefined();
    const { code, stdout, stderr } = await run("unshare", isolated, {
      cwd: repository,
      env: { COZYSCHEMA_OWN_NETWORK: "1" },
    });
    expect(code, stdout + stderr).toBe(0);
    expect(stdout + stderr).not.toContain("SKIPPED");
  });
}

/** Versions the real Postgres package as its author would: `users` becomes a list. Gives the folder of its -rd chart. */
async function versionPostgres(folder: string) {
  const [chart, definitions] = ["apps/postgres", "system/postgres-rd"].map((path) => {
    cpSync(join(packages, path), join(folder, "packages", path), { recursive: true, dereference: true });
    return join(folder, "packages", path);
  });
  const definitionFile = join(definitions, "cozyrds/postgres.yaml");
  const definition = readFileSync(definitionFile);
  const edit = (version: string, change: (spec) => void) => {
    const file = join(chart, "api", `${version}.yaml`);
    const document = parseValues(readFileSync(file, "utf8"));
    change(document.spec);
    writeFileSync(file, JSON.stringify(document));
  };
  await succeeding(cozyschema(["init", chart]));
  await succeeding(cozyschema(["build", chart, "--cozystack"]));
  await succeeding(cozyschema(["bump", chart, "v1"]));
  edit("v1", ({ schema: { properties } }) => {
    const user = { ...properties.users.additionalProperties.properties, name: { type: "string" } };
    properties.users = { type: "array", default: [], items: { type: "object", required: ["name"], properties: user } };
  });
  edit("v1alpha1", (spec) => (spec.conversion = { rules: [{ move: "users", key: "name" }] }));
  await succeeding(cozyschema(["build", chart]));
  // With the platform's own file, any event on the definition is one that the server caused.
  writeFileSync(definitionFile, definition);
  return definitions;
}

/** The names and schemas that an OpenAPI v2 document has for a kind's v1alpha1. */
function schemasOf({ definitions }, kind: string) {
  const isOfKind = (type) => type.group === GROUP && type.version === "v1alpha1" && type.kind === kind;
  return Object.entries(definitions).filter(([, schema]) => schema["x-kubernetes-group-version-kind"]?.some(isOfKind));
}

function realPlatformTests() {
  let cluster: Cluster;
  let platform: Platform;
  let ours: Installation;
  let versionedChart: string;
  let before: Awaited<ReturnType<typeof runTenantScript>>;
  let discoveryBefore;
  let openApiBefore;
  let definitionVersions: string[];

  const DATABASES = ["one", "two", "three"];
  const users = { app: { password: "s3cret" }, replica: { password: "other", replication: true } };
  const asTenant = (method: string, path: string, body?: object) =>
    raw(clusterEndpoint(cluster, "tenant"), method, path, { body });
  const kubectl = (...args: string[]) => succeeding(cluster.kubectl(args));
  const valuesOf = async (name: string) =>
    (await read(cluster, releasePath(NAMESPACE, `postgres-${name}`))).spec.values;
  const allStoredAs = (version: string) =>
    waitFor(version, async () =>
      (await Promise.all(DATABASES.map(valuesOf))).every(({ _version }) => _version === version),
    );
  const versionsOfDefinitions = async () => {
    const { items } = await read(cluster, "/apis/cozystack.io/v1alpha1/applicationdefinitions");
    return items.map(({ metadata }) => `${metadata.name} ${metadata.resourceVersion}`);
  };
  const discovery = async () => {
    const { resources } = await read(cluster, `/apis/${GROUP}/v1alpha1`);
    return Object.fromEntries(resources.map((resource) => [resource.kind, resource]));
  };

  beforeAll(async () => {
    cluster = await startCluster();
    platform = await startPlatform(cluster);
    versionedChart = await versionPostgres(cluster.folder);
    await kubectl("create", "namespace", NAMESPACE);
    await kubectl(
      "-n",
      NAMESPACE,
      "create",
      "rolebinding",
      "tenant",
      "--clusterrole=cozy:tenant:base",
      "--user=tenant",
    );
    await kubectl("create", "namespace", "tenant-root");
    const acme = application("Tenant", "acme", { resourceQuotas: { cpu: 10 } });
    const input = JSON.stringify({ ...acme, metadata: { name: "acme", namespace: "tenant-root" } });
    await succeeding(cluster.kubectl(["create", "-f=-"], { input }));
    for (const name of DATABASES)
      await asTenant("POST", pathOf("postgreses"), application("Postgres", name, { users }));
  });
  afterAll(async () => {
    await ours?.stop();
    await platform?.stop();
    await cluster?.stop();
  });

  test("the platform alone enforces its rules", async () => {
    before = await runTenantScript(cluster);
    discoveryBefore = await discovery();
    openApiBefore = await waitFor("OpenAPI", async () => {
      const document = await read(cluster, "/openapi/v2");
      return schemasOf(document, "Redis").length > 0 && document;
    });
    definitionVersions = await versionsOfDefinitions();
    expect(definitionVersions.length).toBeGreaterThanOrEqual(31);
    const refusals = Object.entries(before).flatMap(([step, { code }]) => (code < 300 ? [] : `${code} ${step}`));
    expect(refusals).toEqual([
      "422 exceed the parent's quota",
      "422 misname a Tenant",
      "403 set spec.host as a tenant",
      "403 list another tenant's Tenants",
      "404 Redis: get before it exists",
      "422 Redis: delete while protected",
      "404 Postgres: get before it exists",
      "422 Postgres: delete while protected",
    ]);
  });

  test("installed, with no kind versioned, every answer is the same", async () => {
    ours = await installCozyschema(cluster, { port: 443, replicas: 2 });
    await ours.expose();
    await waitFor("the API", async () => (await holderOfApi(cluster)) === "cozyschema");
    await waitFor("a forwarded request", async () => {
      await asTenant("PATCH", pathOf("redises", "absent"), {});
      return ours.log().includes('"forwarded":true');
    });
    expect(await runTenantScript(cluster)).toEqual(before);
    expect(await discovery()).toEqual(discoveryBefore);
    const accepted = await kubectl(
      "get",
      "applicationrollouts",
      "-o=jsonpath={..conditions[?(@.type=='Accepted')].status}",
    );
    expect(accepted.split(" ")).toEqual(definitionVersions.map(() => "True"));
  });

  describe("with Postgres versioned", () => {
    test("its releases are migrated", async () => {
      await platform.upgrade("postgres-rd", versionedChart);
      await allStoredAs("v1");
      await waitFor("v1", () => isServed(cluster, `postgreses.v1.${GROUP}`));
      expect((await valuesOf("one")).users).toEqual(Object.entries(users).map(([name, user]) => ({ name, ...user })));
    });

    test("the answers are the same", async () => {
      const after = await runTenantScript(cluster);
      expect(withoutKnownDifferences(after)).toEqual(withoutKnownDifferences(before));
      expect({ ...(await discovery()), Postgres: undefined }).toEqual({ ...discoveryBefore, Postgres: undefined });
    });

    test("OpenAPI v2, from which Terraform takes its types, is unchanged for the other kinds", async () => {
      const document = await waitFor("our Postgres", async () => {
        const now = await read(cluster, "/openapi/v2");
        return schemasOf(now, "Postgres")[0]?.[0] === "io.cozystack.apps.v1alpha1.Postgres" && now;
      });
      expect(schemasOf(document, "Postgres")).toHaveLength(1);
      for (const kind of Object.keys(discoveryBefore).filter((name) => name !== "Postgres")) {
        expect(schemasOf(document, kind)).toEqual(schemasOf(openApiBefore, kind));
      }
      const references = JSON.stringify(document).matchAll(/"#\/(definitions|parameters)\/([^"]+)"/g);
      expect([...references].filter(([, place, name]) => document[place][name] === undefined)).toEqual([]);
    });

    test("OpenAPI v3 answers, whichever of the two servers kube-apiserver picks", async () => {
      for (let turn = 0; turn < 30; turn++) {
        const { serverRelativeURL } = (await read(cluster, "/openapi/v3")).paths[`apis/${GROUP}/v1alpha1`];
        expect((await raw(clusterEndpoint(cluster), "GET", serverRelativeURL)).code).toBe(200);
      }
    });

    test("kubectl explains and applies a forwarded kind and one of ours", async () => {
      for (const [plural, kind] of [
        ["redises", "Redis"],
        ["postgreses", "Postgres"],
      ]) {
        expect(await kubectl("explain", `${plural}.spec.replicas`)).toContain("replicas <integer>");
        for (const replicas of [1, 2]) {
          const input = JSON.stringify(application(kind, "applied", { replicas }));
          await succeeding(cluster.kubectl(["apply", "-f=-"], { as: "tenant", input }));
          await waitFor(
            "the cache",
            async () => (await asTenant("GET", pathOf(plural, "applied"))).body.spec.replicas === replicas,
          );
        }
        await kubectl("-n", NAMESPACE, "delete", plural, "applied");
      }
    });

    test("Cozystack's server cannot write a migrated release when an upgrade finds us down", async () => {
      const stored = await valuesOf("one");
      for (const pod of ours.pods) pod.signal("SIGSTOP");
      try {
        await platform.upgrade("cozystack-api");
        await waitFor("its wrong read", async () => {
          const { body } = await raw(clusterEndpoint(cluster), "GET", `${pathOf("postgreses", "one")}?timeout=2s`);
          return body.kind === "Postgres";
        });
        const refused = await asTenant("PATCH", pathOf("postgreses", "one"), { metadata: { labels: { team: "a" } } });
        expect([refused.code, refused.body.message]).toEqual([500, expect.stringContaining("being upgraded")]);
      } finally {
        for (const pod of ours.pods) pod.signal("SIGCONT");
      }
      expect(await valuesOf("one")).toEqual(stored);
      await waitFor("the API", async () => (await holderOfApi(cluster)) === "cozyschema");
      await waitFor("our read", async () => (await asTenant("GET", pathOf("postgreses", "one"))).body.spec.users.app);
    });

    test("upgrades of the platform under tenants' edits lose nothing", { timeout: 240_000 }, async () => {
      let isUpgrading = true;
      const edit = async (name: string, index: number) => {
        const path = pathOf("postgreses", name);
        // One tenant patches. The others do as the dashboard does: they read, change and save the whole spec.
        const save = async (user: object) => {
          if (index === 0) return asTenant("PATCH", path, { spec: { users: user } });
          const { spec } = (await asTenant("GET", path)).body;
          return asTenant("PUT", path, application("Postgres", name, { ...spec, users: { ...spec.users, ...user } }));
        };
        const saved = { ...users };
        for (let turn = 0; isUpgrading; turn++) {
          const user = { [`user${turn % 20}`]: { password: `p${turn}` } };
          // An edit that fails is repeated, as a tenant would, so that the last word on each user is known.
          await waitFor("an edit", async () => (await save(user)).code === 200);
          Object.assign(saved, user);
        }
        return saved;
      };
      const editing = Promise.all(DATABASES.map(edit));
      try {
        for (let round = 0; round < 3; round++) {
          await platform.upgrade("application-definition-crd");
          await platform.upgrade("cozystack-api");
          await platform.restartServer();
        }
      } finally {
        isUpgrading = false;
      }
      for (const [index, saved] of (await editing).entries()) {
        expect(Object.keys(saved).length).toBeGreaterThan(5);
        expect((await asTenant("GET", pathOf("postgreses", DATABASES[index]))).body.spec.users).toEqual(saved);
      }
    });
  });

  test("after a rollback and uninstalling, the platform answers as before", async () => {
    const { spec } = (await asTenant("GET", pathOf("postgreses", "one"))).body;
    await platform.upgrade("postgres-rd");
    await waitFor("the way back", async () =>
      (await Promise.all(DATABASES.map(valuesOf))).every((values) => !Array.isArray(values.users)),
    );
    const { helm, hook } = await ours.uninstall();
    expect([helm.code, hook.code], helm.stderr + hook.stderr).toEqual([0, 0]);
    await ours.stop();
    expect(await holderOfApi(cluster)).toBe("cozystack-api");
    await waitFor("the API", async () => (await asTenant("GET", pathOf("postgreses", "one"))).code === 200);
    expect((await asTenant("GET", pathOf("postgreses", "one"))).body.spec).toEqual(spec);
    const after = await runTenantScript(cluster);
    // The lists hold the databases that were edited meanwhile.
    expect({ ...after, "Postgres: list": undefined }).toEqual({ ...before, "Postgres: list": undefined });
  });

  test("no definition had an event", async () => {
    expect(await versionsOfDefinitions()).toEqual(definitionVersions);
  });
}
