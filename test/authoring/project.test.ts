import { existsSync, mkdirSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { planBuild } from "../../src/authoring/build/build.js";
import { writeFiles } from "../../src/authoring/files/write-files.js";
import { readProjectSettings } from "../../src/authoring/project/project-file.js";
import { openPackage } from "../../src/definitions/package.js";
import { parseValues } from "../../src/values/yaml/index.js";
import { scratchFolder } from "../support/files.js";
import { describeWith } from "../support/programs.js";
import { cozyschema } from "../support/run.js";
import { chartFile, commitAll, contentsOf, object, scratchPackage, versionFile, withHelm, write } from "./packages.js";

const [string, integer] = [{ type: "string" }, { type: "integer" }];
const read = (...parts) => readFileSync(join(...parts), "utf8");
const build = async (dir, options = {}) => writeFiles((await planBuild(dir, options)).stale);
const only = (schema) => ({ "api/v1alpha1.yaml": versionFile("v1alpha1", schema, { storage: true }) });

/** The layout of a Cozystack checkout, with an application, a module, a library and a system chart. */
function checkout() {
  const template =
    "kind: ConfigMap\napiVersion: v1\nmetadata: {name: {{ .Release.Name }} }\ndata: {a: {{ .Values._namespace.host }} }\n";
  const chart = (dir, name, more = "") => ({ [`packages/${dir}/Chart.yaml`]: chartFile(name) + more });
  const root = scratchFolder({
    ...chart("apps/shop", "shop"),
    "api/go.mod": "module example.org/api\n",
    "packages/apps/shop/templates/a.yaml": template,
    "packages/apps/shop/Makefile":
      "generate:\n\tcozyvalues-gen -v values.yaml -g ../../../api/v1alpha1/shop/types.go\n",
    ...chart("extra/info", "info"),
    "packages/extra/info/templates/a.yaml": `{{ if ne .Release.Name "info" }}{{ fail "wrong name" }}{{ end }}`,
    ...chart("library/lib", "lib", "type: library\n"),
    ...chart("core/platform", "platform"),
  });
  mkdirSync(join(root, "packages/apps/shop/charts"));
  symlinkSync("../../../library/lib", join(root, "packages/apps/shop/charts/lib"));
  return root;
}

describeWith(["helm"], "a folder of packages", () => {
  test("is adopted and checked by two commands, and --changed follows links", async () => {
    const cwd = checkout();
    const run = (...args) => cozyschema(args, { cwd, env: withHelm() });
    await commitAll(cwd);
    expect((await run("init", ".", "--guard")).stderr).toContain("Adopted 2 charts");
    expect(parseValues(read(cwd, "cozyschema.yaml")).packages["packages/apps/shop"].goTypes).toBe(
      "api/{version}/shop/types.go",
    );
    const checked = await run("check", ".", "--against=HEAD", "--renders=1");
    expect(checked.stdout).toMatch(
      /^passed +packages\/apps\/shop +1 input compared.*\npassed +packages\/extra\/info +1 input/m,
    );

    expect((await run("build", ".")).stderr).toContain("Built 2 packages");
    await commitAll(cwd);
    write(cwd, { "packages/library/lib/templates/_new.tpl": "" });
    const { packages } = JSON.parse(
      (await run("check", "packages", "--against=HEAD", "--changed", "--renders=1", "-o=json")).stdout,
    );
    expect(packages.map(({ passed, skipped }) => [passed, skipped])).toEqual([
      [true, undefined],
      [true, true],
    ]);
  });
});

test("when one of several packages fails, each failure is named and nothing is written", async () => {
  const cwd = checkout();
  write(cwd, { "packages/extra/info/values.yaml": "[" });
  const before = contentsOf(cwd);
  const { code, stderr } = await cozyschema(["init", "packages"], { cwd });
  expect([code, stderr]).toEqual([1, expect.stringMatching(/info\/values.yaml:1[^]*1 of 2 packages failed/)]);
  expect(contentsOf(cwd)).toEqual(before);
});

test("--strict fails on a warning, and JUnit says so with text that stays text", async () => {
  const cwd = write(join(scratchFolder(), 'a<"&'), { ...only(object({})), "Chart.yaml": chartFile() });
  const [lenient, strict] = await Promise.all(
    [[], ["--strict"]].map((more) => cozyschema(["check", cwd, "-o=junit", ...more])),
  );
  expect([lenient.code, strict.code]).toEqual([0, 1]);
  expect(lenient.stdout).toContain('a&#60;&#34;&#38;" tests="2" failures="0"');
  expect(strict.stdout).toContain('<failure type="stale"');
});

test.each([
  [["-f", "nope.yaml"], {}, "nope.yaml: error: no such file"],
  [["-f", "api"], {}, "api: error: cannot read it"],
  [["-f", "list.yaml"], { "list.yaml": "- a\n" }, "list.yaml:1:1: error: values must be a map"],
  [["--definition", "nope.yaml"], {}, "nope.yaml: error: no such file"],
  [[], { "cozyschema.yaml": "values: nope.yaml\n" }, "nope.yaml: error: no such file"],
])("check %j with %j fails though nothing is rendered", async (flags, files, message) => {
  const cwd = scratchPackage({ ...only(object({})), ...files });
  const { code, stdout } = await cozyschema(["check", ".", ...flags], { cwd });
  expect([code, stdout]).toEqual([1, expect.stringContaining(message)]);
});

describe("cozyschema.yaml", () => {
  const settingsOf = (text) =>
    readProjectSettings(join(scratchFolder({ "cozyschema.yaml": text, "a/b/x": "" }), "a/b"));

  test.each([["build"], ["check"], ["check", "-o=github"]])("has its fault printed once by %s %s", async (...args) => {
    const cwd = scratchFolder({ "cozyschema.yaml": "namespce: a\n" });
    for (const name of ["a", "b"]) write(join(cwd, name), only(object({})));
    const { code, stdout, stderr } = await cozyschema([...args, "."], { cwd });
    expect([code, (stdout + stderr).match(/did you mean/g)?.length]).toEqual([1, 1]);
  });

  test("is found upwards, and a package's own settings go on top", async () => {
    const text =
      "namespace: one\ngroup: a.example\nvalues: {_a: 1}\npackages:\n  a/b: {namespace: two, values: [p.yaml]}\n";
    expect(await settingsOf(text)).toMatchObject({
      namespace: "two",
      group: "a.example",
      values: [{ _a: 1 }, expect.stringMatching(/cozyschema-\w+\/p.yaml$/)],
    });
  });

  test.each([
    ["namespce: a", /:1:1: .*did you mean "namespace"/],
    ["version: 2", /needs a later cozyschema/],
    ["packages:\n  a/c: {}", /:2:3: .*names no folder/],
    ["values: 1", /values must be a map/],
    ["goTypes: types.go", /\{version\}/],
  ])("with %j is refused", async (text, message) => {
    await expect(settingsOf(text)).rejects.toThrow(message);
  });
});

test.each([
  [
    "their entries name it",
    "packages:\n  a: {goTypes: 'go/{version}/t.go'}\n  b: {goTypes: './go/{version}/t.go'}",
    "other",
    ["b"],
    /cozyschema.yaml:3:\d+: .*goTypes is that of a too/,
  ],
  ["it holds another kind", "goTypes: go/{version}/t.go", "other", ["b"], /types of Other go, but holds those of Shop/],
  ["it is current for one", "goTypes: go/{version}/t.go", "shop", ["a", "b"], /t.go: is generated for a, and another/],
])("two packages do not write one file when %s", async (_how, settings, name, dirs, message) => {
  const cwd = scratchFolder({ "cozyschema.yaml": "goTypes: go/{version}/t.go" });
  await build(write(join(cwd, "a"), only(object({}))));
  const other = versionFile("v1alpha1", object({ size: integer }), { storage: true }).replace("shop", name);
  const before = contentsOf(write(cwd, { "cozyschema.yaml": settings, "b/api/v1alpha1.yaml": other }));
  const { code, stderr } = await cozyschema(["build", ...dirs], { cwd });
  expect([code, stderr]).toEqual([1, expect.stringMatching(message)]);
  expect(contentsOf(cwd)).toEqual(before);
});

describe("build keeps current", () => {
  const size = { ...integer, default: 1, description: "How big." };

  test.each(["\n", "\r\n"])("the parameter tables of a README whose lines end in %j", async (newline) => {
    const head = "| Name | Description | Type | Value |\n| - | - | - | - |";
    const readme = (...lines) =>
      ["# Shop", "", "## Parameters", "", ...lines, "", "## More", "", head, "| `own` | x | y | z |", ""]
        .join("\n")
        .replaceAll("\n", newline);
    const users = { type: "array", items: object({ name: { ...string, description: "a|b\nc" } }) };
    const dir = scratchPackage({
      ...only(object({ size, tls: { type: "boolean" }, users })),
      "README.md": readme(
        ...["### Common", "", head, "| `size` | How big. | `int` | `1` |", ""],
        ...["### Gone", "", head, "| `gone` | | `int` | `0` |", ""],
        ...[
          "### Users",
          "",
          head,
          "| `tls` | | `*bool` | `null` |",
          "| `users` | | `map[string]object` | `{}` |",
          '| `users[name].name` | | `string` | `""` |',
        ],
      ),
    });
    await build(dir);
    expect(read(dir, "README.md")).toBe(
      readme(
        ...["### Common", "", head, "| `size` | How big. | `int` | `1` |", "", "### Users", ""],
        "| Name            | Description | Type       | Value  |",
        "| --------------- | ----------- | ---------- | ------ |",
        "| `tls`           |             | `*bool`    | `null` |",
        "| `users`         |             | `[]object` | `[]`   |",
        '| `users[i].name` | a\\|b c      | `string`   | `""`   |',
      ),
    );
    expect((await planBuild(dir, {})).stale).toEqual([]);
  });

  test("keysOrder, for the version that the dashboard shows", async () => {
    const backup = object({ a: size }, { default: {} });
    const dir = scratchPackage({
      "api/v1alpha1.yaml": versionFile("v1alpha1", object({ backup, added: size, size }), { legacyDefault: true }),
      "api/v1.yaml": versionFile("v1", object({ other: size }), { storage: true }),
    });
    await build(dir);
    const keysOrder = '[["kind"], ["spec", "size"], ["spec", "gone"], ["spec", "backup"], ["spec", "backup", "a"]]';
    write(dir, { "cozyrds/shop.yaml": `${read(dir, "cozyrds/shop.yaml")}  dashboard:\n    keysOrder: ${keysOrder}\n` });
    await build(dir);
    const { dashboard } = parseValues(read(dir, "cozyrds/shop.yaml")).spec;
    expect(dashboard.keysOrder.map((keys) => keys.join("."))).toEqual([
      "kind",
      "spec.size",
      "spec.backup",
      "spec.backup.a",
      "spec.added",
    ]);
  });

  test("the Go types, once api/ says more than the generator's schema, and never a file that someone wrote", async () => {
    const generated = "// Code generated by another tool. DO NOT EDIT.\n";
    const dir = scratchPackage({
      ...only(object({ size })),
      "Chart.yaml": chartFile(),
      "values.schema.json": JSON.stringify(object({ size })),
      Makefile: "generate:\n\tcozyvalues-gen -v values.yaml -g go/v1alpha1/shop/types.go\n",
      "go/v1alpha1/shop/types.go": generated,
      "go/v1alpha1/shop/zz_generated.deepcopy.go": generated,
    });
    await build(dir);
    expect(read(dir, "go/v1alpha1/shop/types.go")).toBe(generated);
    await build(write(dir, only(object({ size, name: string }))));
    expect(read(dir, "go/v1alpha1/shop/types.go")).toContain('Name *string `json:"name,omitempty"`');
    expect(existsSync(join(dir, "go/v1alpha1/shop/zz_generated.deepcopy.go"))).toBe(false);
    write(dir, { ...only(object({ size })), "go/v1alpha1/shop/types.go": "package shop\n" });
    await expect(build(dir)).rejects.toThrow("no generator wrote it");
  });

  test("no Go types where the Makefile of a copied chart leads to a folder that is not there", async () => {
    const root = write(scratchFolder(), {
      "copy/Makefile": "generate:\n\tcozyvalues-gen -v values.yaml -g ../api/v1alpha1/shop/types.go\n",
    });
    const dir = write(join(root, "copy"), {
      ...only(object({ size, name: string })),
      "Chart.yaml": chartFile(),
      "values.schema.json": JSON.stringify(object({ size })),
    });
    await build(dir);
    expect(existsSync(join(root, "api"))).toBe(false);
    write(root, { "api/go.mod": "module example.org/api\n" });
    await build(write(dir, only(object({ size, name: string, owner: string }))));
    expect(existsSync(join(root, "api/v1alpha1/shop/types.go"))).toBe(true);
  });
});

test("--import keeps list keys, rules and the defaults that init took from values.yaml", async () => {
  const [own, immutable] = [{ rule: "size(self) < 9" }, { rule: "self == oldSelf", message: "users is immutable" }];
  const users = { type: "array", maxItems: 9, items: object({ name: string }) };
  const keyed = { "x-kubernetes-list-type": "map", "x-kubernetes-list-map-keys": ["name"] };
  const items = { ...users.items, required: ["name"] };
  const dir = scratchPackage({
    ...only(object({ users: { ...users, items, ...keyed, "x-kubernetes-validations": [own, immutable] } })),
    "values.yaml": "size: 3\n",
    "new.json": JSON.stringify(object({ users, size: integer }, { required: ["size"] })),
  });
  await build(dir, { import: join(dir, "new.json") });
  expect((await openPackage(dir)).versions[0].schema.properties).toEqual({
    users: { ...users, items, ...keyed, "x-kubernetes-validations": [own] },
    size: { ...integer, default: 3 },
  });
});

test("--import keeps the size limits without which a rule would cost too much", async () => {
  const rule = { "x-kubernetes-validations": [{ rule: "self.cidr.matches('^[0-9./]+$')" }] };
  const subnets = { type: "array", maxItems: 50, items: object({ cidr: { ...string, maxLength: 43 } }, rule) };
  const dir = scratchPackage({
    ...only(object({ subnets, name: { ...string, maxLength: 5 } })),
    "new.json": JSON.stringify(object({ subnets: { type: "array", items: object({ cidr: string }) }, name: string })),
  });
  await build(dir, { import: join(dir, "new.json") });
  expect((await openPackage(dir)).versions[0].schema.properties).toEqual({ subnets, name: string });
});

test("--import says what it drops, once", async () => {
  const item = (more) => object({ name: { ...string, description: JSON.stringify(more), ...more } });
  const users = { type: "array", maxItems: 100, items: item({ enum: ["a", "b"], maxLength: 5 }) };
  const generated = { users: { type: "array", items: item({ enum: ["a", "c"], maxLength: 9 }) }, size: string };
  const dir = scratchPackage({
    ...only(object({ users, gone: string, size: integer })),
    "new.json": JSON.stringify(object({ ...generated, added: string })),
  });
  const options = { import: join(dir, "new.json") };
  expect((await planBuild(dir, options)).notes).toEqual([
    "the import drops maxItems: 100 from users",
    'the import drops enum: ["b"] from users[].name',
    "the import drops maxLength: 5 from users[].name",
    "the import drops the field gone",
    'the import changes the type of size from "integer" to "string"',
  ]);
  await build(dir, options);
  expect((await planBuild(dir, options)).notes).toEqual([]);
});

test.each(["", "# Nothing.\n"])("a file in api/ that holds %j is an error", async (text) => {
  const dir = scratchPackage({ ...only(object({})), "api/v1.yaml": text });
  await expect(build(dir)).rejects.toThrow(/api\/v1.yaml: holds no ApplicationSchema/);
});
