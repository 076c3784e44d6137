import { mkdirSync, rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { compareRenders } from "../../src/authoring/check/against/compare-renders.js";
import { checkPackage } from "../../src/authoring/check/check.js";
import { repository, scratchFolder } from "../support/files.js";
import { describeWith } from "../support/programs.js";
import { cozyschema, run } from "../support/run.js";
import * as packages from "./packages.js";

const { chartFile, commitAll, object, scratchPackage, twoVersions, versionFile, withHelm, write } = packages;
const [string, integer] = [{ type: "string" }, { type: "integer" }];
const lineOf = ({ severity, rule, message, details = [] }) =>
  [`${severity} ${rule}: ${message}`, ...details].join("\n");
const linesOf = (findings) => findings.filter(({ rule }) => rule !== "stale").map(lineOf);
const check = async (dir, more = {}) =>
  linesOf((await checkPackage(dir, { count: 20, seed: 1, namespace: "tenant-a", ...more })).findings);

async function checkWithHelm(dir, ...flags) {
  const { stdout } = await cozyschema(["check", dir, "--count", "20", "--renders", "2", "-o", "json", ...flags], {
    env: withHelm(),
  });
  return linesOf(JSON.parse(stdout).findings);
}

const [older, newer] = [{ replicas: { ...integer, default: 2 } }, { instances: { ...integer, default: 2 } }];
const versioned = {
  "Chart.yaml": chartFile(),
  "values.yaml": "instances: 2\n",
  ...twoVersions(older, newer, { to: "instances: {{ .replicas }}", from: "replicas: {{ .instances }}" }),
};
const sample = { "api/samples/v1alpha1/big.yaml": "replicas: 5\n" };
const configMap = (data) => `apiVersion: v1\nkind: ConfigMap\nmetadata: {name: main}\ndata:\n  ${data.join("\n  ")}\n`;

test.each([
  ["instances: 2\ninstanecs: 1", /^error .*instanecs is in no served schema; did you mean "instances"/],
  ["instances: 2\nreplicas: 2", /^warning .*replicas is a field of v1alpha1/],
  ["instances: 3", /^error .*instances defaults to 2 in v1, but values.yaml has 3/],
  ["", /^error .*instances defaults to 2 in v1, but values.yaml does not set it/],
  ["instances: 2\n_version: v1", /^error .*defeat the guard/],
])("values.yaml with %j is reported", async (values, line) => {
  const lines = await check(scratchPackage({ ...versioned, "values.yaml": values }));
  expect(lines.filter((each) => !each.includes("chart-defaults"))).toEqual([expect.stringMatching(line)]);
});

test("an older version with no chartDefaults is a warning when the storage version has some", async () => {
  const lines = await check(scratchPackage({ ...versioned, "values.yaml": "instances: 3" }));
  expect(lines).toContainEqual(expect.stringMatching(/^warning chart-defaults: .*v1alpha1 has no chartDefaults/));
});

test("other charts whose HelmReleases the guard would stop are reported", async () => {
  const release = (spec) => `{{- if .Values.shop }}\n---\nkind: HelmRelease\nspec:\n  ${spec}\n{{- end }}\n`;
  const chartRef = "chartRef:\n    name: cozystack-shop-application-default-shop";
  const root = scratchFolder();
  write(join(root, "packages/extra/tenant"), {
    "Chart.yaml": chartFile("tenant"),
    "templates/a-unstamped.yaml": release(`${chartRef}\n  # _version: v1`),
    "templates/b-behind.yaml": release("chart: {spec: {chart: ./apps/shop}}\n  values: {_version: v1alpha1}"),
    "templates/right.yaml": release(`${chartRef}\n  values:\n    _version: "v1"`),
    "templates/unrelated.yaml": release("chart: {spec: {chart: workshop}}"),
  });
  expect(await check(write(join(root, "packages/apps/shop"), versioned))).toEqual([
    expect.stringMatching(/^error other-chart: .* has no _version/),
    expect.stringMatching(/^error other-chart: .* has _version v1alpha1/),
  ]);
});

test("without helm, the report says that nothing was rendered", async () => {
  const { code, stdout } = await cozyschema(["check", scratchPackage({ ...versioned, ...sample }), "--count", "1"], {
    env: { PATH: "" },
  });
  expect([code, stdout]).toEqual([0, expect.stringContaining("helm is not on PATH, so the chart was not rendered")]);
});

describe("--against", () => {
  const only = (properties, more = {}) => ({
    "api/v1alpha1.yaml": versionFile("v1alpha1", object(properties, more), { storage: true }),
  });

  test("reports each breaking change within a version, and leaves the repository alone", async () => {
    const dir = scratchPackage(
      only({ gone: string, retyped: string, tighter: integer, moved: { ...integer, default: 1 } }),
    );
    await commitAll(dir);
    write(
      dir,
      only(
        {
          retyped: integer,
          tighter: { ...integer, minimum: 1 },
          moved: { ...integer, default: 2 },
          must: string,
          may: string,
        },
        { required: ["must"] },
      ),
    );
    const lines = await check(dir, { against: "HEAD" });
    expect(lines.map((line) => /^error breaking: (\w+)/.exec(line)?.[1])).toEqual([
      "gone",
      "retyped",
      "tighter",
      "moved",
      "must",
    ]);
    expect((await run("git", ["status", "--short"], { cwd: dir })).stdout).toBe(" M api/v1alpha1.yaml\n");
  });

  test("reports a version that is dropped, and a revision that does not exist", async () => {
    const dir = scratchPackage(twoVersions(older, older));
    await commitAll(dir);
    rmSync(join(dir, "api/v1alpha1.yaml"));
    expect(await check(dir, { against: "HEAD" })).toEqual([
      expect.stringMatching(/^error breaking: v1alpha1 is dropped/),
    ]);
    expect(await check(dir, { against: "--nope" })).toEqual([
      expect.stringMatching(/^error breaking: git cannot read "--nope": there is no such revision/),
    ]);
  });

  test.each([
    ["a change", ["a", "a"], ["b", "b"], [true]],
    ["a random value", ["q1", "x7"], ["k2", "m5"], [false]],
    ["shuffled keys", ["a,b", "b,a"], ["b,a", "b,a"], [false]],
    ["other shuffled keys", ["a,b", "b,a"], ["c,a", "a,c"], [true]],
    ["a change beside a random word", ["u:q1@old", "u:x7@old"], ["u:k2@new", "u:m5@new"], [true]],
    ["a change beside a random line", ["q1\nold", "x7\nold"], ["k2\nnew", "m5\nnew"], [true]],
    ["a change before a random part", ["a/q1", "a/x7"], ["b/k2", "b/m5"], [true]],
    ["a change after a random part", ["q1/db", "x7/db"], ["k2/pg", "m5/pg"], [true]],
    ["a change between random parts", ["q-1-e", "x-1-f"], ["k-2-g", "m-2-h"], [true]],
    ["a clock", ["10:58", "10:59", "11:00"], ["10:59", "11:00", "11:00"], [false]],
    [
      "a change below shuffled keys",
      ["a b\nroot a\nuser b", "b a\nroot a\nuser b"],
      ["a b\nuser a\nroot b", "b a\nuser a\nroot b"],
      [true],
    ],
    [
      "a swap in shuffled blocks",
      ["a\nroot\nb\nuser", "b\nuser\na\nroot"],
      ["a\nuser\nb\nroot", "b\nroot\na\nuser"],
      [true],
    ],
    [
      "a swap across random words",
      ["a q1 root\nb w2 user", "b e3 user\na r4 root"],
      ["a t5 user\nb y6 root", "b u7 root\na i8 user"],
      [true],
    ],
    ["a shorter password", ["q1w2", "e3r4"], ["t5", "y6"], [true]],
    [
      "a swap in a shuffled list",
      [
        [
          { a: 1, b: 2 },
          { a: 2, b: 1 },
        ],
        [
          { a: 2, b: 1 },
          { a: 1, b: 2 },
        ],
      ],
      [
        [
          { a: 1, b: 1 },
          { a: 2, b: 2 },
        ],
        [
          { a: 2, b: 2 },
          { a: 1, b: 1 },
        ],
      ],
      [true],
    ],
    ["entries with random keys", [{ q1: "x" }, { w2: "x" }], [{ e3: "x" }, { r4: "x" }], [false]],
    ["a change in an entry with a random key", [{ q1: "x" }, { w2: "x" }], [{ e3: "y" }, { r4: "y" }], [true]],
    ["a random value that goes", ["q1", "x7"], [undefined, undefined], [true]],
  ])("tells chance from change for %s", (_what, old, current, expected) => {
    expect(compareRenders(old, current).map(({ isReal }) => isReal)).toEqual(expected);
  });
});

describeWith(["helm"], "check with Helm", () => {
  test.each(["postgres", "hypervisor"])("passes examples/%s with no finding", async (name) => {
    const { code, stdout } = await cozyschema(["check", join(repository, "examples", name)], { env: withHelm() });
    expect([code, stdout]).toEqual([0, expect.stringContaining("0 errors, 0 warnings")]);
  });

  test("renders samples in storage form, with the platform's values, name and namespace", async () => {
    const facts = "{{ .Values.instances }} {{ .Values._cluster.domain }} {{ .Release.Name }} {{ .Release.Namespace }}";
    const template = `{{ define "facts" }}${facts}{{ end }}{{ if ne (include "facts" .) "5 a.example one tenant-b" }}{{ fail "wrong" }}{{ end }}`;
    const dir = scratchPackage({
      ...versioned,
      ...sample,
      "templates/a.yaml": template,
      "../plat,form.yaml": "_cluster: {domain: a.example}",
    });
    expect(await checkWithHelm(dir)).toEqual([
      expect.stringMatching(/^error render: [^]*needs the platform value _cluster/),
    ]);
    expect(
      await checkWithHelm(dir, "-f", join(dir, "../plat,form.yaml"), "--release-name", "one", "-n", "tenant-b"),
    ).toEqual([]);
  });

  /** A chart from before there were versions, with a linked library, committed and then moved on to v1. */
  async function upgraded(oldData, newData) {
    const root = scratchFolder({
      "library/Chart.yaml": `${chartFile("library")}type: library\n`,
      "library/templates/_lib.tpl": '{{ define "lib.name" }}linked{{ end }}',
    });
    const shared = ['name: {{ include "lib.name" . }}', "chart: {{ .Chart.Version }}"];
    const dir = write(join(root, "apps/shop"), {
      "Chart.yaml": chartFile(),
      "values.yaml": "replicas: 2\n",
      "templates/a.yaml": configMap([...shared, ...oldData]),
    });
    mkdirSync(join(dir, "charts"));
    symlinkSync("../../../library", join(dir, "charts/library"));
    await commitAll(root);
    return write(dir, {
      ...versioned,
      ...sample,
      "Chart.yaml": chartFile().replace("1.2.3", "2.0.0"),
      "templates/a.yaml": configMap([...shared, ...newData]),
    });
  }
  const rollback = expect.stringMatching(/^warning rollback: .*migrate --to v1alpha1/);

  test("--against passes a migration that renders the same, and warns about rollback", async () => {
    const dir = await upgraded(["count: {{ .Values.replicas }}"], ["count: {{ .Values.instances }}"]);
    expect(await checkWithHelm(dir, "--against", "HEAD")).toEqual([rollback]);
  });

  test("--against shows a real difference, apart from a random one", async () => {
    const random = "token: {{ randAlphaNum 20 | quote }}";
    const dir = await upgraded(
      ["count: {{ .Values.replicas }}", random],
      ["count: {{ .Values.replicas | default 2 }}", random],
    );
    const lines = await checkWithHelm(dir, "--against", "HEAD");
    expect(lines.filter((line) => line.startsWith("error"))).toEqual([
      expect.stringMatching(/^error old-shape: this template reads replicas, /),
      expect.stringMatching(/^error manifests: .*\nConfigMap\/main data.count: 5 becomes 2$/),
    ]);
  });

  test("--against fails a --cozystack package whose guard did not ship first, unless the old chart renders the same", async () => {
    const [blind, harmless] = await Promise.all(
      [
        ["count: {{ .Values.replicas }}", "count: {{ .Values.instances }}"],
        ["a: b", "a: b"],
      ].map(async ([before, after]) => {
        const dir = await upgraded([before], [after]);
        await cozyschema(["build", dir, "--cozystack"]);
        return checkWithHelm(dir, "--against", "HEAD");
      }),
    );
    expect(blind).toEqual([expect.stringMatching(/^error rollback: .*\nConfigMap\/main data.count: 5 becomes 2$/)]);
    expect(harmless).toEqual([]);
  });

  test("--against holds the outgoing version's defaults to the old values.yaml", async () => {
    const dir = scratchPackage({ "Chart.yaml": chartFile(), "values.yaml": "replicas: 3\n" });
    await commitAll(dir);
    expect(await checkWithHelm(write(dir, versioned), "--against", "HEAD")).toEqual([
      expect.stringMatching(
        /^error chart-defaults: .*\nreplicas: 2 in v1alpha1, and 3 .*\n.*chartDefaults: {"replicas":3}$/,
      ),
    ]);
  });

  test("--against does not warn about rollback to a chart with a guard", async () => {
    const dir = scratchPackage({ "Chart.yaml": chartFile(), "values.yaml": "replicas: 2\n" });
    write(dir, { "api/v1alpha1.yaml": versionFile("v1alpha1", object(older), { storage: true }) });
    await cozyschema(["build", dir, "--guard"]);
    await commitAll(dir);
    expect(await checkWithHelm(write(dir, versioned), "--against", "HEAD")).toEqual([]);
  });
});
