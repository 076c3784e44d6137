import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { labelManifests } from "../../src/relations/label-manifests.js";
import { parseYamlDocuments } from "../../src/values/yaml/index.js";
import { scratchFolder } from "../support/files.js";
import { cozyschema } from "../support/run.js";
import { childOf, object, ownedBy } from "./objects.js";

const DEPLOYMENT = `# The site.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
  labels:
    app.kubernetes.io/name: web # as in the chart
spec: { big: 9007199254740993 }
`;

function planned(objects, request) {
  const { assignments, warnings } = labelManifests(objects, { objects: [], ...request });
  const lines = assignments.map(
    ({ child, parent }) => `${child.name} > ${parent.kind} ${parent.namespace}/${parent.name}`,
  );
  return [...lines, ...warnings];
}

test("--in-place adds the five labels and changes nothing else, once", async () => {
  const cwd = scratchFolder({ "web.yaml": DEPLOYMENT });
  const args = ["label", "deploy/web", "--parent", "ns/no", "-f", "web.yaml", "--in-place"];
  expect((await cozyschema([...args, "--dry-run"], { cwd })).stdout).toBe(
    "Deployment/web would get the parent Namespace/no\n",
  );
  expect((await cozyschema(args, { cwd })).stdout).toBe("Deployment/web now has the parent Namespace/no\n");
  const text = readFileSync(join(cwd, "web.yaml"), "utf8");
  expect(text.replace(/^ {4}core\.crossplane\.io\/.*\n/gm, "")).toBe(DEPLOYMENT);
  expect(parseYamlDocuments(text)[0].metadata.labels).toEqual({
    "app.kubernetes.io/name": "web",
    ...childOf(object("v1 Namespace no")).labels,
  });
  expect((await cozyschema(args, { cwd })).stdout).toBe("Deployment/web already has the parent Namespace/no\n");
});

test("a selector that is an alias of the labels keeps its meaning", async () => {
  const input =
    "apiVersion: v1\nkind: Service\nmetadata:\n  name: a\n  labels: &l\n    app: a\nspec:\n  selector: *l\n";
  const { stdout } = await cozyschema(["label", "--parent", "ns/a", "-f", "-"], { input });
  const [service] = parseYamlDocuments(stdout);
  expect([service.spec.selector, Object.keys(service.metadata.labels).length]).toEqual([{ app: "a" }, 6]);
});

test("several files are printed as one stream, Lists included, and stay as they are", async () => {
  const list = { apiVersion: "v1", kind: "PodList", items: [{ metadata: { name: "pod" } }] };
  const cwd = scratchFolder({ "a.yaml": DEPLOYMENT, "b.json": JSON.stringify(list) });
  const { stdout } = await cozyschema(["label", "--parent", "deploy/web", "-f", ".", "-n", "blog"], { cwd });
  const metadata = { name: "pod", ...childOf(object("apps/v1 Deployment blog/web")) };
  expect(parseYamlDocuments(stdout)).toEqual([...parseYamlDocuments(DEPLOYMENT), { ...list, items: [{ metadata }] }]);
  expect(readFileSync(join(cwd, "b.json"), "utf8")).toBe(JSON.stringify(list));
});

test("one bad manifest leaves every file alone", async () => {
  const cwd = scratchFolder({
    "a.yaml": DEPLOYMENT,
    "b.yaml": "apiVersion: v1\nkind: Pod\nmetadata:\n  name: a\n  labels: [a]\n",
  });
  const { code, stderr } = await cozyschema(["label", "--parent", "ns/a", "-f", ".", "--in-place"], { cwd });
  expect([code, stderr]).toEqual([1, "error: b.yaml:5:3: metadata.labels must be a map\n"]);
  expect(readFileSync(join(cwd, "a.yaml"), "utf8")).toBe(DEPLOYMENT);
});

test.each([
  ["is beside the child", "v1 Pod a/pod", { parent: "deploy/web" }, ["pod > Deployment a/web"]],
  [
    "is where the flag says",
    "v1 Pod a/pod",
    { parent: "deploy/web", parentNamespace: "b" },
    ["pod > Deployment b/web"],
  ],
  ["is where the manifests have it", "v1 Pod a/pod", { parent: "cm/settings" }, ["pod > ConfigMap c/settings"]],
  ["is written in full", "v1 Pod a/pod", { parent: "Site.v1.example.org/x", parentNamespace: "" }, ["pod > Site /x"]],
  [
    "has no known namespace",
    "v1 Pod pod",
    { parent: "deploy/web" },
    ["pod > Deployment default/web", expect.stringContaining("-n")],
  ],
])("a parent that %s", (_, child, request, expected) => {
  expect(planned([object(child), object("v1 ConfigMap c/settings")], { objects: ["pod/pod"], ...request })).toEqual(
    expected,
  );
});

test("--from-owners prefers the controller, knows scopes, and keeps another parent unless told", () => {
  const [node, web] = [object("v1 Node node"), object("apps/v1 Deployment a/web")];
  const [first, second] = [node, web].flatMap((owner) => ownedBy(owner).ownerReferences);
  const objects = [
    object("v1 Pod a/both", { ownerReferences: [first, { ...second, controller: true }] }),
    object("v1 Pod a/claimed", { ...ownedBy(web), ...childOf(node) }),
    object("v1 Pod a/mirror", ownedBy(node)),
  ];
  expect(planned(objects, {})).toEqual([
    "both > Deployment a/web",
    "mirror > Node /node",
    "Pod/both in a: has 2 owners; labels name only Deployment/web in a",
    "Pod/claimed in a: keeps its parent Node/node; --overwrite would make it Deployment/web in a",
  ]);
  expect(planned(objects, { objects: ["pod/claimed"], overwrite: true })).toEqual(["claimed > Deployment a/web"]);
});

test.each([
  [["cm/a"], "give --parent KIND/NAME or --from-owners"],
  [["--parent", "cm/a"], "name the objects to label"],
  [["--parent", "cm/a", "--from-owners"], "cannot be used with"],
  [["--from-owners", "--in-place", "-f", "-"], "--in-place needs files"],
  [["deploy/web", "--parent", "deploy/web", "-f", "-"], "cannot be its own parent"],
  [["--parent", "site/a", "-f", "-"], "write it in full"],
])("label %j is wrong usage", async (args, message) => {
  const result = await cozyschema(["label", ...args], { input: DEPLOYMENT });
  expect(result).toEqual({ code: 2, stdout: "", stderr: expect.stringContaining(message) });
});

test("a file whose lines end in a lone CR gets its labels, and keeps its line endings", async () => {
  const text =
    "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: a\n---\napiVersion: v1\nkind: Secret\nmetadata:\n  name: b\n";
  const cwd = scratchFolder({ "lf.yaml": text, "cr.yaml": text.replaceAll("\n", "\r") });
  const labelled = async (file) => {
    await cozyschema(["label", "cm/a", "--parent", "secret/b", "-f", file, "--in-place"], { cwd });
    return readFileSync(join(cwd, file), "utf8");
  };
  const expected = await labelled("lf.yaml");
  expect(expected).toContain("parent-");
  expect(await labelled("cr.yaml")).toBe(expected.replaceAll("\n", "\r"));
});
