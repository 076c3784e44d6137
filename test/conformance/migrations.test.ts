import { readdirSync, readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { loadPackage } from "../../src/index.js";
import { conformancePath } from "../support/files.js";

describe.each(readdirSync(conformancePath("migrations")))("%s", async (name) => {
  const pkg = await loadPackage(conformancePath("migrations", name));
  const cases = JSON.parse(readFileSync(conformancePath("migrations", name, "cases.json"), "utf8"));

  test.each(cases)("$name", ({ from, to, input, expect: expected }) => {
    const untouched = structuredClone(input);
    expect(pkg.convert(input, { from, to })).toStrictEqual(expected);
    expect(input).toStrictEqual(untouched);
  });

  test.each(cases)("$name, when written, reads back in both versions", ({ from, to, input, expect: expected }) => {
    const stored = pkg.write(input, from);
    expect(pkg.read(stored, from)).toStrictEqual(pkg.convert(input, { from, to: from }));
    expect(pkg.read(stored, to)).toStrictEqual(expected);
    expect(pkg.write(expected, to, stored)).toStrictEqual(stored);
  });
});
