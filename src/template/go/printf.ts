import type { Budget } from "../limits.js";
import type { Directive } from "./format-scalar.js";
import { sprint } from "./format.js";
import { integerOf, isNil, typeOf, type GoValue } from "./value.js";

/** Receives what `printf` writes, in order. */
interface PrintfSink {
  /** Text of the format, or a complaint about it. */
  literal(text: string): void;
  argument(value: GoValue, directive: Directive): void;
}

/**
 * Flags, width, precision and verb. Each of the last three may have an argument's index before it: `%[2]*.[1]*[3]f`.
 */
const DIRECTIVE = /%([-+# 0]*)(\[[^\]]*\])?(\*|\d+)?(?:(\.)(?!$)(\[[^\]]*\])?(\*|\d+)?)?(\[[^\]]*\])?(.)?/gsu;
const MAX_WIDTH = 1_000_000;

/** Pairs the directives of a format with their arguments, as `doPrintf` in https://go.dev/src/fmt/print.go does. */
export function scanFormat(layout: string, args: GoValue[], sink: PrintfSink, budget: Budget): void {
  let next = 0;
  let isReordered = false;
  let isIndexValid: boolean;
  const select = (index: string | undefined): void => {
    if (index === undefined) return;
    isReordered = true;
    const position = /^\[\d+\]$/.test(index) ? Number(index.slice(1, -1)) : 0;
    if (position >= 1 && position <= args.length) next = position - 1;
    else isIndexValid = false;
  };
  const size = (text: string | undefined, complaint: string, lowest: number): number | undefined => {
    if (text === undefined) return undefined;
    const value = text === "*" ? Number(next < args.length ? integerOf(args[next++]) : NaN) : Number(text);
    if (value >= lowest && value <= MAX_WIDTH) return value;
    sink.literal(complaint);
    return undefined;
  };

  let end = 0;
  for (const match of layout.matchAll(DIRECTIVE)) {
    const [whole, flags = "", widthIndex, widthText, point, precisionIndex, precisionText, index, verb] = match;
    budget.spend(12);
    sink.literal(layout.slice(end, match.index));
    end = match.index + whole.length;
    // Go refuses an index before a width or precision that is written out, as in `%[3]2d` and `%[3].2d`.
    isIndexValid = widthIndex === undefined || widthText === "*" || (widthText ?? point) === undefined;
    select(widthIndex);
    const width = size(widthText, "%!(BADWIDTH)", -MAX_WIDTH);
    select(precisionIndex);
    const precision = point === undefined ? undefined : size(precisionText ?? "0", "%!(BADPREC)", 0);
    select(index);
    if (verb === undefined) sink.literal("%!(NOVERB)");
    else if (verb === "%") sink.literal("%");
    else if (!isIndexValid) sink.literal(`%!${verb}(BADINDEX)`);
    else if (next >= args.length) sink.literal(`%!${verb}(MISSING)`);
    else if (width !== undefined && width < 0)
      sink.argument(args[next++], { verb, flags: `${flags}-`, width: -width, precision });
    else sink.argument(args[next++], { verb, flags, width, precision });
  }
  sink.literal(layout.slice(end));
  if (!isReordered && next < args.length) {
    const extra = args
      .slice(next)
      .map((value) => (isNil(value) ? "<nil>" : `${typeOf(value)}=${sprint(value, budget)}`));
    sink.argument(`%!(EXTRA ${extra.join(", ")})`, { verb: "s", flags: "" });
  }
}
