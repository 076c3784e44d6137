import { cpSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { createAuthority, issueCertificate } from "../../src/kube/certificates.js";
import { block } from "../docs/pages.js";
import { openTerminal } from "../docs/terminal.js";
import { type Cluster, startCluster, waitFor } from "../support/cluster.js";
import { repository } from "../support/files.js";
import { describeWith } from "../support/programs.js";
import { clusterEndpoint, GROUP, installCrds, raw, type Serve, startServe } from "../support/serve.js";
import { widget, widgetDefinition, widgetPath, WIDGETS } from "./widget.js";

const RBAC = "rbac.authorization.k8s.io";
const ADMISSION = "admissionregistration.k8s.io";

/** Runs the commands of docs/server.md, so that the server is tested with no more rights than the page gives it. */
async function grantDocumentedRights(cluster: Cluster) {
  const terminal = openTerminal(join(cluster.folder, "operator"));
  cpSync(join(repository, "charts"), join(terminal.cwd, "charts"), { recursive: true });
  cpSync(cluster.kubeconfig, join(terminal.home, ".kube/config"));
  await terminal.run(block("server", "templates/role.yaml").replaceAll("cozy-system", "default"));
}

describeWith(["etcd", "kube-apiserver", "kubectl", "helm"], "access to the server", () => {
  let cluster: Cluster;
  let serve: Serve;
  const collection = widgetPath("default");
  const admin = { "X-Remote-User": "admin", "X-Remote-Group": "system:masters" };

  beforeAll(async () => {
    cluster = await startCluster();
    await installCrds(cluster);
    await grantDocumentedRights(cluster);
    await cluster.apply((await widgetDefinition()).object);
    const token = (await cluster.kubectl(["create", "token", "cozyschema"])).stdout;
    const kubeconfig = cluster.writeKubeconfig("server", { token });
    serve = await startServe(cluster, { resources: WIDGETS, kubeconfig, flags: ["--waive-admission", "waived"] });
    await cluster.client.request({ method: "POST", path: collection, body: widget("a") });
  });
  afterAll(async () => {
    await serve?.stop("SIGKILL");
    await cluster?.stop();
  });

  async function presenting(authority, commonName: string) {
    const { certificate, key } = await issueCertificate(authority, { commonName });
    return { ...serve.direct, tls: { ...serve.direct.tls, cert: certificate, key } };
  }
  async function grant(name: string, subject: object, rule: object) {
    const metadata = { name, namespace: "default" };
    await cluster.apply([
      {
        apiVersion: `${RBAC}/v1`,
        kind: "Role",
        metadata,
        rules: [{ apiGroups: [GROUP], resources: ["widgets"], ...rule }],
      },
      {
        apiVersion: `${RBAC}/v1`,
        kind: "RoleBinding",
        metadata,
        subjects: [subject],
        roleRef: { apiGroup: RBAC, kind: "Role", name },
      },
    ]);
  }

  test("only the front proxy's certificate can name a user", async () => {
    const codeWith = async (authority, name: string) =>
      (await raw(await presenting(authority, name), "GET", collection, { headers: admin })).code;
    expect(await codeWith(cluster.frontProxy.authority, "front-proxy-client")).toBe(200);
    expect(await codeWith(cluster.frontProxy.authority, "someone-else")).toBe(401);
    expect(await codeWith(cluster.authority, "front-proxy-client")).toBe(401);
    expect(await codeWith(await createAuthority("front-proxy-ca"), "front-proxy-client")).toBe(401);
  });

  test("a forwarded user is authorized here too, with groups that may hold commas", async () => {
    const proxy = await presenting(cluster.frontProxy.authority, "front-proxy-client");
    const codeAs = async (...groups: string[]) => {
      return (
        await raw(proxy, "GET", collection, { headers: { "X-Remote-User": "someone", "X-Remote-Group": groups } })
      ).code;
    };
    expect(await codeAs("guests, system:masters")).toBe(403);
    await grant("commas", { kind: "Group", name: "ou=a,o=b" }, { verbs: ["list"] });
    await waitFor("the role", async () => (await codeAs("guests", "ou=a,o=b")) === 200);
  });

  test("a token is reviewed, and its holder gets exactly what RBAC gives", async () => {
    const codeOf = async (token: string, method: string, path: string) =>
      (await raw({ ...serve.direct, token }, method, path, { headers: admin })).code;
    const { tenant } = cluster.tokens;
    expect(await codeOf("unknown", "GET", collection)).toBe(401);
    await grant("one", { kind: "User", name: "tenant" }, { verbs: ["get", "list"], resourceNames: ["a"] });
    await waitFor("the role", async () => (await codeOf(tenant, "GET", `${collection}/a`)) === 200);
    expect(await codeOf(tenant, "GET", `${collection}?fieldSelector=metadata.name%3Da`)).toBe(200);
    for (const path of [
      collection,
      `${collection}/b`,
      `${collection}?watch=true`,
      widgetPath("kube-system", "a"),
      "/metrics",
    ]) {
      expect(await codeOf(tenant, "GET", path), path).toBe(403);
    }
    expect(await codeOf(tenant, "DELETE", `${collection}/a`)).toBe(403);
    expect(await codeOf(cluster.tokens.admin, "GET", "/metrics")).toBe(200);
  });

  describe("a policy whose parameters we may not read", () => {
    const rule = { apiGroups: [GROUP], apiVersions: ["v1"], resources: ["widgets"], operations: ["CREATE", "UPDATE"] };
    const bound = (name: string, kind: string) => [
      {
        apiVersion: `${ADMISSION}/v1`,
        kind: "ValidatingAdmissionPolicy",
        metadata: { name },
        spec: {
          failurePolicy: "Ignore",
          paramKind: { apiVersion: "v1", kind },
          matchConstraints: { resourceRules: [rule] },
          validations: [{ expression: "false" }],
        },
      },
      {
        apiVersion: `${ADMISSION}/v1`,
        kind: "ValidatingAdmissionPolicyBinding",
        metadata: { name },
        spec: { policyName: name, validationActions: ["Deny"], paramRef: { name, parameterNotFoundAction: "Allow" } },
      },
    ];
    const tryTo = (method: string, path: string, body?: object) =>
      raw(clusterEndpoint(cluster), method, `${collection}${path}?dryRun=All`, { body });
    const create = () => tryTo("POST", "", widget("b"));

    test("stops the writes that it covers, until it goes or is waived", async () => {
      await cluster.apply([
        ...bound("readable", "ConfigMap"),
        ...bound("waived", "Secret"),
        ...bound("hosts", "Secret"),
      ]);
      await waitFor("the refusal", async () => (await create()).code === 403);
      expect((await create()).body.message).toMatch(/Policy "hosts" .* which are secrets; .* --waive-admission hosts/);
      expect((await tryTo("PATCH", "/a", { spec: { size: 2 } })).code).toBe(403);
      expect([(await tryTo("GET", "/a")).code, (await tryTo("DELETE", "/a")).code]).toEqual([200, 200]);
      await cluster.kubectl(["delete", "validatingadmissionpolicy", "hosts"]);
      await waitFor("writes to work", async () => (await create()).code === 201);
    });
  });

  test("the documented rights are enough", () => {
    expect(serve.stderr()).not.toMatch(/"level":"(warn|error)"/);
  });

  test("while kube-apiserver is down nobody new is let in, and afterwards all is well without a restart", async () => {
    await cluster.restartApiServer(async () => {
      const answer = await raw({ ...serve.direct, token: "unseen" }, "GET", collection);
      expect(answer).toMatchObject({
        code: 503,
        body: { message: expect.stringContaining("access cannot be checked") },
      });
      expect((await raw(serve.direct, "GET", "/livez")).code).toBe(200);
    });
    await serve.waitFor(
      "the API",
      async () => (await raw(clusterEndpoint(cluster), "POST", collection, { body: widget("c") })).code === 201,
    );
  });
});
