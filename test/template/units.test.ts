import { expect, test } from "vitest";
import { convert, failureOf } from "./support.js";

test.each([
  ["parseDuration .x", "1h30m", 5400],
  ["parseDuration .x", "1500ms", 1.5],
  ["parseDuration .x | mul 2", "1m", 120],
  ["formatDuration .x", 300, "5m0s"],
  ["formatDuration (int .x)", "90", "1m30s"],
  ["parseQuantity .x", "1Ki", 1024],
  ["parseQuantity .x", "500m", 0.5],
  ["formatQuantity .x", 0.5, "500m"],
  ["formatQuantity .x", 3 * 2 ** 30, "3Gi"],
  ['.x | convertUnit "quantity" "Mi"', "1.5Gi", 1536],
  ['convertUnit "s" "m" .x', 120, 2],
])("%s of %s is %s, and nothing of a missing value", (action, x, expected) => {
  expect(convert(`out: {{ ${action} }}`, { x })).toEqual({ out: expected });
  if (!/mul|int/.test(action)) expect(convert(`out: {{ ${action} }}`)).toEqual({});
});

test.each([
  ["parseDuration .x", "2d", "expected a duration"],
  ["parseDuration .x", 31, "expected a duration"],
  ["parseQuantity .x", "7GB", "expected a quantity"],
  ["formatDuration .x", "soon", "expected a number of seconds"],
  ["formatQuantity .x", ["17"], "expected a string or a number"],
  ['convertUnit "s" "m" .x', 100, "no exact form in m"],
  ['convertUnit "s" "Mi" .x', 100, "do not measure the same thing"],
  ['convertUnit "sec" "m" .x', 120, "a unit must be one of"],
])("%s refuses %s without quoting it", (action, x, complaint) => {
  const { detail } = failureOf(() => convert(`out: {{ ${action} }}`, { x }));
  expect(detail).toContain(complaint);
  expect(detail).not.toContain(String(x));
});
