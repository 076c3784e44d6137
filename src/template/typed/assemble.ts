// How a template's output becomes values, without its data ever being read as YAML. For `name: {{ .name }}-db`, where
// `name` is `a: b`:
//
//   output    the own text `name: `, a slot that holds "a: b", the own text `-db`        fragment.ts
//   outline   `name: <d>-db`: the output with only the kind of each slot; the cache key  outline.ts
//   skeleton  `name: §d0§-db`: the outline as YAML, with a marker for each slot          skeleton.ts
//   plan      a map whose `name` is the text of slot 0, followed by `-db`                plan.ts
//   result    {name: "a: b-db"}                                                          builder.ts

import { CozyschemaError } from "../../errors/errors.js";
import type { Shape } from "../../values/shape.js";
import { TemplateFailure } from "../failure.js";
import type { Text } from "../go/value.js";
import { ERROR_COST } from "../limits.js";
import type { TemplateRun } from "../run/run.js";
import type { Rendered } from "../types.js";
import { Builder } from "./builder.js";
import { flatten, OwnText, Slot, type Fragment } from "./fragment.js";
import { HOLES, outline } from "./outline.js";
import { planSkeleton } from "./plan.js";
import { buildSkeleton, type Skeleton } from "./skeleton.js";

/** The output is not YAML. `fromYaml` makes a value of this, where any other failure stops the template. */
export class MalformedOutput extends TemplateFailure {}

/** Turns a template's output into a value. Data never meets the YAML parser, and neither does text seen before. */
export function assemble(output: readonly Text[], shape: Shape | undefined, run: TemplateRun): Rendered | undefined {
  const leaves = flatten(output, run);
  const { text, slots } = outline(leaves, run);
  const plan = run.engine.plans.planOf(text);
  if (!(plan instanceof CozyschemaError)) return new Builder(slots, run).build(plan, shape, 0);
  const failure = locate(plan, buildSkeleton(text, false), leaves);
  if (!(failure instanceof MalformedOutput)) throw failure;

  // Output that does not parse gets two more tries, which are more lenient and are not cached.
  // An empty string on a line of its own is tried first, so that the type of no other field depends on it.
  run.spend(4 * ERROR_COST);
  const second = text.includes(HOLES.e) ? planSkeleton(buildSkeleton(text, true)) : plan;
  if (!(second instanceof CozyschemaError)) return new Builder(slots, run).build(second, shape, 0);

  // Where Helm would fail, `a: {{ printf "%s: %s" .b .c }}` can only have meant one string.
  const joined = outline(flatten(output, run, isOneString), run);
  const third = planSkeleton(buildSkeleton(joined.text, true));
  if (third instanceof CozyschemaError) throw failure;
  return new Builder(joined.slots, run).build(third, shape, 0);
}

/** A word or a number, which YAML takes anywhere. */
const HARMLESS = /^(?:-\d)?[\w.]*$/;

/** Whether a computed text may trip YAML, yet is no structure: it starts no line, and is not in brackets or quotes. */
function isOneString({ isComputed, parts }: Fragment, previous: Text | undefined): boolean {
  const holds = (part: Text | undefined, pattern: RegExp): boolean =>
    part instanceof OwnText && pattern.test(part.text.slice(-200));
  if (!isComputed) return false;
  const startsLine = previous === undefined || holds(previous, /(?:^|\n) *(?:- +)*$/) || holds(parts[0], /^ *\n/);
  if (startsLine) return false;
  const isEnclosed = holds(parts[0], /^[[{"']/) && holds(parts.at(-1), /[\]}"']$/);
  if (isEnclosed) return false;
  if (parts.some((part) => part instanceof Slot && part.form !== "datum")) return false;
  return !parts.every((part) => part instanceof Slot || holds(part, HARMLESS));
}

/** Moves an error from the skeleton to the place in the template that is to blame. */
function locate(error: CozyschemaError, skeleton: Skeleton, leaves: Text[]): TemplateFailure {
  const { line = 1, column = 1 } = error.location ?? {};
  const lineStart = skeleton.text.split("\n", line - 1).reduce((length, text) => length + text.length + 1, 0);
  const offset = sourceOffset(lineStart + column - 1, skeleton, leaves);
  const detail = `the output is not valid YAML: ${error.detail.replace(new RegExp(`${skeleton.delimiter}\\w*`, "g"), "")}`;
  return error.code === "limit-exceeded"
    ? new TemplateFailure(detail, error.code, offset)
    : new MalformedOutput(detail, "template-failed", offset);
}

/** The place in the template that wrote a place in the skeleton. */
function sourceOffset(target: number, skeleton: Skeleton, leaves: Text[]): number {
  let position = 0;
  let slots = 0;
  let offset = 0;
  for (const leaf of leaves) {
    if (leaf instanceof OwnText && leaf.text !== "") {
      offset = leaf.offset + Math.min(target - position, leaf.isVerbatim ? leaf.text.length - 1 : 0);
      position += leaf.text.length;
    } else {
      if (leaf instanceof Slot) offset = leaf.offset;
      position = skeleton.spans[slots++]?.end ?? position;
    }
    if (position > target) break;
  }
  return offset;
}
