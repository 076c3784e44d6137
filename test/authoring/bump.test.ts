import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { parseValues } from "../../src/values/yaml/index.js";
import { scratchFolder } from "../support/files.js";
import { cozyschema } from "../support/run.js";

const firstVersion = `apiVersion: cozystack.io/v1
kind: ApplicationSchema
metadata:
  name: cache
spec:
  version: v1alpha1
  storage: true
  schema:
    type: object
    properties:
      # How many to run
      replicaCount: { type: integer, default: 2 }
`;

function cache() {
  const cwd = scratchFolder({
    "Chart.yaml": "apiVersion: v2\nname: cache\nversion: 1.0.0\n",
    "api/v1alpha1.yaml": firstVersion,
  });
  const read = (file) => readFileSync(join(cwd, file), "utf8");
  return {
    read,
    run: (line, input) => cozyschema(line.split(" "), { cwd, input }),
    replace: (file, old, next) => writeFileSync(join(cwd, file), read(file).replace(old, next)),
  };
}

test("bump copies the storage version with its comments, and leaves nothing to build", async () => {
  const { run, read } = cache();
  expect((await run("bump . v1")).code).toBe(0);
  expect(read("api/v1.yaml")).toBe(firstVersion.replace("v1alpha1", "v1"));
  expect(read("api/v1alpha1.yaml")).toBe(
    firstVersion.replace("storage: true", "storage: false\n  legacyDefault: true"),
  );
  expect(parseValues(read("Chart.yaml")).annotations).toEqual({ "cozystack.io/expectsVersion": "v1" });
  expect((await run("build . --check")).code).toBe(0);
  expect((await run("diff .")).stdout).toBe("v1alpha1 and v1 have the same fields and rules.\n");
});

test("a drafted conversion still works after a second bump", async () => {
  const { run, replace } = cache();
  await run("bump . v1");
  replace("api/v1.yaml", "replicaCount", "replicas");
  expect((await run("diff .")).stdout).toMatch(/replicaCount +yes +is removed\nreplicas +no +is added/);
  const printed = parseValues((await run("diff . --suggest")).stdout);
  expect(printed.conversion).toStrictEqual({ rules: [{ move: "replicaCount", to: "replicas" }] });
  const asTemplates = parseValues((await run("diff . --suggest --templates")).stdout);
  expect(asTemplates.conversion.to).toBe("replicas: {{ .replicaCount }}\n");
  expect((await run("diff . --suggest --write")).code).toBe(0);
  expect((await run("diff . --suggest --write")).stderr).toContain("v1alpha1 has rules already");

  await run("bump . v2");
  replace("api/v2.yaml", "replicas", "replicasWanted");
  await run("diff . --suggest --templates --write");
  expect((await run("convert . - --from v1alpha1", "replicaCount: 0")).stdout).toBe("replicasWanted: 0\n");
  expect(JSON.parse((await run("diff . --from v1alpha1 -o json")).stdout)).toMatchObject({
    to: "v1",
    changes: [
      { field: "replicaCount", kind: "removed", breaking: true },
      { field: "replicas", kind: "added" },
    ],
  });
});

test.each([
  ["bump . v1alpha1", 1, "v1alpha1 is there already"],
  ["bump . ../V2", 2, "is not a version name"],
  ["bump . v1btea1", 2, "is not a version name"],
  ["bump . v1 --definition Chart.yaml", 1, "holds no ApplicationDefinition"],
  ["diff .", 1, "v1alpha1 is the only version"],
  ["diff . --from v1alpah1", 1, 'did you mean "v1alpha1"?'],
])("%s is refused and changes nothing", async (line, code, message) => {
  const { run, read } = cache();
  expect(await run(line)).toMatchObject({ code, stderr: expect.stringContaining(message) });
  expect(read("api/v1alpha1.yaml")).toBe(firstVersion);
});
