import { mkdtempSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, describe, expect, test } from "vitest";
import { loadPackage } from "../../src/index.js";
import { conformancePath } from "../support/files.js";
import { copyWithRules } from "./with-rules.js";

const copies = mkdtempSync(join(tmpdir(), "cozyschema-migrations-"));
afterAll(() => rmSync(copies, { recursive: true }));

const packages = readdirSync(conformancePath("migrations")).flatMap((name) => [
  [name, "templates", conformancePath("migrations", name)],
  [name, "rules", copyWithRules(name, join(copies, name))],
]);

describe.each(packages)("%s, as %s", async (name, _, dir) => {
  const pkg = await loadPackage(dir);
  const cases = JSON.parse(readFileSync(conformancePath("migrations", name, "cases.json"), "utf8"));

  test.each(cases)("$name", ({ from, to, input, expect: expected }) => {
    const untouched = structuredClone(input);
    expect(pkg.convert(input, { from, to })).toStrictEqual(expected);
    expect(input).toStrictEqual(untouched);
  });

  test.each(cases)("$name, when written, reads back in both versions", ({ from, to, input, expect: expected }) => {
    const stored = pkg.write(input, from);
    // A read also has what Helm merges into a map that the input gives in part.
    const shown = pkg.read(stored, from);
    expect(shown).toMatchObject(pkg.convert(input, { from, to: from }));
    expect(pkg.read(stored, to)).toStrictEqual(pkg.convert(shown, { from, to }));
    expect(pkg.read(stored, to)).toMatchObject(expected);
    expect(pkg.write(pkg.read(stored, to), to, stored)).toStrictEqual(stored);
  });
});
