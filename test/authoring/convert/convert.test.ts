import { readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { parseJson } from "../../../src/values/json.js";
import { parseValues, parseYamlDocuments } from "../../../src/values/yaml/index.js";
import { conformancePath, scratchFolder } from "../../support/files.js";
import { cozyschema } from "../../support/run.js";
import { object, scratchPackage, versionFile } from "../packages.js";

const application = (spec, { kind = "Postgres", version = "v1alpha1" } = {}) =>
  `apiVersion: apps.cozystack.io/${version}\nkind: ${kind}\nmetadata:\n  name: db\n${spec}`;

const release = (kind, values) => `apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata:
  name: db
  labels:
    apps.cozystack.io/application.kind: ${kind}
spec:
  interval: 5m # as usual
  values:
${values}`;

const configMap = "# not ours\napiVersion: v1\nkind: ConfigMap\ndata: {on: '1'}\n";

/** Runs `convert` for one of the recorded migrations, in a folder with the given files. */
async function convert(args, files = {}, { name = "postgres", input = "" } = {}) {
  const cwd = scratchFolder(files);
  const result = await cozyschema(["convert", conformancePath("migrations", name), ...args.split(" ")], { cwd, input });
  return { ...result, read: (file, encoding = "utf8") => readFileSync(join(cwd, file), encoding) };
}

describe("a values file", () => {
  test("prints as the bare converted values, with exact integers", async () => {
    const input = "replicas: 9007199254740993\nusers: {'no': {password: '010'}}";
    const { code, stdout, stderr } = await convert("- --from v1alpha1 --to v1 -o json", {}, { input });
    expect({ code, stderr }).toEqual({ code: 0, stderr: "" });
    const values = parseJson(stdout);
    expect(values).toMatchObject({
      replicas: 9007199254740993n,
      users: [{ name: "no", password: "010" }],
      size: "10Gi",
    });
    expect(values).not.toHaveProperty("_version");
  });

  test("gives its version in _version, and keeps the platform's keys", async () => {
    const { stdout } = await convert(
      "- --to v1alpha1",
      {},
      { input: "_version: v1\n_cluster: {a: 1}\nusers: [{name: x}]" },
    );
    expect(parseValues(stdout)).toMatchObject({ _version: "v1alpha1", _cluster: { a: 1 }, users: { x: {} } });
  });

  test("warns of a repeated key, whose first value is dropped", async () => {
    const { stderr } = await convert("- --from v1alpha1", {}, { input: "users: {a: {}}\nusers: {b: {}}" });
    expect(stderr).toBe("warning: <stdin>:2:1: users is repeated; only the last counts\n");
  });

  test("needs --from when it has no _version", async () => {
    expect(await convert("-", {}, { input: "replicas: 1" })).toMatchObject({
      code: 2,
      stderr: expect.stringContaining("--from"),
    });
  });

  test("gives the same result however it was saved", async () => {
    const text = "replicas: 3\nusers:\n  a/😀: {}\n";
    const files = {
      "1.yaml": text,
      "2.yaml": `\ufeff${text.replaceAll("\n", "\r\n")}`,
      "3.yaml": Buffer.from(`\ufeff${text}`, "utf16le"),
      "4.yaml": `---\n# nothing\n---\n${text}---\n`,
      "5.yaml": "replicas: 3\n---\nusers: {a/😀: {}}",
      "6.json": '{\n\t"replicas": 3,\n\t"users": {"a\\/\\ud83d\\ude00": {}}\n}',
    };
    const results = parseYamlDocuments((await convert(". --from v1alpha1", files)).stdout);
    expect(results[0]).toMatchObject({ replicas: 3, users: [{ name: "a/😀" }] });
    expect(results).toEqual(Array(6).fill(results[0]));
  });
});

describe("manifests", () => {
  test("state their version, and other kinds stay as they are written", async () => {
    const foreign = "apiVersion: other.example/v1\nkind: Postgres\nspec: {users: {a: {}}}\n";
    const input = [configMap, application("spec: {users: {a: {}}}\n"), foreign].join("---\n");
    const { stdout, stderr } = await convert("-", {}, { input });
    expect(stdout.startsWith(configMap) && stdout.endsWith(foreign)).toBe(true);
    expect(parseYamlDocuments(stdout)[1]).toMatchObject({
      apiVersion: "apps.cozystack.io/v1",
      spec: { users: [{ name: "a" }] },
    });
    expect(stderr).toContain("left alone: its group is not apps.cozystack.io");
  });

  test("print as a List in JSON, which converts again", async () => {
    const input = `${configMap}---\n${application("spec: {users: {a: {}}}\n")}`;
    const list = (await convert("- -o json", {}, { input })).stdout;
    const back = parseJson((await convert("- --to v1alpha1 -o json", {}, { input: list })).stdout);
    expect(back).toMatchObject({ kind: "List", items: [{ kind: "ConfigMap" }, { spec: { users: { a: {} } } }] });
  });
});

test("a typed list has the version of its items, in any group", async () => {
  const item = { apiVersion: "example.org/v1alpha1", kind: "Postgres", metadata: { name: "a" }, spec: {} };
  const input = JSON.stringify({ apiVersion: item.apiVersion, kind: "PostgresList", items: [item] });
  const { stdout, stderr } = await convert("- --group example.org -o json", {}, { input });
  const apiVersion = "example.org/v1";
  expect([stderr, parseJson(stdout)]).toMatchObject(["", { apiVersion, items: [{ apiVersion }] }]);
});

describe("--in-place", () => {
  test("keeps comments and adds no defaults, and a second run changes nothing", async () => {
    const spec = "spec:\n  # why\n  replicas: 2 # pinned\n  users:\n    alice:\n      password: 'x'\n";
    const first = await convert("a.yaml --in-place", { "a.yaml": `${configMap}---\n${application(spec)}` });
    const converted = "spec:\n  # why\n  replicas: 2 # pinned\n  users:\n    - name: alice\n      password: x\n";
    expect(first.read("a.yaml")).toBe(`${configMap}---\n${application(converted, { version: "v1" })}`);
    const second = await convert("a.yaml --in-place", { "a.yaml": first.read("a.yaml") });
    expect([second.code, second.stdout, second.read("a.yaml")]).toEqual([0, "", first.read("a.yaml")]);
  });

  test.each([
    [
      "a moved field, and no empty parent",
      "postgres",
      "postgresql: {parameters: {max_connections: 200}}",
      { maxConnections: 200 },
    ],
    [
      "a stated default under its new name",
      "seaweedfs-volume",
      "replicas: 2\nstorageClass: a",
      { volume: { replicas: 2, storageClass: "a" } },
    ],
    ["a default that differs between the versions", "rabbitmq-version", "{}", { version: "v3.13" }],
    ["a null that means the default", "postgres", "resources:\nusers: {}", { resources: null, users: [] }],
  ])("writes %s", async (_, name, text, values) => {
    const { read, stderr } = await convert("v.yaml --from v1alpha1 --in-place", { "v.yaml": text }, { name });
    expect([stderr, parseValues(read("v.yaml"))]).toEqual(["", values]);
  });

  test("keeps a file's encoding and line endings", async () => {
    const save = (version) => `\ufeff${application("", { version }).replaceAll("\n", "\r\n")}`;
    const { read } = await convert("a.yaml --in-place", { "a.yaml": Buffer.from(save("v1alpha1"), "utf16le") });
    expect(read("a.yaml", "utf16le")).toBe(save("v1"));
  });

  test("changes no file when one has an error", async () => {
    const files = { "t/a.yaml": application(""), "t/z/b.yml": application("spec: {replicas: many}\n") };
    const { code, stderr, read } = await convert("t --in-place", files);
    expect([code, read("t/a.yaml")]).toEqual([1, files["t/a.yaml"]]);
    expect(stderr).toMatch(/t\/z\/b.yml:5:8: invalid in v1alpha1: spec.replicas: /);
  });

  test("converts a linked file once, and leaves files that are not values", async () => {
    const cwd = scratchFolder({ "a.yaml": "users: {a: {}}\n", "ci.yaml": "jobs: {}\n", ".git/b.yaml": "[" });
    symlinkSync("a.yaml", join(cwd, "link.yaml"));
    const args = ["convert", conformancePath("migrations/postgres"), ".", "--from", "v1alpha1", "--in-place"];
    const { stdout, stderr } = await cozyschema(args, { cwd });
    expect(stdout).toBe("converted a.yaml\n");
    expect(stderr).toContain("ci.yaml:1:1: left alone");
  });
});

describe("a HelmRelease", () => {
  test.each([
    ["postgres", "v1"],
    ["postgres-operator", "v1alpha1"],
  ])("with no label and the chartRef %s ends at %s", async (name, version) => {
    const input = `apiVersion: helm.toolkit.fluxcd.io/v2\nkind: HelmRelease\nspec: {chartRef: {name: ${name}}, values: {_version: v1alpha1}}`;
    expect(parseValues((await convert("-", {}, { input })).stdout).spec.values._version).toBe(version);
  });

  test("is stamped, and keeps keys that no schema knows", async () => {
    const other = release("Redis", "    users: {a: {}}\n");
    const text = `${release("Postgres", "    users: {a: {}}\n    replicaz: 1\n")}---\n${other}`;
    const { read, stderr } = await convert("r.yaml --from v1alpha1 --in-place", { "r.yaml": text });
    expect(parseYamlDocuments(read("r.yaml"))[0].spec.values).toEqual({
      _version: "v1",
      users: [{ name: "a" }],
      replicaz: 1,
    });
    expect(read("r.yaml")).toContain("interval: 5m # as usual");
    expect(read("r.yaml").endsWith(other)).toBe(true);
    expect(stderr).toContain('warning: r.yaml:11:5: v1alpha1 has no field replicaz; did you mean "replicas"?');
  });

  test("keeps what the other version cannot express, and gets it back", async () => {
    const name = "rabbitmq-version";
    const text = release("RabbitMQ", "    _version: v1\n    version: v4.1\n");
    const down = await convert("r.yaml --to v1alpha1 --in-place", { "r.yaml": text }, { name });
    expect(down.stderr).toContain("kept in an annotation");
    const up = await convert("r.yaml --in-place", { "r.yaml": down.read("r.yaml") }, { name });
    expect(parseValues(up.read("r.yaml"))).toEqual(parseValues(text));
  });
});

describe("a field that the target cannot express", () => {
  const files = { "v.yaml": "cpuModel: host\n" };
  const options = { name: "vm-instance-run-strategy" };

  test("is a warning when printing", async () => {
    const { code, stderr } = await convert("v.yaml --from v1 --to v1alpha1", files, options);
    expect([code, stderr]).toEqual([0, "warning: v.yaml:1:1: cpuModel is dropped, as v1alpha1 cannot express it\n"]);
  });

  test("stops --in-place", async () => {
    const { code, read } = await convert("v.yaml --from v1 --to v1alpha1 --in-place", files, options);
    expect([code, read("v.yaml")]).toEqual([1, files["v.yaml"]]);
  });
});

test.each([
  [
    "a mistyped field",
    "- --from v1alpha1",
    "users:\n  a: {pasword: x}",
    '<stdin>:2:7: v1alpha1 has no field users.a.pasword; did you mean "password"?',
  ],
  ["a field of another version", "- --from v1alpha1", "maxConnections: 5", "v1 has it"],
  ["a mistyped flag value", "- --from v1alhpa1", "", 'did you mean "v1alpha1"?'],
  ["a mistyped apiVersion", "-", application("", { version: "v1alpha" }), 'did you mean "v1alpha1"?'],
  ["a mistyped spec", "-", application("spce: {replicas: 1}\n"), 'did you mean "spec"?'],
  ["a reserved key", "-", application("spec: {_cluster: 1}\n"), "a spec cannot have _cluster"],
  ["text that Helm would skip", "- --from v1", "  replicas: 1\nsize: 1Gi", "<stdin>:2:1: text follows the end"],
  ["a list of values", "- --from v1", "- 1", "values must be a map"],
  ["a missing file", "nope.yaml", "", "nope.yaml: no such file or folder"],
])("%s is an error that says so", async (_, args, input, message) => {
  expect(await convert(args, {}, { input })).toMatchObject({
    code: 1,
    stdout: "",
    stderr: expect.stringContaining(message),
  });
});

test("a loss that is declared further along a chain counts", async () => {
  const field = (name) => object({ [name]: { type: "string" } });
  const dir = scratchPackage({
    "api/v1.yaml": versionFile("v1", field("a"), { conversion: { target: "v2", rules: [{ move: "a", to: "b" }] } }),
    "api/v2.yaml": versionFile("v2", field("b"), { conversion: { rules: [{ drop: "b", reason: "Unused." }] } }),
    "api/v3.yaml": versionFile("v3", field("c"), { storage: true }),
  });
  expect(await cozyschema(["convert", dir, "-", "--sparse"], { input: "a: x\n" })).toEqual({
    code: 0,
    stdout: "{}\n",
    stderr: "warning: <stdin>:1:1: a is not kept in v3: Unused.\n",
  });
});
