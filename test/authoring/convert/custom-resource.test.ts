import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { parseValues } from "../../../src/values/yaml/index.js";
import { scratchFolder } from "../../support/files.js";
import { cozyschema } from "../../support/run.js";

const crd = `apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: { name: widgets.example.com }
spec:
  group: example.com
  scope: Namespaced
  names: { kind: Widget, plural: widgets }
  versions:
    - name: v1
      served: true
      storage: true
      schema:
        openAPIV3Schema:
          type: object
          properties:
            apiVersion: { type: string }
            kind: { type: string }
            metadata: { type: object }
            spec:
              type: object
              properties:
                host: { type: string }
                port: { type: integer, default: 80 }
`;

const widget = (version, spec) =>
  `apiVersion: example.com/${version}\nkind: Widget\nmetadata: { name: w }\nspec:\n  ${spec}\n`;

test("a plain CRD gets a new version, a drafted conversion and converted objects", async () => {
  const cwd = scratchFolder({ "crd.yaml": crd, "w.yaml": widget("v1", "host: a # ours") });
  const run = (line, input) => cozyschema(line.split(" "), { cwd, input });
  const read = (file) => readFileSync(join(cwd, file), "utf8");
  await run("init . --crd crd.yaml");
  expect((await run("bump . v2")).code).toBe(0);
  expect(read("crd.yaml")).toContain("name: v2");
  writeFileSync(join(cwd, "api/v2.yaml"), read("api/v2.yaml").replace("host:", "hostName:"));
  await run("diff . --suggest --write");

  expect((await run("convert . w.yaml --in-place")).stderr).toBe("");
  expect(read("w.yaml")).toBe(widget("v2", "hostName: a # ours"));
  expect((await run("convert . -", widget("v1", "port: x"))).stderr).toContain(
    "<stdin>:5:3: invalid in v1: spec.port:",
  );
});

test("an object keeps what a version cannot express in its annotation, and pins a default that changes", async () => {
  const original = widget("v1", "host: a");
  const cwd = scratchFolder({ "crd.yaml": crd, "w.yaml": original });
  const run = (line) => cozyschema(line.split(" "), { cwd });
  const read = (file) => readFileSync(join(cwd, file), "utf8");
  await run("init . --crd crd.yaml");
  await run("bump . v2");
  writeFileSync(join(cwd, "api/v2.yaml"), read("api/v2.yaml").replace("host:", "zone:").replace("80", "8080"));

  expect((await run("convert . w.yaml --in-place")).stderr).toContain("spec.host is dropped");
  expect(parseValues(read("w.yaml")).spec).toEqual({ port: 80 });
  expect(await run("convert . w.yaml --to v1 --in-place")).toMatchObject({ code: 0, stderr: "" });
  expect(parseValues(read("w.yaml"))).toEqual({ ...parseValues(original), spec: { host: "a", port: 80 } });
});
