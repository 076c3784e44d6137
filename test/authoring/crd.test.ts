import { readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { parseValues } from "../../src/index.js";
import { repository, scratchFolder, sharedPath } from "../support/files.js";
import { cozyschema } from "../support/run.js";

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

test("a second version brings the webhook, passes check, and takes the webhook with it when the first goes", async () => {
  const { cwd, run, read } = workspace(crd);
  await run("init pkg --crd config/crd.yaml");
  await run("bump pkg v2");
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
  ["two CRDs", `${crd}---\n${crd}`, "holds 2 CRDs"],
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
