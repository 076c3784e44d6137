import { readFileSync } from "node:fs";
import { afterEach, describe, expect, test, vi } from "vitest";
import { checkSchema, compileSchema, parseValues } from "../../src/index.js";
import { sharedPath } from "./files.js";
import { helmReleaseSchema } from "./helm-release-schema.js";

const realCrd = sharedPath("crds/helmreleases.yaml");
const wholeObject = { rootField: "" };

afterEach(() => {
  vi.unstubAllEnvs();
  vi.restoreAllMocks();
});

test("in CI, a file that ../shared lacks is a failure unless that is meant", () => {
  const warn = vi.spyOn(console, "warn").mockImplementation(() => {});
  vi.stubEnv("CI", "true");
  vi.stubEnv("COZYSCHEMA_WITHOUT_SHARED", undefined);
  expect(() => sharedPath("no-such-file")).toThrow("../shared/no-such-file is not there");
  vi.stubEnv("COZYSCHEMA_WITHOUT_SHARED", "1");
  expect(sharedPath("no-such-file")).toBeUndefined();
  expect(warn).toHaveBeenCalledOnce();
});

describe("the stand-in for the HelmRelease CRD", () => {
  const schemas = [helmReleaseSchema];
  if (realCrd) schemas.push(parseValues(readFileSync(realCrd, "utf8")).spec.versions[0].schema.openAPIV3Schema);
  const judges = schemas.map((schema) => compileSchema(schema, wholeObject));
  const spec = { interval: "5m0s", chartRef: { kind: "ExternalArtifact", name: "shop" }, values: { a: [{ b: 1 }] } };

  test("is a valid schema, and keeps a valid release whole", () => {
    expect(checkSchema(helmReleaseSchema, wholeObject)).toEqual([]);
    const value = { spec, status: { observedGeneration: -1 } };
    for (const judge of judges) expect(judge.admit({ spec })).toEqual({ value, errors: [] });
  });

  test.each([
    ["spec.interval", { interval: "1d" }],
    ["spec.chartRef.kind", { chartRef: { kind: "GitRepository", name: "shop" } }],
    ["spec.chartRef.name", { chartRef: { kind: "HelmChart" } }],
    ["spec", { chart: { spec: { chart: "shop", sourceRef: { kind: "HelmRepository", name: "charts" } } } }],
    ["spec.releaseName", { releaseName: "a".repeat(54) }],
    ["spec.upgrade.timeout", { upgrade: { timeout: "600" } }],
    ["spec.install.strategy", { install: { strategy: { name: "RemediateOnFailure", retryInterval: "30s" } } }],
    ["spec.valuesFrom[0].targetPath", { valuesFrom: [{ kind: "Secret", name: "a", targetPath: "a b" }] }],
    ["spec.commonMetadata.labels.a", { commonMetadata: { labels: { a: 1 } } }],
    ["spec.waitStrategy.name", { waitStrategy: { name: "watcher" } }],
  ])("refuses a wrong %s, as the real one does", (field, change) => {
    for (const judge of judges) expect(judge.admit({ spec: { ...spec, ...change } }).errors[0]?.field).toBe(field);
  });
});
