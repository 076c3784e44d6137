import { readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { planBuild } from "../../src/authoring/build/build.js";
import { writeFiles } from "../../src/authoring/files/write-files.js";
import { parseDefinition } from "../../src/definitions/definition.js";
import { openPackage } from "../../src/definitions/package.js";
import { parseValues, writeYaml } from "../../src/values/yaml/index.js";
import { scratchFolder } from "../support/files.js";
import { describeWith } from "../support/programs.js";
import { cozyschema } from "../support/run.js";
import * as packages from "./packages.js";

const { chartFile, contentsOf, example, helmTemplate, object, scratchPackage, twoVersions, versionFile, write } =
  packages;
const build = async (dir, options = {}) => writeFiles((await planBuild(dir, options)).stale);

const size = { size: { type: "integer", default: 1 } };
const oneVersion = {
  "Chart.yaml": chartFile(),
  "api/v1alpha1.yaml": versionFile("v1alpha1", object(size), { storage: true }),
};
const versioned = {
  "Chart.yaml": chartFile(),
  ...twoVersions({ size: { type: "string" } }, size, { to: "size: {{ .size }}\n", from: "size: {{ .size }}\n" }),
};
const definition = `# Ours.
apiVersion: cozystack.io/v1alpha1
kind: ApplicationDefinition
metadata: {name: shop}
spec:
  application:
    kind: Store   # Not Shop.
    singular: store
    plural: stores
    openAPISchema: |-
      {}

  # Kept too.
  release:
    prefix: ''
`;

test("the example's generated files are fresh", async () => {
  expect(await cozyschema(["build", example, "--check"])).toMatchObject({ code: 0, stdout: "" });
});

describe("the definition", () => {
  test("is made for a package that has none, with or without a chart", async () => {
    const dir = scratchPackage(twoVersions(size, size));
    await build(dir);
    const files = contentsOf(dir);
    expect(Object.keys(files).sort()).toEqual(["api/v1.yaml", "api/v1alpha1.yaml", "cozyrds/shop.yaml"]);
    const { kind, plural, converter } = parseDefinition(parseValues(files["cozyrds/shop.yaml"]));
    expect([kind, plural, converter.storageVersion, converter.legacyDefault]).toEqual([
      "Shop",
      "shops",
      "v1",
      "v1alpha1",
    ]);
  });

  test("is found in a Cozystack checkout, and keeps what is not ours", async () => {
    const path = "packages/system/shop-rd/cozyrds/shop.yaml";
    const root = scratchFolder({ [path]: definition });
    const dir = write(join(root, "packages/apps/shop"), versioned);
    await build(dir);
    const text = contentsOf(root)[path];
    const [head, tail] = definition.split("      {}\n");
    expect(text.startsWith(head) && text.endsWith(tail)).toBe(true);
    const { application } = parseValues(text).spec;
    expect(JSON.parse(application.openAPISchema)).toEqual(object({ size: { type: "string" } }));
    expect(application.versions.map(({ name }) => name)).toEqual(["v1alpha1", "v1"]);

    rmSync(join(dir, "api/v1.yaml"));
    await build(write(dir, oneVersion));
    expect(contentsOf(root)[path]).toBe(`${head}      ${JSON.stringify(object(size))}\n${tail}`);
  });

  test.each([
    ["is another kind of file", "kind: ConfigMap\n", "holds no ApplicationDefinition"],
    ["does not parse", "a: [\n", "shop.yaml:"],
    ["could not be served", definition.replace("stores", "Stores"), "spec.application.plural must be"],
  ])("that %s stops the build before any file is written", async (_fault, text, message) => {
    const dir = scratchPackage({ ...versioned, "cozyrds/shop.yaml": text });
    const before = contentsOf(dir);
    expect(await cozyschema(["build", dir])).toMatchObject({ code: 1, stderr: expect.stringContaining(message) });
    expect(contentsOf(dir)).toEqual(before);
  });
});

test("--check shows a diff and writes nothing", async () => {
  const dir = scratchPackage(versioned);
  const stale = await cozyschema(["build", dir, "--check"]);
  expect(stale).toMatchObject({ code: 1, stdout: expect.stringContaining("+  cozystack.io/expectsVersion: v1\n") });
  expect(contentsOf(dir)).toEqual(versioned);
  await build(dir);
  expect(contentsOf(dir)["Chart.yaml"]).toBe(`${chartFile()}annotations:\n  cozystack.io/expectsVersion: v1\n`);
  expect((await planBuild(dir, {})).stale).toEqual([]);
});

test("one version has a guard only on request, and keeps it until told otherwise", async () => {
  const dir = scratchPackage(oneVersion);
  await build(dir);
  const plain = contentsOf(dir);
  expect(JSON.parse(plain["values.schema.json"])).toEqual(object(size));
  expect(plain["Chart.yaml"]).toBe(chartFile());
  expect(Object.keys(plain).filter((name) => name.startsWith("templates"))).toEqual([]);

  await cozyschema(["build", dir, "--guard"]);
  expect(contentsOf(dir)["Chart.yaml"]).toContain("expectsVersion: v1alpha1");
  expect(await cozyschema(["build", dir, "--check"])).toMatchObject({ code: 0 });
  await cozyschema(["build", dir, "--no-guard"]);
  expect(contentsOf(dir)).toEqual(plain);
  expect(await cozyschema(["build", scratchPackage(versioned), "--no-guard"])).toMatchObject({ code: 2 });
});

test("--import takes a generator's schema, and a second run of the pipeline changes nothing", async () => {
  const dir = scratchPackage({ ...versioned, "api/v1.yaml": `# Mine.\n${versioned["api/v1.yaml"]}` });
  const file = join(dir, "values.schema.json");
  const generated = object({ zone: { description: "a < b", type: ["string", "null"] }, ...size });
  const pipeline = () => build(write(dir, { "values.schema.json": JSON.stringify(generated) }), { import: file });
  await pipeline();
  const first = contentsOf(dir);
  expect(first["api/v1.yaml"]).toMatch(/^# Mine\.\n[^]*zone:/);
  expect(JSON.parse(first["values.schema.json"]).then).toEqual(generated);
  await pipeline();
  expect(contentsOf(dir)).toEqual(first);
  expect((await planBuild(dir, { import: file })).stale).toEqual([]);
  expect((await planBuild(dir, {})).stale).toEqual([]);
});

describeWith(["helm"], "the guard", () => {
  const refusal = (version) => `chart shop@1.2.3 expects _version=v1, got _version=${version}`;

  test("lets the example render migrated values, and no others", async () => {
    const old = readFileSync(join(example, "api/samples/v1alpha1/shop.yaml"), "utf8");
    const { stored } = (await openPackage(example)).converter.migrate({ values: parseValues(old) }, "v1");
    const migrated = await helmTemplate(example, writeYaml(stored.values));
    expect(migrated).toMatchObject({ code: 0, stdout: expect.stringContaining('max_connections: "200"') });
    expect((await helmTemplate(example, old)).stderr).toContain(
      "chart postgres@1.0.0 expects _version=v1, got _version=<unset>",
    );
  });

  test("speaks before the schema and before any template, however deep", async () => {
    const failing = '{{ fail "too early" }}';
    const dir = scratchPackage({ ...versioned, "templates/zzz.yaml": failing });
    await build(dir);
    expect((await helmTemplate(dir, "size: large")).stderr).toContain(refusal("<unset>"));
    await build(write(dir, { "templates/zzz/a/b/c/z.yaml": failing }));
    expect((await helmTemplate(dir, "size: large\n_version: v1alpha1")).stderr).toContain(refusal("v1alpha1"));
    expect((await helmTemplate(dir, "size: large\n_version: v1")).stderr).toContain("want integer");
    expect(Object.keys(contentsOf(dir)).filter((name) => name.endsWith("cozystack-version.yaml"))).toHaveLength(1);
  });

  test("of one version accepts values with no _version, and a closed schema accepts the platform's keys", async () => {
    const schema = object(
      {
        size: { type: "integer", minimum: 0, exclusiveMinimum: true },
        zones: { type: "array", items: { type: "string", nullable: true } },
      },
      { additionalProperties: false },
    );
    const dir = scratchPackage({
      ...oneVersion,
      "api/v1alpha1.yaml": versionFile("v1alpha1", schema, { storage: true }),
    });
    await build(dir, { guard: true });
    const codes = ["zones: [null]", "_version: v1alpha1\n_cluster: {a: b}", "typo: 1", "size: 0"].map(
      async (values) => (await helmTemplate(dir, values)).code,
    );
    expect(await Promise.all(codes)).toEqual([0, 0, 1, 1]);
    expect((await helmTemplate(dir, "_version: v1")).stderr).toContain("expects _version=v1alpha1, got _version=v1");
  });

  test("and a closed schema accept the keys that Helm adds for a parent and for subcharts", async () => {
    const parent = scratchPackage({ "Chart.yaml": chartFile("mall") });
    const dir = write(join(parent, "charts/shop"), {
      ...oneVersion,
      "api/v1alpha1.yaml": versionFile("v1alpha1", object(size, { additionalProperties: false }), { storage: true }),
      "charts/linked/Chart.yaml": `${chartFile("cozy-lib")}type: library\n`,
    });
    await build(dir, { guard: true });
    expect(await helmTemplate(parent, "shop: {size: 2}")).toMatchObject({ code: 0 });
    expect((await helmTemplate(parent, "shop: {globals: 2}")).stderr).toContain("'globals' not allowed");
    expect(await planBuild(dir, { import: join(dir, "values.schema.json") })).toMatchObject({ stale: [], notes: [] });
  });

  test("of a subchart refuses only a wrong _version", async () => {
    const parent = scratchPackage({ "Chart.yaml": chartFile("mall") });
    await build(write(join(parent, "charts/shop"), versioned));
    expect(await helmTemplate(parent, "shop: {size: 2}")).toMatchObject({ code: 0 });
    expect((await helmTemplate(parent, "shop: {_version: v1alpha1}")).stderr).toContain(refusal("v1alpha1"));
  });
});
