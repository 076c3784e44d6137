// https://github.com/kubernetes/apiserver/blob/v0.34.0/pkg/cel/library/semverlib.go

import { goQuote } from "../../go/quote.js";
import { scanCost } from "../cost/model.js";
import { fail, succeeds } from "../errors.js";
import { compareScalars, Instance, MAX_UINT, type Datum } from "../runtime/value.js";
import { BOOL, INT, opaque, STRING } from "../types.js";
import { parseInteger } from "./conversions.js";
import { func, method, type Overload } from "./overload.js";
import { rankingMethods } from "./ranking.js";

const SEMVER = opaque<Semver>("kubernetes.Semver");

type Identifier = bigint | string;

class Semver extends Instance {
  readonly typeName = SEMVER.name;

  constructor(
    readonly numbers: readonly bigint[],
    readonly prerelease: readonly Identifier[],
  ) {
    super();
  }

  equals(other: Datum): boolean {
    return other instanceof Semver && order(this, other) === 0;
  }
}

/** Numbers come before words, and a list comes before a longer one that starts with it. */
function orderIdentifiers(left: readonly Identifier[], right: readonly Identifier[]): number {
  for (const [i, mine] of left.entries()) {
    const theirs = right[i];
    if (theirs === undefined) break;
    if (typeof mine !== typeof theirs) return typeof mine === "bigint" ? -1 : 1;
    if (mine !== theirs) return compareScalars(mine, theirs);
  }
  return left.length - right.length;
}

function order(left: Semver, right: Semver): number {
  const releaseFirst = Number(left.prerelease.length === 0) - Number(right.prerelease.length === 0);
  return (
    orderIdentifiers(left.numbers, right.numbers) || releaseFirst || orderIdentifiers(left.prerelease, right.prerelease)
  );
}

/** Drops a `v` and leading zeros, and fills in a missing minor or patch number. */
function normalize(text: string): string {
  const [major = "", minor, ...rest] = text.replace(/^v/, "").split(".");
  const parts = [major, minor, rest.length > 0 ? rest.join(".") : undefined].filter((part) => part !== undefined);
  if (parts.length < 3 && /[+-]/.test(minor ?? major)) fail("short version cannot contain PreRelease/Build meta data");
  const trimmed = parts.map((part) => (part.length > 1 ? part.replace(/^0+/, "").replace(/^(?!\d)/, "0") : part));
  return [...trimmed, "0", "0"].slice(0, 3).join(".");
}

function toVersion(written: string, isLenient = false): Semver {
  const text = isLenient ? normalize(written) : written;
  if (text.split(".", 3).length < 3) fail(text === "" ? "Version string empty" : "No Major.Minor.Patch elements found");
  const refuse = (): never => fail(`${goQuote(text)} is not a semantic version`);
  const toNumber = (digits: string): bigint =>
    (/^0./.test(digits) ? undefined : parseInteger(digits, 0n, MAX_UINT)) ?? refuse();
  const [, core = "", prerelease, build] = /^(\d+\.\d+\.\d+)(?:-([^+]*))?(?:\+(.*))?$/.exec(text) ?? refuse();
  const labels = prerelease?.split(".") ?? [];
  const builds = build?.split(".") ?? [];
  if (![...labels, ...builds].every((label) => /^[A-Za-z\d-]+$/.test(label))) refuse();
  const identifiers = labels.map((label) => (/^\d+$/.test(label) ? toNumber(label) : label));
  return new Semver(core.split(".").map(toNumber), identifiers);
}

export function versions(): Overload[] {
  const parsing = { cost: scanCost };
  const isVersion = (text: string, isLenient = false): boolean => succeeds(() => toVersion(text, isLenient));
  return [
    func("semver", [[STRING], SEMVER], toVersion, parsing),
    func("semver", [[STRING, BOOL], SEMVER], toVersion, parsing),
    func("isSemver", [[STRING], BOOL], isVersion, parsing),
    func("isSemver", [[STRING, BOOL], BOOL], isVersion, parsing),
    ...["major", "minor", "patch"].map((name, i) =>
      method(name, [[SEMVER], INT], ({ numbers }) => BigInt.asIntN(64, numbers[i] ?? 0n)),
    ),
    ...rankingMethods(SEMVER, order),
  ];
}
