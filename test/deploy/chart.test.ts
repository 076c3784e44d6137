import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { parseValues, parseYamlDocuments } from "../../src/values/yaml/index.js";
import { repository } from "../support/files.js";
import { describeWith, programPath } from "../support/programs.js";
import { cozyschema, run } from "../support/run.js";

const chart = join(repository, "charts/cozyschema");
const read = (file: string) => readFileSync(join(chart, file), "utf8");

test.each([
  ["files/crds.yaml", "crds"],
  ["files/cozystack-crds.yaml", "crds --cozystack"],
])("the chart's %s is the output of `cozyschema %s`", async (file, command) => {
  const advice = `run: node bin/cozyschema.js ${command} > charts/cozyschema/${file}`;
  expect(read(file), advice).toBe((await cozyschema(command.split(" "))).stdout);
});

test("the chart has the version of the package", () => {
  const { version } = JSON.parse(read("../../package.json"));
  expect(parseValues(read("Chart.yaml"))).toMatchObject({ version, appVersion: version });
});

test("the manual names every value", () => {
  const page = read("../../docs/install.md");
  expect(Object.keys(parseValues(read("values.yaml"))).filter((key) => !page.includes(`\`${key}`))).toEqual([]);
});

describeWith(["helm"], "the rendered chart", () => {
  const helm = (...args: string[]) => run(programPath("helm"), args);
  async function render(values: object, name = "cozyschema") {
    const input = JSON.stringify(values);
    const { code, stdout, stderr } = await run(programPath("helm"), ["template", name, chart, "-f=-"], { input });
    expect(code, stderr).toBe(0);
    const objects = parseYamlDocuments(stdout);
    return (kind: string) => objects.filter((object) => object?.kind === kind);
  }

  test("passes helm lint, and refuses a misspelt value", async () => {
    expect(await helm("lint", "--strict", chart)).toMatchObject({ code: 0 });
    expect((await helm("template", chart, "--set=replica=3")).stderr).toContain("replica");
  });

  test("has the CRDs, kept at uninstall, unless they are turned off", async () => {
    const crds = (await render({}))("CustomResourceDefinition");
    expect(crds.map(({ spec }) => spec)).toEqual(parseYamlDocuments(read("files/crds.yaml")).map(({ spec }) => spec));
    for (const { metadata } of crds) expect(metadata.annotations["helm.sh/resource-policy"]).toBe("keep");
    expect((await render({ installCRDs: false }))("CustomResourceDefinition")).toEqual([]);
  });

  test.each([
    [[], []],
    [["queues.example.org"], [["queues.example.org"]]],
    [["*"], [undefined]],
  ])("with convertedCRDs %j, may patch those CRDs only", async (convertedCRDs, names) => {
    const [{ rules }] = (await render({ convertedCRDs }))("ClusterRole");
    const patching = rules.filter(
      (rule) => rule.resources[0] === "customresourcedefinitions" && rule.verbs.includes("patch"),
    );
    expect(patching.map(({ resourceNames }) => resourceNames)).toEqual(names);
  });

  test("on Cozystack, neither installs the CRD of the definitions nor may write one", async () => {
    const all = await render({ cozystack: true });
    expect(all("CustomResourceDefinition").map(({ spec }) => spec.names.kind)).not.toContain("ApplicationDefinition");
    const rules = all("ClusterRole").flatMap((role) => role.rules);
    const onDefinitions = rules.filter(({ resources }) =>
      resources.some((name) => /^applicationdefinitions\b/.test(name)),
    );
    expect(onDefinitions.flatMap(({ verbs }) => verbs)).toEqual(["get", "list", "watch"]);
    expect(all("Deployment")[0].spec.template.spec.containers[0].args).toContain("--cozystack");
    const otherGroup = await helm("template", chart, "--set=cozystack=true,group=apps.example.org");
    expect(otherGroup.stderr).toContain("leave group at apps.cozystack.io");
  });

  test("may impersonate only on Cozystack", async () => {
    const verbs = (await render({}))("ClusterRole").flatMap(({ rules }) => rules.flatMap((rule) => rule.verbs));
    expect(verbs).not.toContain("impersonate");
  });

  test("has an uninstall hook that is placed like the replicas, and that their Service does not select", async () => {
    const all = await render({ tolerations: [{ operator: "Exists" }] });
    const { metadata, spec } = all("Job")[0].spec.template;
    const { securityContext, tolerations, containers } = all("Deployment")[0].spec.template.spec;
    expect(spec).toMatchObject({ securityContext, tolerations, containers: [{ image: containers[0].image }] });
    expect(metadata.labels).not.toMatchObject(all("Service")[0].spec.selector);
  });

  test("passes its values on, under any release name", async () => {
    const placement = {
      nodeSelector: { pool: "system" },
      tolerations: [{ operator: "Exists" }],
      priorityClassName: "high",
    };
    const values = { ...placement, group: "apps.example.org", takeOver: true, extraArgs: ["--migration-rate=5"] };
    const all = await render(values, `1.${"x".repeat(51)}`);
    const { name } = all("Service")[0].metadata;
    expect(name).toMatch(/^[a-z][a-z0-9-]{0,58}$/);
    const pod = all("Deployment")[0].spec.template.spec;
    expect(pod).toMatchObject(placement);
    expect(pod.containers[0].args).toEqual(
      expect.arrayContaining([
        `--service-name=${name}`,
        "--group=apps.example.org",
        "--take-over",
        "--migration-rate=5",
      ]),
    );
  });
});
