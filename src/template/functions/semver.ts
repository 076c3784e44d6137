// The constraints of Masterminds/semver. Those of npm differ on commas, `!=` and prereleases.
// https://github.com/Masterminds/semver/blob/v3.4.0/constraints.go

import { fail } from "../failure.js";
import { withCost, define, derived, missing, type Builtins } from "./builtin.js";
import { IDENTIFIERS, SprigVersion } from "./version.js";

const PARTIAL = String.raw`v?[\dxX*]+(?:\.[\dxX*]+){0,2}(?:-${IDENTIFIERS})?(?:\+${IDENTIFIERS})?`;
const RANGE = new RegExp(String.raw`(${PARTIAL})\s+-\s+(${PARTIAL})`, "g");
const TERM = new RegExp(String.raw`(!=|[<>]=?|=[<>]?|~>?|\^)?\s*(${PARTIAL})(?:\s*$|(?:\s*,\s*|\s+)(?=\S))`, "y");
const MAX_LENGTH = 512;

interface Term {
  operator: string;
  version: SprigVersion;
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
    terms.push({ operator, given, version: new SprigVersion((numbers.slice(0, given).join(".") || "0") + suffix) });
  } while (TERM.lastIndex < text.length);
  return terms;
}

function satisfiesTerm({ operator, version, given }: Term, candidate: SprigVersion): boolean {
  const order = candidate.compare(version);
  const shares = (count: number): boolean =>
    version.numbers.slice(0, count).every((n, i) => n === candidate.numbers[i]);
  const isPartial = given === 1 || given === 2;
  const isZero = version.numbers.every((number) => number === 0n);
  // What `~` means: `~1.2.3` and `~1.2` take later patches, `~1` later minors too, and `*` takes all.
  const isTildeMatch = order >= 0 && ((isZero && !isPartial) || shares(given === 1 ? 1 : 2));
  switch (operator) {
    case "=":
      return given === 3 ? order === 0 : isTildeMatch;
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
      // The numbers up to the first that is not zero must stay: `^1.2` is below 2, and `^0.2` below 0.3.
      if (major > 0 || given === 1) return order >= 0 && shares(1);
      return order >= 0 && shares(minor > 0 || given === 2 ? 2 : 3);
    }
    default:
      return isTildeMatch;
  }
}

export function satisfies(constraint: string, text: string): boolean {
  if (constraint.length > MAX_LENGTH) fail("invalid version constraint");
  const choices = constraint
    .replace(RANGE, ">= $1, <= $2")
    .split("||")
    .map((choice) => parseTerms(choice.trim()));
  const candidate = new SprigVersion(text);
  return choices.some((terms) => {
    const admitsPrerelease = terms.some(({ version }) => version.prerelease !== "");
    return (candidate.prerelease === "" || admitsPrerelease) && terms.every((term) => satisfiesTerm(term, candidate));
  });
}

export const semver: Builtins = {
  semver: withCost(
    30,
    derived(
      define(["chars"], (text) => new SprigVersion(text)),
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
