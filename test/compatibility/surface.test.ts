import { describe, expect, it } from "vitest";
import { repository } from "../support/files.js";
import { fixturesOf, RELEASES } from "./releases.js";
import { readSurface } from "./surface.js";

const today = await readSurface(repository);
const missing = (then: string[], now: string[]) => then.filter((name) => !now.includes(name));

describe.each(RELEASES)("a program that was written against %s", (release) => {
  const then = fixturesOf(release).json("surface.json");

  it.each(["entryPoints", "exports", "types"])("finds all its %s", (part) => {
    expect(then[part]).not.toEqual([]);
    expect(missing(then[part], today[part])).toEqual([]);
  });

  it.each(Object.keys(then.commands))("can call %s with the same operands and flags", (name) => {
    const [before, now] = [then.commands[name], today.commands[name]];
    expect(missing(before.flags, now.flags)).toEqual([]);
    expect(missing(now.needs.flags, before.needs.flags)).toEqual([]);
    expect(now.needs.operands).toBeLessThanOrEqual(before.needs.operands);
    const most = ({ mostOperands }) => (mostOperands === "any" ? Infinity : mostOperands);
    expect(most(now)).toBeGreaterThanOrEqual(most(before));
  });
});
