import { chmodSync, readFileSync, writeFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { expect, test } from "vitest";
import { loadKubeconfig } from "../../src/kube/kubeconfig.js";
import { scratchFolder } from "../support/files.js";

const PEM = "-----BEGIN CERTIFICATE-----\n";

function config(user = {}, cluster = {}) {
  return JSON.stringify({
    "current-context": "main",
    contexts: [{ name: "main", context: { cluster: "c", user: "u" } }],
    clusters: [{ name: "c", cluster: { server: "https://127.0.0.1:1", ...cluster } }],
    users: [{ name: "u", user }],
  });
}

function load(files, context?) {
  const folder = scratchFolder(files);
  return { folder, ...loadKubeconfig({ kubeconfig: join(folder, "config"), context }) };
}

test("in a KUBECONFIG list the first file wins, and paths start at the file that holds them", async () => {
  const folder = scratchFolder({
    first:
      "current-context: mine\ncontexts: [{name: mine, context: {cluster: c, user: u, namespace: team}}]\nusers: [{name: u, user: {token: one}}]",
    "other/second": config({ token: "two" }, { "certificate-authority": "ca.crt" }),
    "other/ca.crt": PEM,
  });
  const env = { KUBECONFIG: ["absent", "first", "other/second"].map((name) => join(folder, name)).join(delimiter) };
  const { connection, namespace } = loadKubeconfig({}, { env });
  expect([namespace, connection.certificateAuthority]).toEqual(["team", PEM]);
  expect(await connection.credentials()).toEqual({ authorization: "Bearer one" });
  expect(loadKubeconfig({ context: "main" }, { env }).namespace).toBe("default");
});

test("a pod's account is used only when there is no kubeconfig, and a refused token is read again", async () => {
  const serviceAccountFolder = scratchFolder({ token: "old\n", "ca.crt": PEM, namespace: "cozy-system" });
  const env = { HOME: scratchFolder(), KUBERNETES_SERVICE_HOST: "::1", KUBERNETES_SERVICE_PORT: "1" };
  const { connection, namespace } = loadKubeconfig({}, { env, serviceAccountFolder });
  expect([connection.server, namespace]).toEqual(["https://[::1]:1", "cozy-system"]);
  const old = await connection.credentials();
  writeFileSync(join(serviceAccountFolder, "token"), "new");
  expect(await connection.credentials()).toEqual({ authorization: "Bearer old" });
  expect(await connection.credentials(old)).toEqual({ authorization: "Bearer new" });

  expect(() => loadKubeconfig({ context: "x" }, { env, serviceAccountFolder })).toThrow("found no cluster in");
  env.HOME = scratchFolder({ ".kube/config": config() });
  expect(loadKubeconfig({}, { env, serviceAccountFolder }).connection.server).toBe("https://127.0.0.1:1");
});

test("credentials are never sent without TLS", () => {
  expect(
    load({ config: config({ token: "t" }, { server: "http://127.0.0.1:1" }) }).connection.credentials,
  ).toBeUndefined();
});

function withPlugin(script, exec = {}) {
  const apiVersion = "client.authentication.k8s.io/v1";
  const loaded = load({
    config: config({ exec: { apiVersion, command: "./plugin", interactiveMode: "Never", ...exec } }),
    plugin: `#!/bin/sh\necho "$KUBERNETES_EXEC_INFO" >> "$0.calls"\n${script}\n`,
  });
  chmodSync(join(loaded.folder, "plugin"), 0o755);
  const calls = () => readFileSync(join(loaded.folder, "plugin.calls"), "utf8").trim().split("\n");
  return { credentials: loaded.connection.credentials, calls };
}

test.each([
  ["2999-01-01T00:00:00Z", 1],
  ["2001-01-01T00:00:00Z", 2],
])("an exec plugin whose token expires at %s runs %i times", async (expiry, runs) => {
  const { credentials, calls } = withPlugin(
    `echo '{"status":{"token":"'$1$TAIL'","expirationTimestamp":"${expiry}"}}'`,
    {
      args: ["head"],
      env: [{ name: "TAIL", value: "tail" }],
      provideClusterInfo: true,
    },
  );
  await Promise.all([credentials(), credentials()]);
  expect(await credentials()).toEqual({ authorization: "Bearer headtail" });
  expect(calls()).toHaveLength(runs);
  expect(JSON.parse(calls()[0]).spec).toMatchObject({ interactive: false, cluster: { server: "https://127.0.0.1:1" } });
});

test.each([
  ["exit 3", {}, "./plugin failed (exit code 3)"],
  ["echo hunter2", {}, "./plugin did not print an ExecCredential with a token or certificate"],
  ["", { command: "./absent", installHint: "Install it." }, "cannot run ./absent: Install it."],
])("a plugin that fails is reported: %s %j", async (script, exec, message) => {
  await expect(withPlugin(script, exec).credentials()).rejects.toThrow(`config: user "u": ${message}`);
});

test.each([
  [{}, undefined, "config: no such file"],
  [{ config: "" }, undefined, "found no cluster in"],
  [{ config: "a: [\n" }, undefined, /config:\d+/],
  [{ config: config() }, "mian", /there is no context "mian" in .*; did you mean "main"\?/],
  [{ config: config({ token: 1 }) }, undefined, 'user "u": token must be a string'],
  [{ config: config({ "client-certificate-data": btoa(PEM) }) }, undefined, "must be given together"],
  [{ config: config({ "auth-provider": { name: "oidc" } }) }, undefined, "use an exec plugin"],
  [{ config: config({}, { "certificate-authority-data": "!" }) }, undefined, "is not in PEM form"],
  [{ config: config({}, { server: "ftp://x" }) }, undefined, "not an http or https URL"],
  [{ config: config({}, { "proxy-url": "http://127.0.0.1:1" }) }, undefined, "proxy-url is not supported"],
])("a bad kubeconfig is explained (%#)", (files, context, message) => {
  expect(() => load(files, context)).toThrow(message);
});
