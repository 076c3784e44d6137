import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { block } from "../docs/pages.js";
import { readFolder, repository, scratchFolder } from "../support/files.js";
import { findOnPath } from "../support/programs.js";
import { cozyschema, run } from "../support/run.js";
import { startDev } from "../support/serve.js";
import { example, object, scratchPackage, versionFile } from "./packages.js";

const string = { type: "string" };
const strings = { type: "array", items: string };
const oddSchema = object({
  enabled: { type: "boolean", default: true, description: "First.\n+kubebuilder:skip\n\tindented */ `" },
  mode: { ...string, enum: ["a", 'b"'], "x-kubernetes-validations": [{ rule: "self == oldSelf" }] },
  hosts: { ...strings, default: ["a"] },
  port: { "x-kubernetes-int-or-string": true },
  nested: { type: "object", additionalProperties: { type: "array", items: object({ tags: strings }) } },
  open: object({ a: string }, { "x-kubernetes-preserve-unknown-fields": true }),
  free: { type: "object" },
  empty: object({}),
  "a,`b": string,
  deepCopy: string,
  "9-lives": { type: "integer" },
});
const oddSpec = {
  ...{ enabled: false, hosts: [], port: 80, nested: { a: [{ tags: ["x"] }] }, open: { a: "", other: [1] } },
  ...{ free: { a: null }, empty: {}, "a,`b": "kept", deepCopy: "", "9-lives": 0 },
};

async function generate() {
  const odd = scratchPackage({ "api/v1.yaml": versionFile("v1", oddSchema, { storage: true }) });
  const types = async (dir, ...flags) => (await cozyschema(["types", dir, "--lang=go", ...flags])).stdout;
  return {
    "odd/types.go": await types(odd, "--package=odd"),
    "postgres/types.go": await types(example, "--api-version=v1", "--package=postgres"),
    "hypervisor/types.go": await types(join(repository, "examples/hypervisor")),
  };
}

const [go, gofmt] = ["go", "gofmt"].map(findOnPath);
if (!gofmt) console.warn("SKIPPED gofmt on the Go types: it is not on PATH");

test("Go types have tags and markers, and gofmt leaves them as they are", async () => {
  const files = await generate();
  for (const line of [
    'Enabled *bool `json:"enabled,omitempty"`',
    "// +kubebuilder:default:=true",
    "// \\+kubebuilder:skip",
    '// +kubebuilder:validation:Enum="a";"b\\""',
    '// +kubebuilder:validation:XValidation:rule="self == oldSelf"',
  ]) {
    expect(files["odd/types.go"]).toContain(`\t${line}\n`);
  }
  expect(files["hypervisor/types.go"]).toMatch(/type HypervisorV1 struct[^]*type HypervisorV2 struct/);
  if (gofmt) expect(await run(gofmt, ["-d", scratchFolder(files)])).toEqual({ code: 0, stdout: "", stderr: "" });
});

// The tests fetch nothing, so Go must have the modules already. To compile client-go takes minutes the first time.
const goClient = join(import.meta.dirname, "fixtures/go-client");
const env = { GOPROXY: "off" };
const compiles = go !== undefined && (await run(go, ["mod", "download"], { cwd: goClient, env })).code === 0;
if (!compiles) console.warn(`SKIPPED Go programs on the Go types: they need go, and "go mod download" in ${goClient}`);
const timeout = 1_200_000;

test.runIf(compiles)("the manual's Go example registers the kind and its list", { timeout }, async () => {
  const cwd = scratchFolder({
    ...readFolder(goClient),
    "v1/types.go": (await cozyschema(["types", example, "--lang=go", "--api-version=v1"])).stdout,
    "main.go": `package main
      import ("fmt"; "k8s.io/apimachinery/pkg/runtime"; "example.test/v1")
      func main() {
        ${block("go-types", "AddToScheme")}
        fmt.Println(scheme.ObjectKinds(&v1.Postgres{}))
        fmt.Println(scheme.ObjectKinds(&v1.PostgresList{}))
      }`,
  });
  const { stdout, stderr } = await run(go, ["run", "."], { cwd, env });
  expect(stdout.match(/(?<=apps\.cozystack\.io\/v1, Kind=)\w+/g), stderr).toEqual(["Postgres", "PostgresList"]);
});

test.runIf(compiles)("a client-go program lists, watches and updates with them", { timeout }, async () => {
  const cwd = scratchFolder({ ...readFolder(goClient), ...(await generate()) });
  expect(await run(go, ["build", "-o", "client", "."], { cwd, env })).toMatchObject({ code: 0 });
  const dev = await startDev([example], join(cwd, "state"));
  onTestFinished(() => dev.stop());
  const { stdout, stderr } = await run(join(cwd, "client"), [dev.kubeconfig], {
    input: JSON.stringify({ spec: oddSpec }),
  });
  expect(stderr).toBe("");
  const [copy, watched] = stdout.split("\n");
  expect(JSON.parse(copy)).toEqual(oddSpec);
  expect(watched).toBe("2 MODIFIED 5 amy");
});
