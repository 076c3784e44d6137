import { describe, expect, it } from "vitest";
import { compileDefinition } from "../../src/definitions/compile.js";
import { brokerDefinition } from "../support/broker.js";

/** Applies each definition in turn, and compiles the last. */
function after(...history: string[]) {
  const objects = history.map((names) => brokerDefinition(names.split(" ")));
  const revisions = objects.map(({ spec }, index) => ({ name: `r${index}`, kind: "Broker", ...spec })).reverse();
  return compileDefinition(objects.at(-1), revisions).definition.converter;
}

describe("kept versions", () => {
  it.each([
    ["an upgrade", ["v1alpha1", "v1alpha1 v1"], "v1alpha1 v1"],
    ["a retirement", ["v1alpha1 v1", "v1"], "v1"],
    ["a rollback", ["v1alpha1 v1", "v1alpha1"], "v1alpha1 (v1)"],
    ["a rollback to two versions", ["v1alpha1 v1 v2", "v1alpha1 v1"], "v1alpha1 v1 (v2)"],
    ["a rollback over two versions", ["v1alpha1 v1 v2", "v1alpha1"], "v1alpha1 (v1) (v2)"],
    ["a rollback over a retirement", ["v1alpha1 v1", "v1 v2", "v1alpha1"], "v1alpha1 (v1) (v2)"],
    ["a roll-forward", ["v1alpha1 v1", "v1alpha1", "v1alpha1 v1"], "v1alpha1 v1"],
  ])("after %s", (_, history, expected) => {
    const converter = after(...history);
    expect(converter.versions.map(({ name, served }) => (served ? name : `(${name})`)).join(" ")).toBe(expected);
    expect(converter.storageVersion).toBe(history.at(-1).split(" ").at(-1));
  });

  it.each([
    [{ v1alpha1: 5, v1: 1 }, true],
    [{ v1alpha1: 6, v1: 0 }, false],
  ])("are served only while releases are stored in them: %o", (versions, isServed) => {
    const revision = { name: "r", kind: "Broker", ...brokerDefinition(["v1alpha1", "v1"]).spec };
    const object = { ...brokerDefinition(["v1alpha1"]), status: { releases: { versions } } };
    expect(compileDefinition(object, [revision]).definition.converter.version("v1").served).toBe(isServed);
  });

  it("read a release through every revision on the way back, and one with no stamp as before", () => {
    const converter = after("v1alpha1 v1", "v1 v2", "v1alpha1");
    const values = { _version: "v2", instances: 4, engine: "3.13", users: [{ name: "ann" }] };
    expect(converter.read({ values }, "v1alpha1")).toEqual({ replicas: 4, users: { ann: {} } });
    expect(converter.storedVersion({ values: {} })).toBe("v1alpha1");
  });

  it("do not keep the definition out of service when a revision is damaged", () => {
    const { application, release } = brokerDefinition(["v1alpha1", "v1"]).spec;
    application.versions[0].conversion = { to: "{{ if }}" };
    const compiled = compileDefinition(brokerDefinition(["v1alpha1"]), [
      { name: "r", kind: "Broker", application, release },
    ]);
    expect(compiled.definition.converter.versions).toHaveLength(1);
    expect(compiled.keptProblem).toContain("conversion.to");
  });
});
