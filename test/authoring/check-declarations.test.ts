import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { checkOldShapes } from "../../src/authoring/check/chart/old-shape.js";
import { checkPackage } from "../../src/authoring/check/check.js";
import { proveLaws } from "../../src/authoring/check/round-trip/laws.js";
import { routesOf } from "../../src/authoring/check/round-trip/route.js";
import { shrink } from "../../src/authoring/check/round-trip/shrink.js";
import { openPackage } from "../../src/definitions/package.js";
import { scratchFolder } from "../support/files.js";
import { chartFile, example, object, scratchPackage, twoVersions, write } from "./packages.js";

const [string, integer, boolean] = [{ type: "string" }, { type: "integer" }, { type: "boolean" }];
const list = (items, more = {}) => ({ type: "array", items, ...more });
async function findingsIn(dir) {
  const { findings } = await checkPackage(dir, { count: 200, seed: 1, namespace: "tenant-a" });
  return findings.filter(({ rule }) => rule !== "stale");
}
const linesOf = async (files) =>
  (await findingsIn(scratchPackage(files))).map(({ severity, rule, field = "" }) =>
    `${severity} ${rule} ${field}`.trim(),
  );
const declare = (...paths) => paths.map((path) => ({ path, reason: "So it is." }));

describe("tightened", () => {
  const short = { ...string, maxLength: 3 };
  const rename = { to: "name: {{ toJson .owner }}", from: "owner: {{ toJson .name }}" };
  const duration = { rules: [{ move: "wait", to: "seconds", unit: ["duration", "s"] }] };
  const rule = { "x-kubernetes-validations": [{ rule: "!has(self.a) || self.a != 1" }] };

  test.each([
    ["a stricter rule", { a: string }, { a: short }, {}, "a"],
    [
      "a field that is now required",
      { o: object({ a: string }) },
      { o: object({ a: string }, { required: ["a"] }) },
      {},
      "o.a",
    ],
    [
      "a field that a rule renames",
      { owner: string },
      { name: short },
      { rules: [{ move: "owner", to: "name" }] },
      "owner",
    ],
    ["a field that a template renames", { owner: string }, { name: short }, rename, "owner"],
    ["a rule on the parent", { o: object({ a: integer }) }, { o: object({ a: integer }, rule) }, {}, "o.a"],
    ["a key with dots", { "a.b": string }, { "a.b": short }, {}, '["a.b"]'],
    ["what a rule cannot convert", { wait: string }, { seconds: integer }, duration, "wait"],
  ])("declares %s", async (_what, older, newer, conversion, path) => {
    const errorsOf = async (more) =>
      (await linesOf(twoVersions(older, newer, { ...conversion, ...more }))).filter((line) =>
        /^error|unused/.test(line),
      );
    expect(await errorsOf({})).not.toEqual([]);
    expect(await errorsOf({ tightened: declare(path) })).toEqual([]);
  });

  test.each([
    ["a value that changes", { ...rename, to: "name: {{ lower .owner | toJson }}" }, "error round-trip owner"],
    ["a template that fails on every value", { ...rename, to: '{{ fail "no" }}' }, "error round-trip"],
  ])("does not excuse %s", async (_what, templates, line) => {
    const files = twoVersions(
      { owner: { ...string, default: "" } },
      { name: short },
      { ...templates, tightened: declare("owner") },
    );
    expect(await linesOf(files)).toContain(line);
  });

  test("on an object that is now required excuses nothing inside it, unless that is named too", async () => {
    const inner = (a, extra = {}) => ({ o: object({ spec: object({ a }) }, extra) });
    const linesWith = (...paths) =>
      linesOf(twoVersions(inner(string), inner(short, { required: ["spec"] }), { tightened: declare(...paths) }));
    expect(await linesWith("o.spec")).toEqual(["error round-trip o.spec.a"]);
    expect(await linesWith("o.spec", "o.spec.*")).toEqual([]);
  });

  test.each([
    [["rsa", "ecdsa"], ["RSA", "ECDSA", "Ed25519"], { rsa: "RSA" }, true],
    [["rsa", "on-failure"], ["RSA", "OnFailure"], { rsa: "RSA" }, true],
    [["rsa", "ecdsa"], ["RSA", "ECDSA", "Ed25519"], { rsa: "RSA", ecdsa: "ECDSA" }, false],
    [["rsa", "dsa"], ["RSA"], { rsa: "RSA" }, false],
    [["rsa", "dsa", "DSA"], ["RSA", "DSA"], { rsa: "RSA" }, false],
  ])("from %j to %j with the values %j leaves an error: %s", async (older, newer, values, fails) => {
    const conversion = { rules: [{ move: "a", values }], tightened: declare("a") };
    const files = twoVersions({ a: { ...string, enum: older } }, { a: { ...string, enum: newer } }, conversion);
    const errors = (await findingsIn(scratchPackage(files))).filter(({ severity }) => severity === "error");
    expect(errors.map(({ message }) => message)).toEqual(fails ? [expect.stringContaining("; map the value to ")] : []);
  });

  test("is reported where it is not needed, and covers no neighbour", async () => {
    const files = twoVersions({ a: string, b: string }, { a: string, b: short }, { tightened: declare("a", "c") });
    expect(await linesOf(files)).toEqual(["error round-trip b", "warning unused-loss a", "error unused-loss c"]);
  });
});

test.each([
  ["{group}:{version}", { ...string, pattern: "^[a-z]+/v[0-9]$" }, true],
  ["{group}/{version}", { ...string, pattern: "^[a-z]+/v[0-9]$" }, false],
  ["{group}/{version}", string, false],
])("a drop of one part excuses the split %s of %j only if it can succeed", async (to, ref, fails) => {
  const rules = [
    { split: "ref", to },
    { drop: "version", shown: "v1", reason: "It is looked up." },
  ];
  const lines = await linesOf(twoVersions({ ref }, { group: { ...string, pattern: "^[^/]*$" } }, { rules }));
  expect(lines.includes("error round-trip")).toBe(fails);
});

test("a loss names a key with dots as its finding does", async () => {
  const versions = [{ config: object({ "log.hours": integer, b: integer }) }, { config: object({ b: integer }) }];
  expect(await linesOf(twoVersions(...versions))).toEqual(['error round-trip config["log.hours"]']);
  expect(await linesOf(twoVersions(...versions, { losses: declare('config["log.hours"]') }))).toEqual([]);
});

test("a notice that rules were skipped is no second finding", async () => {
  const strict = object({ a: string }, { required: ["a"], "x-kubernetes-validations": [{ rule: "true" }] });
  expect(await linesOf(twoVersions({ o: object({ a: string }) }, { o: strict }))).toEqual(["error round-trip o.a"]);
});

describe("a change of form", () => {
  test("is an object that holds only empty objects and goes", async () => {
    const conversion = { to: "c: {{ .a.b.c }}", from: '{{ if hasKey . "c" }}a: {b: {c: {{ .c }} } }{{ end }}' };
    const lines = await linesOf(twoVersions({ a: object({ b: object({ c: integer }) }) }, { c: integer }, conversion));
    expect(lines).toEqual(["warning round-trip a"]);
  });

  const moveOut = { move: "dbs.*.roles.admin", to: "dbs.*.admin" };
  const rename = { to: "b: {{ .a }}", from: "a: {{ .b }}" };
  test.each([
    ["rules", { rules: [moveOut, { move: "a", to: "b" }] }],
    ["rules beside a template", { rules: [moveOut], ...rename }],
  ])("is not reported where %s move the fields out of an object", async (_what, conversion) => {
    const dbs = (fields) => ({ type: "object", additionalProperties: object(fields) });
    const older = { dbs: dbs({ roles: object({ admin: string }) }), a: integer };
    expect(await linesOf(twoVersions(older, { dbs: dbs({ admin: string }), b: integer }, conversion))).toEqual([]);
  });

  test("is not a value that only another field has as its default", async () => {
    const other = { ...boolean, default: true };
    const conversion = { to: 'new: {{ ternary .old true (hasKey . "old") }}', from: "old: {{ .new }}" };
    expect(await linesOf(twoVersions({ old: boolean, other }, { new: boolean, other }, conversion))).toEqual([
      "error round-trip old",
    ]);
  });
});

describe("a template", () => {
  const fields = {
    users: list(object({ name: string })),
    labels: { type: "object", additionalProperties: object({ a: string }) },
    tls: object({ on: boolean }),
    free: { type: "object" },
  };
  const badReads = async (text) => {
    const findings = await findingsIn(
      scratchPackage(twoVersions(fields, fields, { to: `{{ if false }}${text}{{ end }}{}`, from: "{}" })),
    );
    return findings.filter(({ rule }) => rule === "conversion").map(({ field }) => field);
  };

  test.each([
    ["{{ .tls.of }}", "tls.of"],
    ["{{ range $i, $user := .users }}{{ $user.nme }}{{ end }}", "users[].nme"],
    ["{{ range .labels }}{{ .b }}{{ $.tls.on }}{{ end }}", "labels.*.b"],
    ["{{ with .tls }}{{ .tls }}{{ else }}{{ .tls }}{{ end }}", "tls.tls"],
    ['{{ $tls := default dict .tls }}{{ hasKey $tls "x" }}', "tls.x"],
    ['{{ dig "tls" "x" 1 . }}', "tls.x"],
    ['{{ index .labels "any" "x" }}', "labels.any.x"],
  ])("that has %s reads a field that is not there", async (text, field) => {
    expect(await badReads(text)).toEqual([field]);
  });

  test.each([
    "{{ .free.any.thing }}",
    '{{ $_ := set .tls "x" 1 }}{{ .tls.x }}',
    "{{ $a := .tls }}{{ $a = .free }}{{ $a.x }}",
    '{{ (default (dict "x" 1) .tls).x }}',
  ])("may have %s", async (text) => {
    expect(await badReads(text)).toEqual([]);
  });
});

test.each([
  [{}, {}, ["warning list-key rules"]],
  [{ required: ["port"] }, { "x-kubernetes-list-type": "map", "x-kubernetes-list-map-keys": ["port"] }, []],
])("a list with hidden fields needs a key: %j", async (required, key, lines) => {
  const rules = (more) => ({ rules: list(object({ port: integer, ...more }, required), key) });
  expect(await linesOf(twoVersions(rules({}), rules({ note: string })))).toEqual(lines);
});

test("the laws hold for the example, and fail for a converter that forgets what it preserved", async () => {
  const { converter } = await openPackage(example);
  const prove = (each) => proveLaws(each, routesOf(converter)[0], { count: 500, seed: 1 });
  expect(prove(converter)).toEqual([]);
  const forgetful = {
    ...converter,
    migrate: (stored, to) => ({ stored: { values: converter.migrate(stored, to).stored.values } }),
  };
  expect(prove(forgetful)[0]).toMatchObject({ severity: "error", message: expect.stringContaining("law 5") });
});

test("a list that is only too long is shrunk in few tries", () => {
  let tries = 0;
  const stillFails = ({ a = [] }) => ++tries > 0 && a.length > 1000;
  const values = { a: Array.from({ length: 1025 }, (_, index) => `x${index}`) };
  expect(shrink(values, { root: undefined, scalarsOf: () => [], stillFails })).toEqual({ a: Array(1001).fill("a") });
  expect(tries).toBeLessThan(120);
});

describe("after a bump", () => {
  const bumped = {
    "Chart.yaml": chartFile(),
    ...twoVersions({ replicas: integer }, { instances: integer }, { rules: [{ move: "replicas", to: "instances" }] }),
  };
  const suite = (head, set = "{}") => `${head}\ntests:\n  - it: works\n    set: ${set}\n`;

  test.each([
    ["tests/a_test.yaml", suite("suite: a"), ["error unit-test"]],
    ["tests/a_test.yaml", suite('templates: ["*"]', "{_version: v1alpha1}"), ["error unit-test"]],
    ["tests/a_test.yaml", suite("set: {_version: v1}"), []],
    ["tests/a_test.yaml", suite("templates: [a.yaml]"), []],
    ["tests/a_test.yaml", suite("templates: [a.yaml]", "{replicas: 1}"), ["warning unit-test"]],
    ["README.md", "```yaml\nreplicas: 1\n```\n", ["warning old-shape"]],
    ["README.md", "```yaml\ninstances: 1\nunrelated: 1\n```\n", []],
    ["Makefile", "generate:\n\tcozyvalues-gen -v values.yaml\n", ["warning old-shape"]],
    ["Makefile", "generate:\n\tcozyvalues-gen -v values.yaml\n\tcozyschema build . --import values.schema.json\n", []],
    ["values.yaml", "## @param {int} replicas - How many.\n", ["warning old-shape"]],
  ])("%s with %j gives %j", async (file, text, lines) => {
    expect(await linesOf({ ...bumped, [file]: text })).toEqual(lines);
  });

  test.each([
    ["users: []\n## Example:\n## users:\n##   amy: {}\n##\n##   bob: {}\n", [3]],
    ["users: []\r\n## Example:\r\n##   users:\r\n##     amy: {}\r\n", [3]],
    ["users: []\n#   amy: {}\n#   bob: {}\n", [2]],
    ["## Example:\n## users:\n##   amy: {gone: 1}\n## Prose follows.\n## size: 1\n", [2, 5]],
    ["# size: 1\n---\nusers: []\n", [1]],
    ["backup:\n  # days: 1\n  size: 1\n", [2]],
    ["users: []\n## Example:\n## users:\n## - name: amy\n", []],
    ["users: []\n## Example:\n##   users:\n##   - name: amy\n", []],
    ["users: []\n## users:\n## - name: amy\n##   boss: true\n", [2]],
    ["## _version: v1alpha1\n## size: 1\n", []],
    ["## size: how big it is\n## size:\n## Note: {\n", []],
    ["backup:\n  # size: 1\n  keep: 1 # days: 1\n", []],
    ["labels: {}\n## More examples:\n##   size: 1\n", []],
    ["script: |\n  # size: 1\n", []],
  ])("the comments of the values.yaml %j have old examples at the lines %j", async (text, lines) => {
    const same = { labels: { type: "object", additionalProperties: integer }, script: string };
    const users = { type: "object", additionalProperties: object({ admin: boolean, boss: boolean }) };
    const older = { ...same, users, size: integer, backup: object({ days: integer, size: integer }) };
    const newer = {
      ...same,
      users: list(object({ name: string, admin: boolean }, { required: ["name"] })),
      disk: integer,
      backup: object({ keep: integer, size: integer }),
    };
    const rules = [
      { drop: "users.*.boss", reason: "It did nothing." },
      { move: "users", key: "name" },
      { move: "size", to: "disk" },
      { move: "backup.days", to: "backup.keep" },
    ];
    const dir = scratchPackage({ ...twoVersions(older, newer, { rules }), "values.yaml": text });
    expect((await checkOldShapes(await openPackage(dir))).map(({ location }) => location.line)).toEqual(lines);
  });

  test("a parent chart is found that installs the chart under another artifact name", async () => {
    const root = scratchFolder({
      "packages/core/platform/sources/a.yaml":
        "metadata: {name: cozystack.parent}\nspec: {variants: [{name: big, components: [{name: inner, path: apps/shop}]}]}\n",
      "packages/extra/parent/Chart.yaml": chartFile("parent"),
      "packages/extra/parent/templates/a.yaml":
        "kind: HelmRelease\nspec: {chartRef: {name: cozystack-parent-big-inner}}\n",
    });
    expect(await findingsIn(write(join(root, "packages/apps/shop"), bumped))).toMatchObject([{ rule: "other-chart" }]);
  });
});
