import fc from "fast-check";
import { expect, test } from "vitest";
import * as names from "../../src/apimachinery/names.js";
import { labelledParent, parentLabels, toLabelValue } from "../../src/kube/parent-labels.js";

test.each([
  ["isDnsLabel", ["a", "1-a", "a".repeat(63)], ["", "A", "a.b", "-a", "a\n", "a".repeat(64)]],
  ["isDns1035Label", ["a1"], ["1a"]],
  ["isDnsSubdomain", ["a.b", "a".repeat(253)], ["", "a..b", "a.-b", "a".repeat(254)]],
  ["isLabelKey", ["A_b", "a.b/C"], ["", "/a", "a/", "A/b", "a/b/c", "a".repeat(64)]],
  ["isLabelValue", ["", "A.b_c"], ["a:b", "a.", "a".repeat(64)]],
])("%s", (rule, good, bad) => {
  expect([...good, ...bad].filter(names[rule])).toEqual(good);
});

test("versions sort by Kubernetes's priority", () => {
  const sorted = "v10 v2 v1 v11beta2 v10beta3 v3beta1 v12alpha1 v11alpha10 v11alpha2 foo1 foo10".split(" ");
  expect(sorted.toReversed().sort(names.compareVersionPriority)).toEqual(sorted);
});

test.each([
  [
    "cool-namespace-abcdefghijkl-lzi4.cool-stack-abcdefghijklmnopqrstuvwxyz",
    "cool-namespace-abcdefghijkl-lzi4.cool-stack-abcdefghijklm-h4q4b",
  ],
  ["a".repeat(63), "a".repeat(63)],
  ["system:aggregate-to-view", "system-aggregate-to-view-vcrt5"],
  [":::", "cwcw3"],
])("the label value of %s is %s", (text, value) => {
  expect(toLabelValue(text)).toBe(value);
});

test("every text has a label value, which is its own label value", () => {
  const holds = (text) =>
    names.isLabelValue(toLabelValue(text)) && toLabelValue(toLabelValue(text)) === toLabelValue(text);
  fc.assert(fc.property(fc.string({ unit: fc.constantFrom(..."aZ0-_.: é😀"), maxLength: 90, size: "max" }), holds), {
    seed: 1,
  });
});

test("a cluster-scoped parent in the built-in group has empty labels for both", () => {
  const parent = { group: "", version: "v1", kind: "Namespace", name: "a" };
  expect(parentLabels(parent)).toEqual({
    "core.crossplane.io/parent-group": "",
    "core.crossplane.io/parent-version": "v1",
    "core.crossplane.io/parent-kind": "Namespace",
    "core.crossplane.io/parent-name": "a",
    "core.crossplane.io/parent-namespace": "",
  });
  expect(labelledParent(parentLabels(parent))).toEqual({ ...parent, namespace: "" });
});
