import { describe, expect, test } from "vitest";
import { checkPackage } from "../../src/authoring/check/check.js";
import { ValueGenerator } from "../../src/authoring/check/generate/generator.js";
import { Random } from "../../src/authoring/check/generate/random.js";
import { compileStructuralSchema } from "../../src/schema/index.js";
import { conformancePath } from "../support/files.js";
import { cozyschema } from "../support/run.js";
import { chartFile, object, scratchPackage, twoVersions, versionFile } from "./packages.js";

const options = { count: 1000, seed: 1, namespace: "tenant-a" };
const check = (files) => checkPackage(scratchPackage(files), options);
const findingsOf = async (files) => (await check(files)).findings;
const [string, integer, boolean] = [{ type: "string" }, { type: "integer" }, { type: "boolean" }];
const strings = { type: "array", items: string };
const renamed = (schema, to, more = {}) =>
  twoVersions({ old: schema }, { new: schema }, { to, from: "old: {{ toJson .new }}", ...more });

test("keys that go because an open object was closed are told apart from a field that needs a rule", async () => {
  const open = { "x-kubernetes-preserve-unknown-fields": true };
  const ports = { type: "object", additionalProperties: object({ port: integer }, open) };
  const item = object({ name: string, port: integer }, { required: ["name"] });
  const list = { type: "array", items: item, "x-kubernetes-list-type": "map", "x-kubernetes-list-map-keys": ["name"] };
  const findings = await findingsOf({
    "api/v1alpha1.yaml": versionFile("v1alpha1", object({ ports, gone: string }, open), {
      legacyDefault: true,
      conversion: { rules: [{ move: "ports", key: "name" }] },
    }),
    "api/v1.yaml": versionFile("v1", object({ ports: list }), { storage: true }),
  });
  const closed = expect.stringContaining("give that object x-kubernetes-preserve-unknown-fields in v1");
  expect(Object.fromEntries(findings.map(({ field, message }) => [field, message]))).toEqual({
    "*": closed,
    "ports.*.*": closed,
    gone: expect.stringContaining("add a rule for it"),
  });
});

describe("with no sample, generated values find the loss of", () => {
  test.each([
    ["zero", { ...integer, default: 2 }, "new: {{ default 2 .old }}", 0],
    ["false", { ...boolean, default: true }, "{{ with .old }}new: {{ . }}{{ end }}", false],
    ["the empty string", string, "{{ with .old }}new: {{ . }}{{ end }}", ""],
    ["the empty list", strings, "{{ with .old }}new: {{ toJson . }}{{ end }}", []],
    ["case", { ...string, default: "" }, "new: {{ lower .old }}", "A"],
    [
      "case under a pattern",
      { ...string, default: "x-1", pattern: "^[a-zA-Z]-[0-9]$" },
      "new: {{ lower .old }}",
      expect.stringMatching(/^[A-Z]-\d$/),
    ],
    ["blank space", { ...string, default: "" }, "new: {{ trim .old }}", expect.stringMatching(/\s/)],
    ["length", { ...string, default: "" }, "new: {{ trunc 63 .old }}", expect.stringMatching(/.{64}/)],
    [
      "order",
      { ...strings, default: [] },
      "new: {{ sortAlpha .old | toJson }}",
      [expect.any(String), expect.any(String)],
    ],
    ["repeats", { ...strings, default: [] }, "new: {{ uniq .old | toJson }}", [expect.any(String), expect.any(String)]],
    ["range", { ...integer, default: 1, maximum: 501 }, "new: {{ min .old 500 }}", 501],
    ["fractions", { type: "number", default: 1 }, "new: {{ int .old }}", expect.toSatisfy((n) => !Number.isInteger(n))],
    ["a value that the template names", { ...string, default: "" }, 'new: {{ replace "legacy" "x" .old }}', "legacy"],
  ])("%s", async (_what, schema, to, smallest) => {
    expect(await findingsOf(renamed(schema, to))).toContainEqual(
      expect.objectContaining({
        severity: "error",
        rule: "round-trip",
        field: expect.stringMatching(/^old/),
        input: { old: smallest },
      }),
    );
  });

  test("a field deep in a list, shrunk to that field and blamed on its template", async () => {
    const users = (properties) => ({
      type: "array",
      default: [],
      items: object({ name: string, ...properties }, { required: ["name"] }),
    });
    const conversion = {
      to: "users:\n{{- range .users }}\n- name: {{ .name }}\n  secret: {{ .password }}\n{{- end }}\n",
      from: "users:\n{{- range .users }}\n- name: {{ .name }}\n{{- end }}\n",
    };
    const files = twoVersions(
      { users: users({ password: string }), other: strings },
      { users: users({ secret: string }), other: strings },
      conversion,
    );
    const [finding, ...others] = await findingsOf(files);
    expect(finding).toMatchObject({
      field: "users[].password",
      message: expect.stringContaining('"from" drops users[].password'),
    });
    expect(finding.input).toEqual({ users: [{ name: "a", password: "a" }] });
    expect(files["api/v1alpha1.yaml"].split("\n")[finding.location.line - 1].trim()).toBe("users:");
    expect(others).toEqual([]);
  });

  test.each([
    ["a long list", strings, { maxItems: 16 }, 17],
    ["a large map", { type: "object", additionalProperties: string }, { maxProperties: 32 }, 33],
    ["a long string", string, { maxLength: 1024 }, 1025],
    ["a long string with a pattern", { ...string, pattern: "^x-[a-z]+$" }, { maxLength: 40 }, 41],
  ])("%s that only the new version limits", async (_what, schema, limit, size) => {
    const findings = await findingsOf(twoVersions({ a: schema }, { a: { ...schema, ...limit } }));
    expect(findings).toMatchObject([{ severity: "error", field: "a" }]);
    expect(Object.keys(findings[0].input.a)).toHaveLength(size);
  });

  test("a number below a new bound, and the tail of a list that a template cuts", async () => {
    expect(await findingsOf(twoVersions({ a: integer }, { a: { ...integer, minimum: -5e9 } }))).toMatchObject([
      { input: { a: -5e9 - 1 } },
    ]);
    const cut = "new: {{ slice .old 0 (min 20 (len .old)) | toJson }}";
    expect(await findingsOf(renamed({ ...strings, default: [] }, cut))).toMatchObject([
      { severity: "error", input: { old: Array(21).fill("a") } },
    ]);
  });

  test("values that the new version refuses, and a template that fails", async () => {
    const tighter = await findingsOf(twoVersions({ size: integer }, { size: { ...integer, minimum: 0 } }));
    expect(tighter).toMatchObject([{ severity: "error", field: "size", input: { size: -1 } }]);
    const failing = await findingsOf(renamed({ ...integer, default: 1 }, "new: {{ .old }}{{ $_ := div 1 .old }}"));
    expect(failing).toMatchObject([
      { severity: "error", input: { old: 0 }, message: expect.stringContaining("v1alpha1 to v1") },
    ]);
  });
});

describe("no finding comes of", () => {
  test.each([
    ["a rename", renamed(object({ a: strings, b: { type: "object" } }), "new: {{ toJson .old }}")],
    [
      "a declared loss",
      twoVersions({ a: object({ b: string }) }, { c: string }, { losses: [{ path: "a.b", reason: "Gone." }] }),
    ],
    [
      "a declared loss of repeats",
      renamed({ ...strings, default: [] }, "new: {{ uniq .old | toJson }}", {
        losses: [{ path: "old[]", reason: "A set." }],
      }),
    ],
    [
      "a declared tighter rule",
      twoVersions(
        { a: integer },
        { a: { ...integer, minimum: 0 } },
        { losses: [{ path: "a", reason: "Never worked." }] },
      ),
    ],
  ])("%s", async (_what, files) => {
    expect(await findingsOf(files)).toEqual([]);
  });

  test.each([
    ["v1alpha1", "v1", "v1"],
    ["v1", "v2alpha1", "v1"],
  ])("fields that %s lacks and %s has, with %s as storage", async (older, newer, storage) => {
    const file = (name, properties) =>
      versionFile(name, object(properties), { storage: name === storage, legacyDefault: name === older });
    const report = await check({
      "api/a.yaml": file(older, { a: string }),
      "api/b.yaml": file(newer, { a: string, b: string }),
    });
    expect(report.findings).toEqual([]);
    expect(report.roundTrips).toContainEqual({ from: newer, via: older, values: 1000, onlyInNewer: ["b"] });
  });
});

test("a declared loss does not cover its neighbours, and one that never applies is a finding", async () => {
  const losses = ["a", "kept", "newer"].map((path) => ({ path, reason: "Gone." }));
  const findings = await findingsOf(
    twoVersions({ a: string, ab: string, kept: string }, { kept: string, newer: string }, { losses }),
  );
  expect(findings.map(({ rule, field }) => `${rule} ${field}`)).toEqual([
    "round-trip ab",
    "unused-loss kept",
    "unused-loss newer",
  ]);
});

test.each(["user[].shell", "users.shell", "spec.users[].shell"])("the loss of %s gets a suggestion", async (path) => {
  const users = (properties) => ({ users: { type: "array", items: object({ name: string, ...properties }) } });
  const findings = await findingsOf(
    twoVersions(users({ shell: string }), users({}), { losses: [{ path, reason: "Gone." }] }),
  );
  expect(findings.at(-1).message).toMatch(/never applies.*did you mean "users\[\].shell"/);
});

test.each([
  ["the new version's default", "warning", { ...integer, default: 2 }, "new: {{ .old }}"],
  ["a value that the template makes up", "error", integer, 'new: {{ ternary .old 2 (hasKey . "old") }}'],
])("a field that was not set and comes back with %s is a finding: %s", async (_what, severity, schema, to) => {
  const files = twoVersions({ old: integer }, { new: schema }, { to, from: "old: {{ .new }}" });
  expect(await findingsOf(files)).toMatchObject([{ severity, field: "old", input: {} }]);
});

test("a broken version hides neither the other conversions' faults nor the chart's", async () => {
  const file = (name, properties, more) => ({ [`api/${name}.yaml`]: versionFile(name, object(properties), more) });
  const size = { ...integer, default: 1 };
  const findings = await findingsOf({
    ...file(
      "v1alpha1",
      { a: { type: "text" } },
      { legacyDefault: true, conversion: { to: "{{ if }}", from: "{}", losses: [{ path: "a", reason: "Gone." }] } },
    ),
    ...file("v1beta1", { size, gone: string }),
    ...file("v1", { size }, { storage: true }),
    "Chart.yaml": chartFile(),
    "values.yaml": "size: 2\nstray: 1\n",
  });
  expect(findings.map(({ rule, field = "" }) => `${rule} ${field}`.trim())).toEqual([
    "schema",
    "conversion",
    "round-trip gone",
    "values-file stray",
    "values-file size",
  ]);
});

test("each file that cannot be read is reported", async () => {
  const findings = await findingsOf({
    "api/v1.yaml": "[",
    "api/v2.yaml": versionFile("v2", object({}), { servd: true }),
  });
  expect(findings.map(({ location }) => location.file.slice(-7))).toEqual(["v1.yaml", "v2.yaml"]);
});

test("only a chart needs a legacyDefault", async () => {
  const files = {
    "api/v1.yaml": versionFile("v1", object({})),
    "api/v2.yaml": versionFile("v2", object({}), { storage: true }),
  };
  expect(await findingsOf(files)).toEqual([]);
  expect((await findingsOf({ ...files, "Chart.yaml": chartFile() }))[0].message).toContain("legacyDefault");
});

test("every fault of the declarations is reported at once", async () => {
  const findings = await findingsOf(
    twoVersions({ a: { ...string, pattern: "(" } }, { a: { ...integer, default: "x" } }, { to: "{{ now }}" }),
  );
  expect(findings.map(({ rule, message }) => `${rule}: ${message}`)).toEqual([
    expect.stringMatching(/^schema: .*pattern/),
    expect.stringMatching(/^conversion: .*now/),
    expect.stringMatching(/^conversion: .*has "to" but no "from"/),
    expect.stringMatching(/^schema: .*default/),
  ]);
});

test("samples must be valid and survive, and their values stay out of the report", async () => {
  const findings = await findingsOf({
    ...renamed({ ...string, default: "" }, "new: {{ lower .old }}"),
    "api/samples/v1alpha1/case.yaml": "# A comment.\nold: Hunter2\n",
    "api/samples/v1/typo.yaml": "nwe: a\nnew: 1\n",
    "api/samples/v1alpah1/lost.yaml": "",
  });
  const lines = findings
    .filter(({ rule }) => rule === "sample")
    .map(({ location, message }) => `${location.file.split("samples/")[1]}:${location.line} ${message}`);
  expect(lines).toEqual([
    'v1/typo.yaml:1 v1 has no field nwe; did you mean "new"?',
    expect.stringMatching(/^v1\/typo.yaml:2 invalid in v1: spec.new: /),
    expect.stringContaining('did you mean "v1alpha1"?'),
    expect.stringMatching(/^v1alpha1\/case.yaml:2 "to" changes old/),
  ]);
  expect(JSON.stringify(findings)).not.toMatch(/hunter2/i);
});

test("generated values meet formats, patterns, unions and rules, and repeat with their seed", () => {
  const member = object({ uuid: { ...string, format: "uuid" } }, { required: ["uuid"] });
  const fields = {
    host: { ...string, pattern: "(?i)\\A[[:alpha:]]{3}\\.example\\z" },
    unions: {
      type: "array",
      minItems: 3,
      items: object({ a: { ...member, "x-cozystack-union-key": "uuid" }, b: member }, { "x-cozystack-union": true }),
    },
    step: { ...integer, minimum: 1000, maximum: 2000, multipleOf: 70 },
    range: object(
      { low: integer, high: integer },
      { required: ["low", "high"], "x-kubernetes-validations": [{ rule: "self.low < self.high" }] },
    ),
    groups: {
      type: "array",
      minItems: 2,
      items: object({ a: member, b: member }, { oneOf: [{ required: ["a"] }, { required: ["b"] }] }),
    },
  };
  const schema = compileStructuralSchema(object(fields, { required: Object.keys(fields) }), { dialect: "helm" });
  const generate = (seed) => {
    const generator = new ValueGenerator(
      schema,
      { strings: [], integers: [], lengths: [], sizes: [12] },
      new Random(seed),
    );
    return Array.from({ length: 100 }, () => generator.next());
  };
  expect(generate(1).filter((values) => !values || schema.admit(values).errors.length > 0)).toEqual([]);
  expect(generate(1)).toEqual(generate(1));
  expect(generate(1)).not.toEqual(generate(2));
});

test("a field that no generated value can set is a warning", async () => {
  const odd = { ...string, "x-kubernetes-validations": [{ rule: "self.size() == 17" }] };
  expect(await findingsOf(twoVersions({ odd }, { odd }))).toContainEqual(
    expect.objectContaining({ severity: "warning", message: expect.stringContaining("schema.properties.odd") }),
  );
  expect(
    await findingsOf(
      twoVersions({ odd: { ...odd, example: "a".repeat(17) } }, { odd: { ...odd, example: "a".repeat(17) } }),
    ),
  ).toEqual([]);
});

test.each([
  // Blank space around an item is trimmed.
  [
    "monitoring-severities",
    [{ alerta: { alerts: { telegram: { disabledSeverity: expect.stringMatching(/[\s,]/) } } } }],
  ],
  // An integer comes back as a string, and two items of one name cannot be shown as a map.
  [
    "postgres",
    [
      { postgresql: { parameters: { max_connections: expect.any(Number) } } },
      { users: [{ name: "a" }, { name: "a" }] },
      { databases: [{ name: "a" }, { name: "a" }] },
    ],
  ],
  ["rabbitmq-version", []],
  ["redis-presets", []],
  ["seaweedfs-volume", []],
  ["vm-instance-run-strategy", []],
])("only real losses are errors in the %s migration", async (name, inputs) => {
  const { findings } = await checkPackage(conformancePath("migrations", name), { ...options, count: 300 });
  const found = findings.filter(({ severity }) => severity === "error").map(({ input }) => input);
  expect(found).toEqual(expect.arrayContaining(inputs));
  expect(found).toHaveLength(inputs.length);
});

test("the report comes as text, JSON or GitHub annotations", async () => {
  const cwd = scratchPackage(renamed({ ...integer, default: 2 }, "new: {{ default 2 .old }}"));
  const [text, json, github] = await Promise.all(
    ["text", "json", "github"].map((format) => cozyschema(["check", ".", "-o", format], { cwd })),
  );
  expect([text.code, json.code, github.code]).toEqual([1, 1, 1]);
  expect(text.stdout).toMatch(
    /^api\/v1alpha1.yaml:\d+:\d+: error: "to" changes old .*\n +smallest input: {"old":0}\n +old: 0 comes back as 2\n/,
  );
  expect(JSON.parse(json.stdout)).toMatchObject({
    passed: false,
    findings: [{ file: "api/v1alpha1.yaml", field: "old", input: { old: 0 } }],
  });
  expect(github.stdout).toMatch(
    /^::error file=api\/v1alpha1.yaml,line=\d+,col=\d+,title=cozyschema round-trip::.*%0Asmallest input/,
  );
});

test("a folder that is no package is a finding too", async () => {
  expect(await findingsOf({ "notes.txt": "" })).toMatchObject([{ severity: "error", rule: "package" }]);
});
