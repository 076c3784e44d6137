import fc from "fast-check";
import { expect, test } from "vitest";
import { convertUnit, isSameAmount, isSameFamily, UNITS } from "../../src/apimachinery/units.js";

test.each([
  [4, "Gi", "Mi", 4096],
  [1536, "Mi", "Gi", 1.5],
  [1, "Ki", "Mi", 0.0009765625],
  [1024, "Mi", "quantity", "1Gi"],
  [1.5, "Gi", "quantity", "1536Mi"],
  [0, "Gi", "quantity", "0"],
  [500, "milli", "quantity", "500m"],
  [1024000, "milli", "quantity", "1024"],
  ["1.5Gi", "quantity", "Mi", 1536],
  ["0.1", "quantity", "milli", 100],
  [2, "quantity", "milli", 2000],
  ["2e3", "quantity", "milli", 2000000],
  ["1E", "quantity", "Ki", 976562500000000],
  ["-.5k", "quantity", "milli", -500000],
  ["9007199254740993m", "quantity", "milli", 9007199254740993n],
  ["120", "s", "m", 2],
  [0.1, "h", "s", 360],
  [300, "s", "duration", "5m0s"],
  [-1500, "ms", "duration", "-1.5s"],
  ["1h30m", "duration", "h", 1.5],
  ["0", "duration", "s", 0],
])("%s %s is, in %s, %s", (value, from, to, expected) => {
  expect(convertUnit(value, from, to)).toBe(expected);
});

test.each([
  [100, "s", "m"],
  ["2d", "duration", "s"],
  ["30", "duration", "s"],
  [30, "duration", "s"],
  ["", "duration", "s"],
  ["", "quantity", "Mi"],
  ["Mi", "quantity", "Mi"],
  ["1GB", "quantity", "Mi"],
  ["1.2.3Gi", "quantity", "Mi"],
  [" 1Gi", "quantity", "Mi"],
  ["0.1n", "quantity", "milli"],
  ["8Ei", "quantity", "Ti"],
  ["1e999999999", "quantity", "Mi"],
  ["1Gi", "Mi", "Gi"],
  [3000000, "h", "duration"],
  [2n ** 62n, "Ti", "Ki"],
  [1, "s", "Mi"],
  [true, "s", "ms"],
  [null, "s", "ms"],
  [[1], "s", "ms"],
])("%s %s has no exact form in %s", (value, from, to) => {
  expect(convertUnit(value, from, to)).toBeUndefined();
});

test("a number that converts comes back as it was", () => {
  const from = fc.constantFrom(...UNITS.filter((unit) => unit !== "quantity" && unit !== "duration"));
  const number = fc.oneof(
    fc.integer(),
    fc.integer().map((n) => n / 1000),
  );
  let converted = 0;
  fc.assert(
    fc.property(number, from, fc.constantFrom(...UNITS), (value, from, to) => {
      const result = convertUnit(value, from, to);
      if (result === undefined) return;
      converted++;
      expect(isSameFamily(from, to)).toBe(true);
      expect(convertUnit(result, to, from)).toBe(value);
    }),
    { seed: 1, numRuns: 2000 },
  );
  expect(converted).toBeGreaterThan(400);
});

test.each([
  ["5m", "5m0s", true],
  ["1024Mi", "1Gi", true],
  ["1000m", 1, true],
  ["5m", "5s", false],
  ["1.10", "1.1", false],
  ["007", "7", false],
  ["2d", "48h", false],
  ["0s", undefined, false],
])("whether %s and %s are one amount: %s", (left, right, expected) => {
  expect(isSameAmount(left, right)).toBe(expected);
});
