import type { SchemaNode } from "../../../schema/types.js";
import { differences } from "../../../values/differences.js";
import { CozyschemaError, unlessRefused } from "../../../errors/errors.js";
import { nodeAtPattern } from "../../../values/path-pattern.js";
import { formatPath, listAt, type Path, valueAt, withValueAt } from "../../../values/path.js";
import { isEqual, type Value, type Values } from "../../../values/value.js";
import { leafValuesOf } from "../paths.js";

/** `${VAR}`, which Flux or envsubst fills in later, or a value that sops has encrypted. */
const PLACEHOLDER = /\$\{[^{}]+\}|^ENC\[/;
const STATED_DEFAULT = /^\$\{\w+:?[-=]([^{}]+)\}$/;
/** A conversion that cuts, trims or changes the case of a text cannot leave this one whole. */
const AWKWARD_TEXT = " Stand-in, for: a/b.c ";
/** Unlike each other and any default, also when a unit is changed. */
const NUMBERS = [7919, 104729];

export function isPlaceholder(value: Value | undefined): boolean {
  return typeof value === "string" && PLACEHOLDER.test(value);
}

interface Placeholder {
  path: Path;
  text: string;
  /** What is converted in its place. It is the text itself where the schema takes any text. */
  standIn: Value;
  /** Other values that it may turn out to be. */
  alternatives: Value[];
}

/** The texts in some values whose real value we cannot know. They can move, but nothing can be worked out from them. */
export class Placeholders {
  readonly #found: Placeholder[] = [];
  /** The values with a stand-in of the right type for each placeholder. */
  readonly standIns: Values;

  constructor(values: Values, root: SchemaNode) {
    this.standIns = values;
    for (const { path, value: text } of leafValuesOf(values)) {
      if (typeof text !== "string" || !isPlaceholder(text)) continue;
      const [standIn = text, ...alternatives] = possibleValues(text, nodeAtPattern(root, path));
      this.#found.push({ path, text, standIn, alternatives });
      this.standIns = withValueAt(this.standIns, path, standIn);
    }
  }

  get paths(): Path[] {
    return this.#found.map(({ path }) => path);
  }

  /**
   * Puts the placeholders into `result`, which is what `convert` makes of the stand-ins, and says where they went. Each
   * is followed by converting its alternatives: whatever changes must be that very value.
   */
  restore(result: Values, convert: (values: Values) => Values): { values: Values; paths: Path[] } {
    let values = result;
    const paths: Path[] = [];
    for (const placeholder of this.#found) {
      for (const alternative of placeholder.alternatives) {
        const other = unlessRefused(() => convert(withValueAt(this.standIns, placeholder.path, alternative)));
        if (other === undefined) throw this.refusal([placeholder.path]);
        for (const path of differences(result, other)) {
          const seen = { first: valueAt(result, ...path), second: valueAt(other, ...path) };
          if (!isOnlyCopied(seen, { first: placeholder.standIn, second: alternative })) {
            throw this.refusal([placeholder.path]);
          }
          if (placeholder.standIn !== placeholder.text) values = withValueAt(values, path, placeholder.text);
          paths.push(path);
        }
      }
    }
    return { values, paths };
  }

  refusal(paths: readonly Path[] = this.paths): CozyschemaError {
    const fields = paths.map((path) => formatPath(path)).join(" or ");
    const detail =
      `the conversion needs the real value of ${fields}, which is encrypted, or is left to Flux's substitution or ` +
      "another tool; write a real value there, convert, and put a placeholder back with its variable changed to match";
    return new CozyschemaError("invalid-values", detail);
  }
}

function possibleValues(text: string, node: SchemaNode | undefined): Value[] {
  const members = listAt(node?.source, "enum");
  if (members.length > 1) return members;
  if (node?.type === "boolean") return [true, false];
  if (node?.type === "integer" || node?.type === "number") return NUMBERS;
  const likely = [STATED_DEFAULT.exec(text)?.[1], node?.default].filter((value) => typeof value === "string");
  return [text, AWKWARD_TEXT, ...likely.filter((value) => value !== "")];
}

type TwoRuns = Record<"first" | "second", Value | undefined>;

/** A number may have become its text, and a text may be part of a longer one, as in `${HOST}:80`. */
function isOnlyCopied(seen: TwoRuns, given: TwoRuns): boolean {
  const [first, second, givenFirst, givenSecond] = [seen.first, seen.second, given.first, given.second].map(scalarText);
  if (isEqual(seen.first, given.first) && isEqual(seen.second, given.second)) return true;
  if (first === undefined || givenFirst === undefined || givenSecond === undefined) return false;
  if (first === givenFirst) return second === givenSecond;
  return isPlaceholder(givenFirst) && first.split(givenFirst).join(givenSecond) === second;
}

function scalarText(value: Value | undefined): string | undefined {
  return value === undefined || typeof value === "object" ? undefined : String(value);
}
