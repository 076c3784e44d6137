import { CozyschemaError, type Location } from "../../errors/errors.js";
import type { Path } from "../../values/path.js";
import type { PathPattern } from "../../values/path-pattern.js";
import type { Unit } from "../../apimachinery/units.js";
import type { Value, Values } from "../../values/value.js";
import type { Field } from "./field.js";

/** One entry of `conversion.rules`. docs/rules.md says what each does. */
export type Rule = RuleAction & {
  /** The rule as a definition holds it. */
  fields: Values;
};

export type RuleAction =
  | { kind: "move"; from: PathPattern[]; to: PathPattern[]; reshaping: Reshaping | undefined }
  | { kind: "split" | "join"; whole: PathPattern; layout: Layout }
  | { kind: "add"; path: PathPattern; value: Value }
  | { kind: "drop"; path: PathPattern; reason: string; shown: Value | undefined };

/** What a `move` does to the value on its way. */
export type Reshaping =
  | { kind: "key"; key: string; value: string | undefined }
  | { kind: "values"; values: Values; back: Values }
  | { kind: "unit"; from: Unit; to: Unit }
  | { kind: "separator"; separator: string };

/** One direction of a reshaping. */
export interface Codec {
  /** It is never given a null. */
  convert: (value: Value) => Value;
  /** The shape of what `convert` gives. */
  reshape: (field: Field, writtenBy: number) => Field;
  /** Where a place inside the value is afterwards, if not at the same path. */
  followInside?: (path: PathPattern, value: Value | undefined) => PathPattern | undefined;
}

/** `"http://{host}:{port}"` has the fields `host` and `port`, and the texts `http://`, `:` and an empty one. */
export interface Layout {
  fields: PathPattern[];
  texts: string[];
}

/** A value that a rule cannot convert exactly. The message names the field, and never holds the value. */
export class RuleError extends CozyschemaError {
  /** The field, in the version that the values were in. */
  readonly path: Path;
  readonly version: string;
  /** What is wrong with it, such as "is not an integer". */
  readonly problem: string;

  constructor(
    detail: string,
    place: { path: Path; version: string; problem: string; location: Location; redacted: string },
  ) {
    super("rule-failed", detail, { location: place.location, redacted: place.redacted });
    this.path = place.path;
    this.version = place.version;
    this.problem = place.problem;
  }
}

/** Thrown where only the value is known. Each caller on the way out puts its own steps in front of the path. */
export class InexactValue extends Error {
  path: Path;

  constructor(problem: string, ...path: Path) {
    super(problem);
    this.path = path;
  }
}

export function inside(steps: Path, error: unknown): unknown {
  if (error instanceof InexactValue) error.path = [...steps, ...error.path];
  return error;
}

/** Refuses a rule when its package loads. `key` is the field of the rule that is at fault. */
export type Refuse = (key: string, problem: string) => never;
