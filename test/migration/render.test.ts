import { join } from "node:path";
import { afterAll, beforeAll, expect, it } from "vitest";
import { withHelm } from "../authoring/packages.js";
import { publishArtifact, startArtifactServer, tarball } from "../support/broker.js";
import { type Cluster, startCluster } from "../support/cluster.js";
import { scratchFolder } from "../support/files.js";
import { describeWith } from "../support/programs.js";
import { cozyschema } from "../support/run.js";
import { installCrds } from "../support/serve.js";
import { rolesChart, rolesDefinition, rolesPackage, rolesRelease } from "./roles.js";

const SECRET = `apiVersion: v1
kind: Secret
metadata: { name: {{ .Release.Name }} }
stringData: { login: {{ printf "%v@%v" .Values.password (required "no _site" .Values._site) | quote }} }
`;
const chart = async (which, secret = SECRET) => ({ ...(await rolesChart(which)), "templates/secret.yaml": secret });
const packaged = (files) =>
  tarball(Object.fromEntries(Object.entries(files).map(([path, text]) => [`roles/${path}`, text])));

describeWith(["etcd", "kube-apiserver", "kubectl", "helm"], "migrate --dry-run --render", () => {
  let cluster: Cluster;
  let files: Awaited<ReturnType<typeof startArtifactServer>>;
  const offer = async (which) => publishArtifact(cluster.client, "Roles", files.offer(packaged(await chart(which))));
  const render = (...args: string[]) =>
    cozyschema(["migrate", "--dry-run", "--render", ...args, `--kubeconfig=${cluster.kubeconfig}`], {
      env: withHelm(),
    });

  beforeAll(async () => {
    cluster = await startCluster({ crds: ["helmreleases", "externalartifacts"] });
    files = await startArtifactServer();
    await installCrds(cluster);
    const metadata = { namespace: "default", name: "cozystack-values" };
    const valuesFrom = [{ kind: "Secret", name: "cozystack-values" }];
    const roles = { admin: ["ann"], readonly: ["rob"] };
    await cluster.apply([
      rolesDefinition("old"),
      { apiVersion: "v1", kind: "Secret", metadata, stringData: { "values.yaml": "_site: here" } },
      rolesRelease("a", { roles, password: "hunter2" }, { spec: { valuesFrom } }),
      rolesRelease("b", { roles, password: "hunter2", connections: 300 }, { spec: { valuesFrom } }),
    ]);
    await offer("guarded");
  });
  afterAll(async () => {
    files?.stop();
    await cluster?.stop();
  });

  it("passes a packaged chart that renders the same, and names the release that could not come back", async () => {
    const folder = scratchFolder({ "roles.tgz": packaged({ ...(await chart("v1")), ...rolesPackage("right") }) });
    const { code, stdout, stderr } = await render("--package", join(folder, "roles.tgz"));
    expect({ code, stderr }).toEqual({ code: 0, stderr: "" });
    expect(stdout).toContain("Roles: 2 of 2 would render the same");
    expect(stdout).toMatch(
      /roles-b +pending +it could not come back to v1alpha1 once it has been edited: .*connections/,
    );
    expect(stdout).not.toMatch(/roles-a|guard/);
  });

  it("groups what would change, and shows no Secret's data", async () => {
    const changed = await chart("v1", SECRET.replace("@", ":"));
    const { code, stdout } = await render("--package", scratchFolder({ ...changed, ...rolesPackage("swapped") }));
    expect(code).toBe(1);
    expect(stdout).toContain("for default/roles-a and 1 more, the manifests would change");
    expect(stdout).toMatch(/data.admins.*"ann".*"rob"/);
    expect(stdout).toContain("Secret/roles-a");
    expect(stdout).not.toContain("hunter2");
  });

  it("takes a definition with its chart, and reports one that fails", async () => {
    const failing = scratchFolder(await chart("v1", '{{ fail "not today" }}'));
    const definition = join(scratchFolder({ "roles.yaml": JSON.stringify(rolesDefinition("right")) }), "roles.yaml");
    const { code, stdout } = await render("--package", definition, "--chart", failing, "--output=json");
    const details = [expect.stringContaining("not today")];
    expect(JSON.parse(stdout).kinds[0].renders.groups).toMatchObject([
      { outcome: "new-fails", releases: { length: 2 }, details },
    ]);
    expect(code).toBe(1);
    expect(await render("--package", definition)).toMatchObject({
      code: 2,
      stderr: expect.stringContaining("--chart"),
    });
  });

  it("warns of an old chart with no guard, and takes a copy of one that it cannot download", async () => {
    await offer("unguarded");
    files.files.clear();
    const pkg = scratchFolder({ ...(await chart("v1")), ...rolesPackage("right") });
    expect(await render("--package", pkg)).toMatchObject({ code: 1, stderr: expect.stringContaining("--old-chart") });
    const { code, stdout } = await render("--package", pkg, "--old-chart", scratchFolder(await chart("unguarded")));
    expect({ code, stdout }).toEqual({
      code: 0,
      stdout: expect.stringContaining("warning: the old chart has no guard"),
    });
  });
});
