import { cpSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { formatYaml } from "../../src/authoring/files/format-yaml.js";
import { parseValues } from "../../src/values/yaml/index.js";
import { describeWith } from "../support/programs.js";
import { shopCharts, shopFolder } from "./convert/shop.js";
import { chartFile, contentsOf, object, withHelm, write } from "./packages.js";

async function builtShop(files = {}, options?) {
  const shop = shopFolder(files, options);
  expect(await shop.cozyschema("build shop")).toMatchObject({ code: 0 });
  return shop;
}

async function findingsOf(files, options?) {
  const shop = await builtShop(files, options);
  const { stdout } = await shop.cozyschema("check shop --count 20 -o json", { env: withHelm() });
  const { findings, samples } = JSON.parse(stdout);
  return { samples, lines: findings.map(({ severity, rule, message }) => `${severity} ${rule}: ${message}`) };
}

test("build writes no definition, and leaves the maintainer's schema alone", async () => {
  const schema = '{"if": {"required": ["debug"]}, "then": {"required": ["timeout"]}}';
  const shop = await builtShop({ "shop/values.schema.json": schema });
  expect(shop.read("shop/values.schema.json")).toBe(schema);
  expect(Object.keys(contentsOf(shop.cwd)).filter((name) => name.includes("cozyrds"))).toEqual([]);
});

describeWith(["helm"], "the guard of a standalone chart", () => {
  test.each(["", "disk: 2Gi\nports: []\nextra: {size: 1}", "_version: v1"])("lets %j through", async (values) => {
    const shop = await builtShop({ "v.yaml": values });
    expect(await shop.helm("template", "shop", "-f", "v.yaml")).toMatchObject({ code: 0 });
  });

  test.each([
    ["size: 2Gi\nlimits: {cpu: null}", "size is now disk; limits is now ceilings"],
    ["size: null", "size is now disk"],
    ["size: 2Gi\n_version: v1", "size is now disk"],
    ["ports: {db: {port: 1}}", "ports is now a list"],
    ["legacy: x", "legacy is gone"],
    ["_version: v1alpha1", "got _version=v1alpha1"],
  ])("stops %j, and says what to do", async (values, reason) => {
    const { code, stderr } = await (await builtShop({ "v.yaml": values })).helm("template", "shop", "-f", "v.yaml");
    expect([code, stderr]).toEqual([
      1,
      expect.stringContaining(`${reason}. Convert your values with: cozyschema convert`),
    ]);
  });

  test("does so in a subchart, and takes the converted file", async () => {
    const shop = await builtShop({ "top/Chart.yaml": chartFile("top"), "v.yaml": "shop: {size: 2Gi}\n" });
    cpSync(join(shop.cwd, "shop"), join(shop.cwd, "top/charts/shop"), { recursive: true });
    expect((await shop.helm("template", "top", "-f", "v.yaml")).stderr).toContain("size is now disk");
    await shop.convert("v.yaml --in-place");
    expect(await shop.got("top", "-f", "v.yaml")).toMatchObject({ disk: "2Gi" });
  });

  test("looks into lists and maps", async () => {
    const shop = shopFolder({ "v.yaml": "jobs: {a: [{}, {cmd: x, mode: fast}]}" });
    const jobs = (fields) => ({ type: "object", additionalProperties: { type: "array", items: object(fields) } });
    const add = (name, fields) => [
      name,
      shop.read(name).replace("    properties:\n", `$&      jobs: ${JSON.stringify(jobs(fields))}\n`),
    ];
    const mode = (...members) => ({ type: "string", enum: members });
    const [older, newer] = [
      add("shop/api/v1alpha1.yaml", { cmd: { type: "string" }, mode: mode("fast", "slow") }),
      add("shop/api/v1.yaml", { command: { type: "string" }, mode: mode("quick", "slow") }),
    ];
    const rules = ['{move: "jobs.*[].cmd", to: "jobs.*[].command"}', '{move: "jobs.*[].mode", values: {fast: quick}}'];
    write(shop.cwd, { [older[0]]: older[1] + rules.map((rule) => `      - ${rule}\n`).join(""), [newer[0]]: newer[1] });
    expect(await shop.cozyschema("build shop")).toMatchObject({ code: 0 });
    const { stderr } = await shop.helm("template", "shop", "-f", "v.yaml");
    expect(stderr).toContain("jobs.*[].cmd is now jobs.*[].command; jobs.*[].mode no longer takes fast");
  });
});

describeWith(["helm"], "check of a standalone chart", () => {
  const fields = ["replicas", "timeout", "debug", "disk", "ceilings", "ports"];
  const strict = (names, more = {}) => ({
    "shop/values.schema.json": JSON.stringify(
      object({ ...Object.fromEntries(names.map((name) => [name, {}])), ...more }, { additionalProperties: false }),
    ),
  });

  test("passes, with the files in ci/ as samples", async () => {
    const files = { ...strict(fields), "shop/.helmignore": "ci/\napi/samples/\n", "shop/ci/a.yaml": "disk: 2Gi\n" };
    expect(await findingsOf(files)).toEqual({ samples: 1, lines: [] });
  });

  test.each([
    [
      "a schema that lacks a new key",
      strict(fields.with(3, "size")),
      {},
      /^error .*refuses disk in values that are converted/,
    ],
    [
      "a unit test with an old key",
      { "shop/tests/a_test.yaml": "suite: a\ntests:\n  - it: works\n    set: {size: 1Gi}\n" },
      {},
      /^warning unit-test: this test sets size as v1alpha1 does/,
    ],
    ["a schema with the old shape", strict(fields, { ports: { type: "object" } }), {}, /^error .*refuses ports /],
    ["a schema that refuses a stamp", strict(fields), { milliseconds: true }, /^error .*refuses _version /],
    [
      "a value that changes its meaning",
      {},
      { milliseconds: true },
      /^warning .*the same timeout means something else/,
    ],
    [
      "a .helmignore that hides api/",
      { "shop/.helmignore": "ap*/\n" },
      {},
      /^error .*keeps api\/v1.yaml, api\/v1alpha1.yaml out/,
    ],
    ["an old key in values.yaml", { "shop/values.yaml": "size: 1Gi\n" }, {}, /^error .*guard would stop every install/],
    [
      "an old file in ci/",
      { "shop/ci/a.yaml": "size: 2Gi\n" },
      {},
      /^warning sample: .*size is written as in v1alpha1/,
    ],
    ["an invalid file in ci/", { "shop/ci/a.yaml": "disk: 2\n" }, {}, /^error sample: invalid in v1/],
  ])("finds %s", async (_, files, options, line) => {
    expect((await findingsOf(files, options)).lines).toContainEqual(expect.stringMatching(line));
  });

  test.each([
    [
      "another value than the default",
      "v3",
      [expect.stringMatching(/^warning standalone: the conversion adds version /)],
    ],
    ["the default", "v4", []],
  ])("judges a rule that adds %s", async (_, value, lines) => {
    const charts = shopCharts();
    const newer = parseValues(charts["shop/api/v1.yaml"]);
    newer.spec.schema.properties.version = { type: "string", default: "v4" };
    const files = {
      "shop/api/v1.yaml": formatYaml(newer),
      "shop/api/v1alpha1.yaml": `${charts["shop/api/v1alpha1.yaml"]}      - {add: version, value: ${value}}\n`,
      "shop/values.yaml": `${charts["shop/values.yaml"]}version: v4\n`,
    };
    expect((await findingsOf(files)).lines).toEqual(lines);
  });

  test.each([
    ["a key that the schema does not name", "{move: extra.a, to: extra.b}", [expect.stringMatching(/moves extra.a, /)]],
    ["what an earlier rule has moved", "{move: disk, to: on.way}, {move: on.way, to: disk}", []],
  ])("judges a rule that moves %s", async (_, rules, lines) => {
    const older = parseValues(shopCharts()["shop/api/v1alpha1.yaml"]);
    older.spec.conversion.rules.push(...parseValues(`rules: [${rules}]`).rules);
    expect((await findingsOf({ "shop/api/v1alpha1.yaml": formatYaml(older) })).lines).toEqual(lines);
  });

  test("does not take a comment inside a renamed object for an old example", async () => {
    const prose =
      "ceilings:\n  cpu: 100m\n    # Set it for:\n    # - large nodes\n    # - small ones\n  memory: 64Mi\n";
    const values = shopCharts()["shop/values.yaml"].replace(/ceilings: .*\n/, prose);
    expect((await findingsOf({ "shop/values.yaml": values })).lines).toEqual([]);
  });

  test("takes a changed default as meant", async () => {
    expect((await findingsOf({}, { disk: "5Gi" })).lines).toEqual([]);
  });
});
