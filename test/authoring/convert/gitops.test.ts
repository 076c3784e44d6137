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
          valueFiles: ["values.yaml", "$values/git/shop.yaml"],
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

  test("gets no list for a parameter with an index, which would replace that of a file in the chart", async () => {
    const parameters = ["extra.items[0].token", "extra.tags[0]", "size"].map((name) => ({ name, value: "2Gi" }));
    const app = application({ valueFiles: ["values-small.yaml"], parameters });
    const git = await convertGit({ "app.yaml": manifests(app) });
    expect([git.read("git/app.yaml"), git.stderr]).toEqual([manifests(app).replace("name: size", "name: disk"), ""]);
  });

  test.each([
    ["ports", { ports: { db: { port: 1 } } }, {}],
    ["disk", { limits: { cpu: "1m" } }, { disk: "5Gi" }],
  ])("waits to be checked if %s would replace what a file in the chart sets", async (field, valuesObject, options) => {
    const app = application({ valueFiles: ["values-small.yaml"], valuesObject });
    const { now, before, stderr } = await convertGit({ "app.yaml": manifests(app) }, options);
    expect(now()).toEqual(before);
    expect(stderr).toContain(`not converted: the converted ${field} would replace what the chart's values-small.yaml`);

    const metadata = { name: "shop", annotations: { "cozystack.io/values-from-checked": "v1" } };
    const checked = await convertGit({ "app.yaml": manifests({ ...app, metadata }) }, options);
    expect(checked.stdout).toBe("converted git/app.yaml\n");
  });

  test("is left while one of its valueFiles is not among the files", async () => {
    const app = application({ valueFiles: ["$values/elsewhere.yaml"], valuesObject: { size: "2Gi" } });
    const { now, before, stderr } = await convertGit({ "app.yaml": manifests(app) });
    expect([now(), stderr]).toEqual([before, expect.stringContaining("not converted: $values/elsewhere.yaml")]);
  });
});

describe("a pin to an older chart", () => {
  const values = { size: "2Gi" };
  const release = (version) => helmRelease({ chart: { spec: { chart: "shop", version } }, values });
  const argo = (source) => ({
    apiVersion: "argoproj.io/v1alpha1",
    kind: "Application",
    spec: { source: { ...source, targetRevision: "1.0.0", helm: { valuesObject: values } } },
  });
  const oci = {
    ...source("OCIRepository", { spec: { url: "oci://example.org/shop", ref: { tag: "1.0.0" } } }, "charts"),
    apiVersion: "source.toolkit.fluxcd.io/v1",
  };
  const fromOci = helmRelease({ chartRef: { kind: "OCIRepository", name: "charts" }, values }, { chart: "" });

  test.each([
    ["a HelmRelease", { "a.yaml": manifests(release("1.0.0")) }],
    ["a range", { "a.yaml": manifests(release("~1.1")) }],
    ["an upper bound", { "a.yaml": manifests(release("<1.2.3")) }],
    ["an OCIRepository", { "a.yaml": manifests(fromOci, oci) }],
    ["an Argo CD Application", { "a.yaml": manifests(argo({ chart: "shop" })) }],
    [
      "helmCharts",
      { "kustomization.yaml": manifests({ helmCharts: [{ name: "shop", version: 1.1, valuesInline: values }] }) },
    ],
    [
      "an umbrella chart",
      {
        "Chart.yaml": "name: top\ndependencies: [{name: shop, version: 1.0.0}]\n",
        "values.yaml": manifests({ shop: values }),
      },
    ],
  ])("is named in %s, until the values are converted", async (_, files) => {
    const { stdout, stderr, convert } = await convertGit(files);
    expect(stdout).toContain("converted");
    expect(stderr).toMatch(
      /^warning: git\/\S+ this asks for the chart \S+, .* change it to 1.2.3 in the same commit\n$/,
    );
    expect((await convert("git --dry-run")).stderr).toBe("");
  });

  test("is not seen in a version that takes this chart or a later one, nor in a Git revision", async () => {
    const releases = ["1.2.3", "^1.0", ">=0.9, <2", "1.3.0", "${VERSION_1}"].map(release);
    const { stderr } = await convertGit({ "a.yaml": manifests(...releases, argo({ path: "charts/shop" })) });
    expect(stderr).toBe("");
  });
});

test.each([
  [[{ op: "add", path: "/spec/valuesFrom/-", value: { kind: "ConfigMap", name: "more" } }]],
  [helmRelease({ valuesFrom: [{ kind: "ConfigMap", name: "more" }] }, { chart: "" })],
])("the values that a patch adds to valuesFrom stay as they are with their release", async (patch) => {
  const { now, before, stderr } = await convertGit({
    "base/hr.yaml": manifests(helmRelease({ values: { size: "2Gi" } })),
    "base/kustomization.yaml": "resources: [hr.yaml]\n",
    "prod/patch.yaml": manifests(patch),
    "prod/values.yaml": "limits: {cpu: 1m}\n",
    "prod/kustomization.yaml": manifests({
      resources: ["../base"],
      configMapGenerator: [{ name: "more", files: ["values.yaml"] }],
      patches: [{ path: "patch.yaml", target: { kind: "HelmRelease" } }],
    }),
  });
  expect(now()).toEqual(before);
  expect(stderr).toContain("git/prod/values.yaml:1:1: not converted: it must change together with git/prod/patch.yaml");
});

describe("an umbrella chart with the name of the chart", () => {
  test("has its values converted under that name", async () => {
    const { values } = await convertGit({
      "shop/Chart.yaml": "name: shop\ndependencies: [{name: shop}]\n",
      "shop/values.yaml": "size: 9\nshop: {size: 2Gi}\n",
      "shop/own.yaml": "size: 9\n",
    });
    expect(values("git/shop/values.yaml")).toEqual({ size: 9, shop: { disk: "2Gi" } });
    expect(values("git/shop/own.yaml")).toEqual({ size: 9 });
  });

  test("has its release named", async () => {
    const { stderr } = await convertGit({ "hr.yaml": manifests(helmRelease({ values: { shop: { size: "2Gi" } } })) });
    expect(stderr).toContain("not converted: these may be the chart's values as a subchart");
  });
});

test("in a repository with other charts, their invalid or broken files do not stop the rest", async () => {
  const { documents, stderr, convert, cwd } = await convertGit({
    "hr.yaml": manifests(helmRelease({ values: { size: "2Gi" } }), helmRelease({}, { name: "mail", chart: "mail" })),
    "mail/values.yaml": "replicas: many\n",
    "mail/output.json": '{"a": 1}\nERROR: init\n',
  });
  expect(documents("git/hr.yaml")[0].spec.values).toEqual({ disk: "2Gi" });
  expect(stderr).toMatch(/^warning: git\/mail\/output.json:\d+:\d+: not converted: .*\n$/);

  write(cwd, { "git/shop/values.yaml": "size: [\n" });
  expect(await convert("git --in-place")).toMatchObject({ code: 1 });
});

describe("a Kustomize replacement", () => {
  const files = (fieldPath, name = "shop") => ({
    "hr.yaml": manifests(helmRelease({ values: { size: "2Gi" } })),
    "kustomization.yaml": "resources: [hr.yaml]\nreplacements: [{path: replace.yaml}]\n",
    "replace.yaml": manifests([{ targets: [{ select: { kind: "HelmRelease", name }, fieldPaths: [fieldPath] }] }]),
  });

  test.each(["size", "limits.cpu", "ports.web.port"])("of %s keeps its release as it is", async (field) => {
    const { now, before, stderr } = await convertGit(files(`spec.values.${field}`));
    expect(now()).toEqual(before);
    expect(stderr).toMatch(/replace.yaml:\d+:\d+: not converted: this replacement sets \w+ as in v1alpha1/);
  });

  test.each([
    ["spec.values.disk", "shop"],
    ["spec.values.ports.[name=web].port", "shop"],
    ["spec.interval", "shop"],
    ["spec.values.size", "blog"],
  ])("of %s in %s does not", async (fieldPath, name) => {
    const { values, stderr } = await convertGit(files(fieldPath, name));
    expect([values("git/hr.yaml").spec.values, stderr]).toEqual([{ disk: "2Gi" }, ""]);
  });
});

describe("a values file that only its keys tie to the chart", () => {
  const text = "size: 2Gi\n";

  test("is converted in a folder that serves no other", async () => {
    const { read } = await convertGit({ "prod/values.yaml": text, "test.yaml": text, "renovate.json": '{"a": 1}' });
    expect([read("git/prod/values.yaml"), read("git/test.yaml")]).toEqual(["disk: 2Gi\n", "disk: 2Gi\n"]);
  });

  test.each([
    ["a folder with the chart's name", { "shop/values.yaml": text }],
    ["a file with the chart's name", { "shop-values.yaml": text }],
    ["values that are not the chart's", { "mail/values.yaml": "relay: a\n" }],
    ["another chart's HelmRelease", { "hr.yaml": manifests(helmRelease({}, { chart: "mail" })) }],
    [
      "another chart's Application",
      { "app.yaml": "{apiVersion: argoproj.io/v1alpha1, kind: Application, spec: {source: {chart: mail}}}" },
    ],
    ["a helmfile of another chart", { "helmfile.yaml": "releases: [{chart: x/blog, values: [blog/values.yaml]}]" }],
    ["another chart", { "mail/Chart.yaml": "name: mail\n" }],
  ])("is converted beside %s only when it is named", async (_, others) => {
    const { read, stderr, convert } = await convertGit({ ...others, "blog/values.yaml": text });
    expect(read("git/blog/values.yaml")).toBe(text);
    expect(stderr).toMatch(/^warning: git\/blog\/values.yaml:1:1: not converted: these may be another chart's.*\n$/);
    for (const name of Object.keys(others).filter((name) => name.startsWith("shop"))) {
      expect(read(`git/${name}`)).toBe("disk: 2Gi\n");
    }
    expect((await convert("git git/blog/values.yaml --in-place")).stdout).toBe("converted git/blog/values.yaml\n");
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
