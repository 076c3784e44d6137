import { fail } from "../failure.js";
import { costing, define, derived, missing, type Library } from "./builtin.js";
import { IDENTIFIERS, Version } from "./version.js";

// The constraints of Masterminds/semver. Those of npm differ on commas, `!=` and prereleases.

const PARTIAL = String.raw`v?[\dxX*]+(?:\.[\dxX*]+){0,2}(?:-${IDENTIFIERS})?(?:\+${IDENTIFIERS})?`;
const RANGE = new RegExp(String.raw`(${PARTIAL})\s+-\s+(${PARTIAL})`, "g");
const TERM = new RegExp(String.raw`(!=|[<>]=?|=[<>]?|~>?|\^)?\s*(${PARTIAL})(?:\s*$|(?:\s*,\s*|\s+)(?=\S))`, "y");
const MAX_LENGTH = 512;

interface Term {
  operator: string;
  version: Version;
  /** How many of the three numbers are given, and not a wildcard. */
  given: number;
}

function parseTerms(text: string): Term[] {
  const terms: Term[] = [];
  TERM.lastIndex = 0;
  do {
    const [, operator = "=", partial = ""] = TERM.exec(text) ?? fail("invalid version constraint");
    const [, core = "", suffix = ""] = /^v?([^+-]*)(.*)$/.exec(partial) ?? [];
    const numbers = core.split(".");
    const wildcard = numbers.findIndex((number) => /^[xX*]$/.test(number));
    const given = wildcard < 0 ? numbers.length : wildcard;
    terms.push({ operator, given, version: new Version((numbers.slice(0, given).join(".") || "0") + suffix) });
  } while (TERM.lastIndex < text.length);
  return terms;
}

function holds({ operator, version, given }: Term, candidate: Version): boolean {
  const order = candidate.compare(version);
  const shares = (count: number): boolean =>
    version.numbers.slice(0, count).every((n, i) => n === candidate.numbers[i]);
  const isPartial = given === 1 || given === 2;
  const isZero = version.numbers.every((number) => number === 0n);
  const isNear = order >= 0 && ((isZero && !isPartial) || shares(given === 1 ? 1 : 2));
  switch (operator) {
    case "=":
      return given === 3 ? order === 0 : isNear;
    case "!=":
      if (!isPartial) return order !== 0;
      return !shares(given) || (given === 2 && candidate.prerelease !== version.prerelease);
    case ">":
      return order > 0 && !(isPartial && shares(given));
    case "<":
      return order < 0;
    case ">=":
    case "=>":
      return order >= 0;
    case "<=":
    case "=<":
      return order <= 0 || (given < 3 && shares(given || 2));
    case "^": {
      const [major, minor] = version.numbers;
      return order >= 0 && shares(major > 0 || given === 1 ? 1 : minor > 0 || given === 2 ? 2 : 3);
    }
    default:
      return isNear;
  }
}

function satisfies(constraint: string, text: string): boolean {
  if (constraint.length > MAX_LENGTH) fail("invalid version constraint");
  const choices = constraint
    .replace(RANGE, ">= $1, <= $2")
    .split("||")
    .map((choice) => parseTerms(choice.trim()));
  const candidate = new Version(text);
  return choices.some((terms) => {
    const admitsPrerelease = terms.some(({ version }) => version.prerelease !== "");
    return (candidate.prerelease === "" || admitsPrerelease) && terms.every((term) => holds(term, candidate));
  });
}

export const semver: Library = {
  semver: costing(
    30,
    derived(
      define(["chars"], (text) => new Version(text)),
      0,
      missing,
    ),
  ),
  semverCompare: derived(
    define(["chars", "chars"], (constraint, text, run) => {
      run.spend(50 + 20 * constraint.length);
      return satisfies(constraint, text);
    }),
    1,
    () => false,
  ),
};
