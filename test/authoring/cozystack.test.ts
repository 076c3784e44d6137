import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { parseValues } from "../../src/values/yaml/index.js";
import { cozyschema } from "../support/run.js";
import { chartFile, contentsOf, object, scratchPackage, twoVersions, versionFile, write } from "./packages.js";

const replicas = { replicas: { type: "integer", default: 1 } };
const chart = { "Chart.yaml": chartFile(), "values.yaml": "replicas: 1\n" };
const read = (dir: string, file: string) => parseValues(readFileSync(join(dir, file), "utf8"));
const VERSIONS_FILE = "cozyrds/shop-versions.yaml";

async function succeed(...args: string[]) {
  const { code, stderr } = await cozyschema(args);
  expect(code, stderr).toBe(0);
}

test("build --cozystack moves the versions beside the definition, and --no-cozystack moves them back", async () => {
  const dir = scratchPackage({ ...chart, ...twoVersions(replicas, replicas) });
  await succeed("build", dir);
  const inline = contentsOf(dir);
  const { legacyDefault, versions, ...rest } = read(dir, "cozyrds/shop.yaml").spec.application;

  await succeed("build", dir, "--cozystack");
  expect(read(dir, "cozyrds/shop.yaml").spec.application).toEqual(rest);
  expect(read(dir, VERSIONS_FILE)).toEqual({
    apiVersion: "cozystack.io/v1alpha1",
    kind: "ApplicationVersions",
    metadata: { name: "shop" },
    spec: { legacyDefault, versions },
  });
  await succeed("build", dir, "--check");

  await succeed("build", dir, "--no-cozystack");
  expect(contentsOf(dir)).toEqual(inline);
});

test("a package with one version needs no ApplicationVersions, and bump remembers the mode", async () => {
  const dir = scratchPackage({
    ...chart,
    "api/v1alpha1.yaml": versionFile("v1alpha1", object(replicas), { storage: true }),
  });
  await succeed("build", dir, "--cozystack");
  expect(existsSync(join(dir, VERSIONS_FILE))).toBe(false);
  const definition = contentsOf(dir)["cozyrds/shop.yaml"];

  await succeed("bump", dir, "v1");
  expect(read(dir, VERSIONS_FILE).spec.versions.map(({ name }) => name)).toEqual(["v1alpha1", "v1"]);
  expect(contentsOf(dir)["cozyrds/shop.yaml"]).toBe(definition);
});

const inMode = (mode: string, text: string) =>
  text.replace("name: shop", `$&\n  annotations: { cozystack.io/mode: ${mode} }`);
const later = versionFile("v1", object(replicas), { storage: true });
const first = (more: object) => versionFile("v1alpha1", object(replicas), more);
const tenant = JSON.stringify({
  kind: "ApplicationDefinition",
  metadata: { name: "shop" },
  spec: { application: { kind: "Tenant", singular: "tenant", plural: "tenants" } },
});

test.each([
  ["no v1alpha1", {}, /v1\.yaml:\d+:\d+.* v1alpha1 must stay served/],
  [
    "v1alpha1 not served",
    { "api/v1alpha1.yaml": first({ served: false }) },
    /v1alpha1\.yaml:\d+:\d+.* must stay served/,
  ],
  ["Tenant", { "api/v1alpha1.yaml": first({}), "cozyrds/shop.yaml": tenant }, /Tenant cannot have versions/],
  [
    "another legacyDefault",
    {
      "api/v1alpha1.yaml": first({}),
      "api/v1beta1.yaml": versionFile("v1beta1", object(replicas), { legacyDefault: true }),
    },
    /v1alpha1 must stay legacyDefault/,
  ],
  ["two modes", { "api/v1alpha1.yaml": inMode("standalone", first({})) }, /must be cozystack, as in .*v1\.yaml/],
  ["a misspelt mode", { "api/v1alpha1.yaml": inMode("cosystack", first({})) }, /must be cozystack or standalone/],
])("build and check refuse a package for Cozystack with %s", async (_, files, why) => {
  const dir = scratchPackage({ ...chart, "api/v1.yaml": inMode("cozystack", later), ...files });
  const before = contentsOf(dir);
  for (const command of ["build", "check"]) {
    const { code, stdout, stderr } = await cozyschema([command, dir]);
    expect([command, code, stdout + stderr]).toEqual([command, 1, expect.stringMatching(why)]);
  }
  expect(contentsOf(dir)).toEqual(before);
});

test("another file in the place of the ApplicationVersions is neither replaced nor removed", async () => {
  const dir = scratchPackage({ ...chart, ...twoVersions(replicas, replicas) });
  write(dir, { [VERSIONS_FILE]: "kind: ConfigMap\n" });
  await succeed("build", dir);
  expect((await cozyschema(["build", dir, "--cozystack"])).stderr).toContain("holds something else");
  expect(contentsOf(dir)[VERSIONS_FILE]).toBe("kind: ConfigMap\n");
});
