import { readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { parseValues } from "../../src/index.js";
import { repository, scratchFolder, sharedPath } from "../support/files.js";
import { cozyschema, run as runProgram } from "../support/run.js";

const crd = `# Ours.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: { name: queues.example.org }
spec:
  group: example.org # stays
  scope: Namespaced
  names: { kind: Queue, plural: queues }
  versions:
    - name: v1
      served: true
      storage: true
      subresources: { status: {} }
      additionalPrinterColumns: [{ name: Size, type: integer, jsonPath: .spec.size }]
      schema:
        openAPIV3Schema:
          type: object
          required: [metadata, spec]
          x-kubernetes-validations: [{ rule: "self.metadata.name.size() < 20" }]
          properties:
            metadata: { type: object }
            spec: { type: object, properties: { size: { type: integer } } }
`;

function workspace(text: string) {
  const cwd = scratchFolder({ "config/crd.yaml": text });
  return {
    cwd,
    run: (line: string) => cozyschema(line.split(" "), { cwd }),
    read: (file: string) => readFileSync(join(cwd, file), "utf8"),
    edit(file: string, from: string | RegExp, to: string) {
      const before = readFileSync(join(cwd, file), "utf8");
      expect(before).toMatch(from);
      writeFileSync(join(cwd, file), before.replace(from, to));
    },
    async findings(flags = "") {
      const { stdout } = await cozyschema(`check pkg --count 5 -o json ${flags}`.trim().split(" "), { cwd });
      return JSON.parse(stdout).findings.map(({ severity, rule, message }) => `${severity} ${rule}: ${message}`);
    },
  };
}

const real = sharedPath("crds");

test.each([
  ["our own", crd],
  ...(real ? readdirSync(real).map((name) => [name, readFileSync(join(real, name), "utf8")]) : []),
])("%s adopts and builds back as it was, also from nothing but api/", async (_, text) => {
  const { cwd, run, read } = workspace(text);
  expect(await run("init pkg --crd config/crd.yaml")).toMatchObject({ code: 0 });
  expect(await run("build pkg")).toMatchObject({ code: 0, stdout: "wrote pkg/conversion.yaml\n" });
  expect(read("config/crd.yaml")).toBe(text);

  const { spec, ...rest } = parseValues(text);
  writeFileSync(join(cwd, "config/crd.yaml"), JSON.stringify({ ...rest, spec: { ...spec, versions: [] } }));
  await run("build pkg");
  expect(JSON.parse(read("config/crd.yaml")).spec).toStrictEqual(spec);
});

test("a version that differs brings the webhook, passes check, and takes the webhook with it when the first goes", async () => {
  const { cwd, run, read, edit } = workspace(crd);
  await run("init pkg --crd config/crd.yaml");
  await run("bump pkg v2");
  expect(parseValues(read("config/crd.yaml")).spec.conversion).toBeUndefined();
  edit("pkg/api/v2.yaml", /( +)size:/, "$1tier: { type: string }\n$1size:");
  expect((await run("build pkg")).stderr).toContain("a conversion webhook is added, because v1 and v2 differ");
  expect((await run("build pkg")).stderr).not.toContain("webhook");
  // Objects may hold data that it kept aside, so it stays when the versions are alike again.
  edit("pkg/api/v2.yaml", / +tier:.*\n/, "");
  await run("build pkg");
  const { spec } = parseValues(read("config/crd.yaml"));
  const [first] = parseValues(crd).spec.versions;
  expect(spec.versions).toStrictEqual([
    { ...first, storage: false },
    { ...first, name: "v2" },
  ]);
  expect(spec.conversion).toMatchObject({ strategy: "Webhook", webhook: { conversionReviewVersions: ["v1"] } });
  expect(read("config/crd.yaml")).toMatch(/^# Ours\.\n[^]*# stays/);
  expect(parseValues(read("pkg/conversion.yaml"))).toMatchObject({
    kind: "CRDConversion",
    metadata: { name: "queues.example.org" },
  });
  const checked = await run("check pkg -o json");
  expect(JSON.parse(checked.stdout).findings).toStrictEqual([]);

  rmSync(join(cwd, "pkg/api/v1.yaml"));
  await run("build pkg");
  expect(parseValues(read("config/crd.yaml")).spec).toMatchObject({
    versions: [{ name: "v2" }],
    conversion: { strategy: "None" },
  });
});

test.each([
  ["a file with no CRD", "kind: ConfigMap", "config/crd.yaml: holds no CustomResourceDefinition"],
  ["one CRD twice", `${crd}---\n${crd}`, "holds queues.example.org twice"],
  ["a singular that is no name", crd.replace("plural:", "singular: ../q, plural:"), "is not a name for a CRD"],
  ["a version that is no name", crd.replace("name: v1", "name: ../v1"), "spec.versions[0] needs a name such as v1"],
  ["no storage version", crd.replace("storage: true", "storage: false"), "no version has storage: true"],
])("%s is refused, and nothing is written", async (_, text, message) => {
  const { cwd, run } = workspace(text);
  expect(await run("init pkg --crd config/crd.yaml")).toMatchObject({
    code: 1,
    stderr: expect.stringContaining(message),
  });
  expect(readdirSync(cwd)).toStrictEqual(["config"]);
});

test("the generated files of the hypervisor example are fresh", async () => {
  expect(await cozyschema(["build", join(repository, "examples/hypervisor"), "--check"])).toMatchObject({ code: 0 });
});

/** The CRD with a `v2` as its storage version, which is `v1` after an edit. */
function withSecondVersion(change, fields = {}) {
  const object = parseValues(crd);
  const [first] = object.spec.versions;
  const second = structuredClone({ ...first, name: "v2" });
  change(second.schema.openAPIV3Schema.properties.spec.properties, second);
  return JSON.stringify({
    ...object,
    spec: { ...object.spec, ...fields, versions: [{ ...first, storage: false }, second] },
  });
}

const theirs = { strategy: "Webhook", webhook: { clientConfig: { url: "https://theirs.example.org" } } };

test.each([
  ["only in validation", (fields) => (fields.size.minimum = 1), {}, undefined],
  [
    "only in validation, behind another webhook",
    (fields) => (fields.size.minimum = 1),
    { conversion: theirs },
    undefined,
  ],
  ["in a default", (fields) => (fields.size.default = 1), {}, "a conversion webhook is added"],
  ["in a field", (fields) => (fields.tier = { type: "string" }), { conversion: theirs }, "replaces the CRD's own"],
])("the webhook of versions that differ %s", async (_, change, fields, note) => {
  const text = withSecondVersion(change, fields);
  const { run, read } = workspace(text);
  await run("init pkg --crd config/crd.yaml");
  const { stderr } = await run("build pkg");
  if (note === undefined) return expect([read("config/crd.yaml"), stderr]).toStrictEqual([text, ""]);
  expect(stderr).toContain(note);
  expect(read("config/crd.yaml")).not.toContain("theirs");
  expect(read("config/crd.yaml")).toContain("/cozyschema/convert");
});

test("each CRD of a file gets a package, which builds only its own", async () => {
  const topics = crd.replaceAll("queue", "topic").replaceAll("Queue", "Topic");
  const { cwd, run, read } = workspace([crd, topics, crd.replaceAll("example.org", "example.com")].join("---\n"));
  expect(await run("init all --crd config/crd.yaml")).toMatchObject({ code: 0 });
  expect(readdirSync(join(cwd, "all"))).toStrictEqual(["queues.example.com", "queues.example.org", "topic"]);
  expect((await run("init all --crd config/crd.yaml")).stderr).toContain("is there already");

  expect(await run("bump all/topic v2")).toMatchObject({ code: 0 });
  const [first, second] = read("config/crd.yaml").split("---\n");
  expect(first).toBe(crd);
  expect(parseValues(second).spec.versions).toHaveLength(2);
  expect(await run("build all/queues.example.com")).toMatchObject({ code: 0 });
  expect(parseValues(read("all/queues.example.com/conversion.yaml")).spec.group).toBe("example.com");
});

test("--kind adopts one CRD of a file", async () => {
  const { run, read } = workspace(`${crd}---\n${crd.replaceAll("queue", "topic").replaceAll("Queue", "Topic")}`);
  expect((await run("init pkg --crd config/crd.yaml --kind Topik")).stderr).toContain('did you mean "Topic"');
  await run("init pkg --crd config/crd.yaml --kind Topic");
  expect(parseValues(read("pkg/api/v1.yaml")).metadata.name).toBe("topic");
});

test("check and build find the paths that name a missing field", async () => {
  const { run, findings } = workspace(
    withSecondVersion((fields, version) => {
      delete fields.size;
      fields.list = { type: "array", items: { type: "object", properties: { type: { type: "string" } } } };
      fields.labels = { type: "object", additionalProperties: { type: "string" } };
      fields.free = { type: "object", "x-kubernetes-preserve-unknown-fields": true };
      version.subresources.scale = { specReplicasPath: ".spec.size", statusReplicasPath: ".status.size" };
      version.selectableFields = [{ jsonPath: ".spec.tier" }];
      const paths = [
        ...[".spec.list[0].typo", '.spec.list[?(@.type=="a.b")].type', ".spec.list[*].type", ".spec..type"],
        ...[".metadata.labels['a\\.b/c']", ".spec.labels.a\\.b", ".spec.labels['a.b']", ".spec.free.any[0].thing"],
      ];
      version.additionalPrinterColumns.push(
        ...paths.map((jsonPath, i) => ({ name: `C${i}`, type: "string", jsonPath })),
      );
    }),
  );
  await run("init pkg --crd config/crd.yaml");
  expect((await run("build pkg")).stderr).toMatch(/pkg\/api\/v2.yaml:\d+:\d+: specReplicasPath names .spec.size/);
  expect((await findings()).filter((line) => line.includes(" crd: "))).toStrictEqual([
    expect.stringContaining("error crd: specReplicasPath names .spec.size, which v2 lacks"),
    expect.stringContaining("error crd: statusReplicasPath names .status.size"),
    expect.stringContaining("error crd: the column Size names .spec.size"),
    expect.stringContaining("warning crd: the column C0 names .spec.list[0].typo"),
    expect.stringContaining("error crd: a selectable field names .spec.tier"),
  ]);
});

test("a field that moves into an annotation passes check, though an empty map does not come back", async () => {
  const { cwd, run, read, findings } = workspace(crd.replace("size: { type: integer }", "$&, note: { type: string }"));
  await run("init pkg --crd config/crd.yaml");
  await run("bump pkg v2");
  const [older, newer] = ["v1", "v2"].map((version) => parseValues(read(`pkg/api/${version}.yaml`)));
  older.spec.conversion = { rules: [{ move: "spec.note", to: "metadata.annotations.note" }] };
  delete newer.spec.schema.properties.spec.properties.note;
  writeFileSync(join(cwd, "pkg/api/v1.yaml"), JSON.stringify(older));
  writeFileSync(join(cwd, "pkg/api/v2.yaml"), JSON.stringify(newer));
  await run("build pkg");
  const found = await findings("--count 300");
  expect(found).not.toContainEqual(expect.stringContaining("changes only the form"));
  expect(found.filter((line) => line.startsWith("error"))).toStrictEqual([]);
});

test("check --against finds what changed in a CRD outside the package's folder", async () => {
  const { cwd, run, edit, findings } = workspace(crd.replace("plural:", "shortNames: [q], plural:"));
  await run("init pkg --crd config/crd.yaml");
  await run("build pkg");
  for (const line of ["init -q", "add -A", "-c user.name=a -c user.email=a@example.org commit -qm first"]) {
    await runProgram("git", line.split(" "), { cwd });
  }
  expect(await findings("--against HEAD")).toStrictEqual([]);

  edit("config/crd.yaml", "Namespaced", "Cluster");
  edit("config/crd.yaml", "shortNames: [q], plural: queues", "plural: lines");
  edit("pkg/api/v1.yaml", /subresources:\s+status: {}/, "subresources: {}");
  await run("build pkg");
  expect(await findings("--against HEAD")).toStrictEqual([
    expect.stringContaining("error breaking: the scope changed from Namespaced to Cluster"),
    expect.stringContaining("error breaking: the plural changed from queues to lines"),
    expect.stringContaining("error breaking: the short name q is gone"),
    expect.stringContaining("error breaking: the status subresource of v1 is gone"),
  ]);
});
