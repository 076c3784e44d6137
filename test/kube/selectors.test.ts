import { expect, test } from "vitest";
import {
  formatFieldSelector,
  formatLabelSelector,
  labelSelectorOf,
  parseFieldSelector,
  parseLabelSelector,
} from "../../src/kube/selectors.js";

// Parsing and matching are compared with kube-apiserver's in cluster.test.ts.

test("a selector in an object becomes text that means the same", () => {
  const selector = labelSelectorOf({
    matchLabels: { a: "1", b: "" },
    matchExpressions: [
      { key: "c", operator: "In", values: ["x", ""] },
      { key: "d", operator: "NotIn", values: ["y"] },
      { key: "e", operator: "Exists" },
      { key: "f", operator: "DoesNotExist" },
    ],
  });
  expect(formatLabelSelector(selector)).toBe("a=1,b=,c in (x,),d notin (y),e,!f");
  expect(parseLabelSelector(formatLabelSelector(selector))).toEqual(selector);
});

test.each([
  [{ matchLabels: { a: "1,b" } }, "is not a label value"],
  [{ matchLabels: { a: 1 } }, "must be a string"],
  [{ matchExpressions: [{ key: "a", operator: "In" }] }, "In needs values"],
  [{ matchExpressions: [{ key: "a", operator: "Exists", values: ["b"] }] }, "Exists takes no values"],
  [{ matchExpressions: [{ key: "a", operator: "constructor" }] }, "is not In, NotIn"],
])("%j is refused", (selector, message) => {
  expect(() => labelSelectorOf(selector)).toThrow(message);
});

test("a value cannot add a requirement", () => {
  const selector = [{ field: "metadata.name", operator: "=", value: "a\\,b=c" }] as const;
  expect(parseFieldSelector(formatFieldSelector(selector))).toEqual(selector);
  expect(() => formatLabelSelector([{ key: "a", operator: "=", values: ["b,c"] }])).toThrow("is not a label value");
});
