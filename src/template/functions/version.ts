import { compareStrings, getOwn, narrowInteger } from "../../values/value.js";
import { fail } from "../failure.js";
import { describeGoType, Int, type GoValue } from "../go/value.js";
import { type Builtin, define, StructWithMethods } from "./builtin.js";

export const IDENTIFIERS = String.raw`[\dA-Za-z-]+(?:\.[\dA-Za-z-]+)*`;
const VERSION = new RegExp(String.raw`^v?(\d+)(?:\.(\d+))?(?:\.(\d+))?(?:-(${IDENTIFIERS}))?(?:\+(${IDENTIFIERS}))?$`);
const MAX_LENGTH = 256;

type Numbers = readonly [bigint, bigint, bigint];

/**
 * A version as Masterminds/semver has it, which is looser than the specification: `v1.2` is 1.2.0. See `NewVersion` in
 * https://github.com/Masterminds/semver/blob/v3.4.0/version.go.
 */
export class SprigVersion extends StructWithMethods {
  readonly type = "*semver.Version";
  readonly kind = "ptr";
  readonly numbers: Numbers;
  readonly prerelease: string;
  private readonly metadata: string;
  private readonly original: string;

  constructor(text: string) {
    super();
    const [, major, minor = "0", patch = "0", prerelease = "", metadata = ""] =
      (text.length <= MAX_LENGTH && VERSION.exec(text)) || [];
    if (major === undefined || /(?:^|\.)0\d+(?:\.|$)/.test(prerelease)) fail("invalid semantic version");
    this.numbers = [BigInt(major), BigInt(minor), BigInt(patch)];
    if (this.numbers.some((number) => number >= 2n ** 64n)) fail("invalid semantic version");
    this.prerelease = prerelease;
    this.metadata = metadata;
    this.original = text;
  }

  compare(other: SprigVersion): number {
    for (const i of [0, 1, 2] as const) {
      if (this.numbers[i] !== other.numbers[i]) return this.numbers[i] < other.numbers[i] ? -1 : 1;
    }
    if (this.prerelease === "" || other.prerelease === "")
      return Number(other.prerelease !== "") - Number(this.prerelease !== "");
    const left = this.prerelease.split(".");
    const right = other.prerelease.split(".");
    const differing = left.findIndex((identifier, i) => identifier !== right[i]);
    if (differing < 0 || differing >= right.length) return Math.sign(left.length - right.length);
    return compareIdentifiers(left[differing] ?? "", right[differing] ?? "");
  }

  toString(): string {
    return formatVersion(this.numbers, this.prerelease, this.metadata);
  }

  method(name: string): Builtin | undefined {
    const [major, minor, patch] = this.numbers;
    const constant = (value: GoValue): Builtin => define([], () => value);
    const number = (value: bigint): Builtin => constant(new Int(narrowInteger(value), "uint64"));
    const prefix = this.original.startsWith("v") ? "v" : "";
    const derive = (numbers: Numbers, prerelease = "", metadata = ""): SprigVersion =>
      new SprigVersion(prefix + formatVersion(numbers, prerelease, metadata));
    const comparing = (judge: (order: number) => GoValue): Builtin =>
      define(["any"], (other) =>
        other instanceof SprigVersion
          ? judge(this.compare(other))
          : fail(`expected a version, got ${describeGoType(other)}`),
      );
    const methods: Record<string, () => Builtin> = {
      Major: () => number(major),
      Minor: () => number(minor),
      Patch: () => number(patch),
      Prerelease: () => constant(this.prerelease),
      Metadata: () => constant(this.metadata),
      Original: () => constant(this.original),
      String: () => constant(this.toString()),
      IncMajor: () => constant(derive([major + 1n, 0n, 0n])),
      IncMinor: () => constant(derive([major, minor + 1n, 0n])),
      IncPatch: () => constant(derive([major, minor, this.prerelease === "" ? patch + 1n : patch])),
      SetPrerelease: () => define(["string"], (prerelease) => derive(this.numbers, prerelease, this.metadata)),
      SetMetadata: () => define(["string"], (metadata) => derive(this.numbers, this.prerelease, metadata)),
      Compare: () => comparing((order) => new Int(order)),
      Equal: () => comparing((order) => order === 0),
      LessThan: () => comparing((order) => order < 0),
      LessThanEqual: () => comparing((order) => order <= 0),
      GreaterThan: () => comparing((order) => order > 0),
      GreaterThanEqual: () => comparing((order) => order >= 0),
    };
    return getOwn(methods, name)?.();
  }
}

function formatVersion(numbers: Numbers, prerelease: string, metadata: string): string {
  return numbers.join(".") + (prerelease && `-${prerelease}`) + (metadata && `+${metadata}`);
}

/** Numbers come before words. They have no leading zeros, so the longer one is the larger. */
function compareIdentifiers(left: string, right: string): number {
  const isLeftNumber = /^\d+$/.test(left);
  const isRightNumber = /^\d+$/.test(right);
  if (isLeftNumber !== isRightNumber) return isLeftNumber ? -1 : 1;
  return Math.sign((isLeftNumber && left.length - right.length) || compareStrings(left, right));
}
