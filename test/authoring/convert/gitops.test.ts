import { describe, expect, test } from "vitest";
import { parseValues, parseYamlDocuments } from "../../../src/values/yaml/index.js";
import { describeWith, programPath } from "../../support/programs.js";
import { run } from "../../support/run.js";
import { write } from "../packages.js";
import { helmRelease, manifests, shopFolder } from "./shop.js";

const stamped = { mode: "application" };
const source = (kind, fields, name = "values") => ({ apiVersion: "v1", kind, metadata: { name }, ...fields });
const configMap = (text) => source("ConfigMap", { data: { "values.yaml": text } });
const fromConfigMap = { valuesFrom: [{ kind: "ConfigMap", name: "values" }] };
const base64 = (text) => Buffer.from(text).toString("base64");
const http = { name: "http", port: 80 };

/** Converts the folder git/ twice. The second run must change nothing. */
async function convertGit(files, options?) {
  const shop = shopFolder(
    Object.fromEntries(Object.entries(files).map(([name, text]) => [`git/${name}`, text])),
    options,
  );
  const before = shop.now();
  const result = await shop.convert("git --in-place");
  expect(result.code, result.stderr).toBe(0);
  expect(await shop.convert("git --in-place")).toMatchObject({ code: 0, stdout: "" });
  return { ...shop, ...result, before };
}

describe("a HelmRelease's valuesFrom", () => {
  test("is converted with it, and nothing hides what it sets", async () => {
    const values = "# Ours.\nsize: 500Gi\nreplicas: 5\nports: {db: {port: 1}}\n";
    const release = helmRelease({ ...fromConfigMap, values: { ports: { db: { token: "t" } } } });
    const { documents, stderr } = await convertGit(
      { "a.yaml": manifests(release, configMap(values)) },
      { ...stamped, disk: "5Gi" },
    );
    const [converted, { data }] = documents("git/a.yaml");
    expect(converted.spec.values).toEqual({ _version: "v1", ports: [{ name: "db", port: 1, token: "t" }, http] });
    expect(data["values.yaml"]).toMatch(/^# Ours.\ndisk: 500Gi\nreplicas: 5\n/);
    expect(stderr).toBe("");
  });

  test("may be a Secret, or generated from a file", async () => {
    const valuesFrom = [{ kind: "Secret", name: "values", valuesKey: "v" }, ...fromConfigMap.valuesFrom];
    const { documents, read } = await convertGit({
      "hr.yaml": manifests(helmRelease({ valuesFrom })),
      "secret.yaml": manifests(source("Secret", { data: { v: base64("size: 2Gi\n") } })),
      "kustomization.yaml": "configMapGenerator: [{name: values, files: [values.yaml=mine.yaml]}]\n",
      "mine.yaml": "limits:\n  cpu: null\n",
    });
    expect(documents("git/secret.yaml")[0].data.v).toBe(base64("disk: 2Gi\n"));
    expect(read("git/mine.yaml")).toBe("ceilings:\n  cpu: null\n");
    expect(read("git/hr.yaml")).toBe(manifests(helmRelease({ valuesFrom })));
  });

  test("has its targetPath moved", async () => {
    const valuesFrom = ["size", "ports.web.token"].map((targetPath) => ({ kind: "Secret", name: "s", targetPath }));
    const { documents } = await convertGit({ "hr.yaml": manifests(helmRelease({ valuesFrom })) });
    const { spec } = documents("git/hr.yaml")[0];
    expect(spec.valuesFrom.map(({ targetPath }) => targetPath)).toEqual(["disk", "ports[1].token"]);
    expect(spec.values).toEqual({ ports: [http, { name: "web" }] });
  });

  const release = helmRelease({ ...fromConfigMap, values: { size: "2Gi" } });
  test.each([
    ["is not among the files", {}, /hr.yaml:\d+:\d+: not converted: the ConfigMap values of its valuesFrom/],
    ["is encrypted", { "cm.yaml": manifests(configMap("ENC[AES256_GCM,data:AA]")) }, /not converted: .* is encrypted/],
    [
      "is also another chart's",
      { "cm.yaml": manifests(configMap("size: 3Gi\n"), helmRelease(fromConfigMap, { name: "b", chart: "blog" })) },
      /hr.yaml:1:1: not converted: it shares git\/cm.yaml/,
    ],
  ])("keeps the release unstamped if it %s", async (_, files, message) => {
    const { now, before, stderr } = await convertGit({ "hr.yaml": manifests(release), ...files }, stamped);
    expect([now(), stderr]).toEqual([before, expect.stringMatching(message)]);
  });

  test("keeps the release unstamped if a targetPath's value would have to change", async () => {
    const valuesFrom = [{ kind: "Secret", name: "s", targetPath: "timeout" }];
    const files = { "hr.yaml": manifests(helmRelease({ valuesFrom })) };
    const { now, before, stderr } = await convertGit(files, { ...stamped, milliseconds: true });
    expect([now(), stderr]).toEqual([before, expect.stringMatching(/not converted: .*real value of timeout/)]);
  });

  test("need not be seen once the release says that it is checked, or if it is the platform's", async () => {
    const checked = { ...release, metadata: { name: "a", annotations: { "cozystack.io/values-from-checked": "v1" } } };
    const platform = helmRelease({
      valuesFrom: [{ kind: "Secret", name: "cozystack-values" }],
      values: { size: "2Gi" },
    });
    const { documents } = await convertGit({ "hr.yaml": manifests(checked, platform) }, stamped);
    expect(documents("git/hr.yaml").map(({ spec }) => spec.values)).toEqual(
      Array(2).fill({ _version: "v1", disk: "2Gi" }),
    );
  });
});

describe("an Argo CD Application", () => {
  const application = (helm, chart = "shop") => ({
    apiVersion: "argoproj.io/v1alpha1",
    kind: "Application",
    metadata: { name: chart },
    spec: { sources: [{ ref: "values" }, { chart, helm }] },
  });
  const helmOf = ({ documents }, index = 0) => documents("git/app.yaml")[index].spec.sources[1].helm;

  test("has its valuesObject, values and valueFiles converted, and another chart's left", async () => {
    const git = await convertGit({
      "app.yaml": manifests(
        application({ valuesObject: { size: "2Gi" } }),
        application({
          valueFiles: ["values-small.yaml", "$values/git/shop.yaml"],
          values: "ports: {db: null} # Off.\n",
        }),
        application({ valuesObject: { size: "2Gi" }, valueFiles: ["$values/git/blog.yaml"] }, "blog"),
      ),
      "shop.yaml": "ports: {db: {port: 1}}\n",
      "blog.yaml": "size: 2Gi\n",
    });
    expect(helmOf(git).valuesObject).toEqual({ disk: "2Gi" });
    expect(git.values("git/shop.yaml")).toEqual({ ports: [{ name: "db", port: 1 }, http] });
    expect(parseValues(helmOf(git, 1).values)).toEqual({ ports: [http] });
    expect([helmOf(git, 2).valuesObject, git.read("git/blog.yaml"), git.stderr]).toEqual([
      { size: "2Gi" },
      "size: 2Gi\n",
      "",
    ]);
  });

  test("has its parameters converted", async () => {
    const given = { size: "2Gi", "ports.web.port": "8080", timeout: "30", "extra.a\\.b": "x" };
    const parameters = Object.entries(given).map(([name, value]) => ({ name, value }));
    const helm = helmOf(
      await convertGit({ "app.yaml": manifests(application({ parameters })) }, { milliseconds: true }),
    );
    expect(helm.parameters.map(({ name, value }) => `${name}=${value}`)).toEqual([
      "disk=2Gi",
      "ports[1].port=8080",
      "timeout=30000",
      "extra.a\\.b=x",
    ]);
    expect(helm.valuesObject).toEqual({ _version: "v1", ports: [http, { name: "web" }] });
  });

  test("is left while one of its valueFiles is not among the files", async () => {
    const app = application({ valueFiles: ["$values/elsewhere.yaml"], valuesObject: { size: "2Gi" } });
    const { now, before, stderr } = await convertGit({ "app.yaml": manifests(app) });
    expect([now(), stderr]).toEqual([before, expect.stringContaining("not converted: $values/elsewhere.yaml")]);
  });
});

test("a kustomization's helmCharts are converted", async () => {
  const text = "helmCharts:\n  - name: shop\n    valuesFile: v.yaml\n    valuesInline:\n      size: 2Gi\n";
  const { read } = await convertGit({ "kustomization.yaml": text, "v.yaml": "limits:\n  cpu: 1m\n" });
  expect([read("git/kustomization.yaml"), read("git/v.yaml")]).toEqual([
    text.replace("size", "disk"),
    "ceilings:\n  cpu: 1m\n",
  ]);
});

test.each([
  ["helmfile.yaml", "releases:\n  - {name: a, chart: repo/shop, values: [{size: 2Gi}]}\n", "a helmfile is a template"],
  ["helmfile.yaml", "releases:\n{{ range .x }}\n  - chart: repo/shop\n{{ end }}\n", "a helmfile is a template"],
  ["values.yaml.gotmpl", "size: {{ .Values.size }}\n", "this is a template"],
  ["main.tf", 'resource "helm_release" "a" {\n  chart = "shop"\n}\n', "this is a template or a program"],
  ["k3s.yaml", "apiVersion: helm.cattle.io/v1\nkind: HelmChart\nspec: {chart: shop}\n", "this names the chart"],
  ["cm.yaml", manifests(configMap("size: 2Gi\n")), "these may be the chart's values, but no HelmRelease"],
  ["patch.yaml", manifests(helmRelease({ values: { size: "2Gi" } }, { chart: "" })), "this may patch a HelmRelease"],
  ["top.yaml", manifests(helmRelease({ values: { shop: { size: "2Gi" } } }, { chart: "top" })), "as a subchart"],
])("%s is named as not converted", async (name, text, reason) => {
  const { now, before, stderr } = await convertGit({ [name]: text, "deploy.yaml": "apiVersion: v1\nkind: Pod\n" });
  expect(now()).toEqual(before);
  expect(stderr.trim().split("\n")).toEqual([
    expect.stringMatching(`^warning: git/${name}:.* not converted: .*${reason}`),
  ]);
});

test("the chart's own files are no user's values", async () => {
  const shop = shopFolder({ "shop/ci/a.yaml": "size: 2Gi\n" });
  expect(await shop.convert("shop --in-place")).toEqual({ code: 0, stdout: "converted shop/ci/a.yaml\n", stderr: "" });
});

describeWith(["helm", "kubectl"], "Kustomize patches", () => {
  const patch = (values) => manifests(helmRelease({ values }, { chart: "" }));
  const overlay = (patches, base = "../base") => manifests({ resources: [base], ...patches });
  const operations = [
    { op: "replace", path: "/spec/values/size", value: "2Gi" },
    { op: "add", path: "/spec/values/ports/web", value: { port: 3 } },
    { op: "add", path: "/spec/interval", value: "1m" },
  ];
  const files = {
    "git/base/hr.yaml": manifests(helmRelease({ values: { size: "2Gi", ports: { db: { port: 1 } } } })),
    "git/base/kustomization.yaml": "resources: [hr.yaml]\n",
    "git/prod/kustomization.yaml": overlay({ patches: [{ path: "patch.yaml" }] }),
    "git/prod/patch.yaml": patch({ size: null, ports: { http: { port: 8080 } } }),
    "git/eu/kustomization.yaml": overlay({ components: ["../small"] }, "../prod"),
    "git/small/kustomization.yaml": manifests({
      apiVersion: "kustomize.config.k8s.io/v1alpha1",
      kind: "Component",
      patches: [{ patch: patch({ limits: { cpu: "1m" }, ports: { db: { token: "t" } } }) }],
    }),
    "git/json/kustomization.yaml": overlay({
      patches: [{ target: { kind: "HelmRelease" }, patch: manifests(operations) }],
    }),
  };

  test("give each overlay's chart what it got before", async () => {
    const shop = shopFolder(files, { ...stamped, disk: "5Gi" });
    const gotInEach = async (chart) => {
      const results = [];
      for (const folder of ["base", "prod", "eu", "json"]) {
        const { stdout, stderr } = await run(programPath("kubectl"), ["kustomize", `git/${folder}`], { cwd: shop.cwd });
        expect(stderr).toBe("");
        write(shop.cwd, { "built.yaml": manifests(parseYamlDocuments(stdout)[0].spec.values) });
        results.push(await shop.got(chart, "-f", "built.yaml"));
      }
      return results;
    };
    const before = await gotInEach("old");
    expect(await shop.convert("git --in-place")).toMatchObject({ code: 0, stderr: "" });
    expect(await gotInEach("shop")).toEqual(before);
    expect(shop.read("git/json/kustomization.yaml")).toMatch(/\/spec\/values\/disk[^]*\/spec\/interval/);
    expect(await shop.convert("git --in-place")).toEqual({ code: 0, stdout: "", stderr: "" });
  });

  test("that cannot be converted hold back their base and its other overlays", async () => {
    const moving = patch({}).replace("values: {}", "valuesFrom: []");
    const shop = shopFolder({ ...files, "git/prod/patch.yaml": moving }, stamped);
    const before = shop.now();
    const { stderr } = await shop.convert("git --in-place");
    expect(shop.now()).toEqual(before);
    for (const name of ["prod/patch", "base/hr", "small/kustomization", "json/kustomization"]) {
      expect(stderr).toMatch(new RegExp(`git/${name}.yaml:\\d+:\\d+: not converted`));
    }
  });
});
