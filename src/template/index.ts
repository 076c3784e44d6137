// Go's text/template, with the functions of Sprig and Helm. A template runs in one of two modes, which `run.isTyped`
// tells apart throughout this folder. As text, it gives what Helm would. Typed, which comments also call "in a
// conversion", it gives values, and a missing value is left out instead of being an error; see typed/assemble.ts.

import { CozyschemaError, locateOffset } from "../errors/errors.js";
import { idsOf } from "../values/item-ids.js";
import type { Value } from "../values/value.js";
import { fail, TemplateFailure, QuotingFailure } from "./failure.js";
import { toUnicode } from "./go/bytes.js";
import { describeGoType, isGoMap, isNil } from "./go/value.js";
import { createEngine, parse } from "./run/program.js";
import { TemplateRun, type Engine, type CallSite } from "./run/run.js";
import { NO_VALUE } from "./typed/absence.js";
import { assemble } from "./typed/assemble.js";
import { Lineage } from "./typed/lineage.js";
import type { Template, TemplateOptions } from "./types.js";

export type { Template } from "./types.js";

/** Parses a template. Bad syntax, an unknown function and one that is not pure are errors here, not when it runs. */
export function compileTemplate(source: string, options: TemplateOptions = {}): Template {
  function located(error: unknown, site: CallSite): unknown {
    // The limits keep within Node's default stack and heap, but a caller may have used much of the stack already.
    const failure =
      error instanceof RangeError ? new TemplateFailure("it is too deep or too large", "limit-exceeded") : error;
    if (!(failure instanceof TemplateFailure || failure instanceof CozyschemaError)) return error;
    const offset = failure instanceof TemplateFailure ? failure.offset : undefined;
    const { line, column } = locateOffset(source, offset ?? site.offset);
    const message = failure instanceof TemplateFailure ? failure.message : failure.detail;
    const callee = offset === undefined && site.name !== undefined ? `${site.name}: ` : "";
    const code = failure.code === "syntax" ? "template-failed" : failure.code;
    return new CozyschemaError(code, callee + message, {
      location: options.locate?.(line, column) ?? { line, column },
      redacted: failure instanceof QuotingFailure ? callee + failure.redact(source) : undefined,
    });
  }

  function locatingErrors<T>(work: () => T, run?: TemplateRun): T {
    try {
      return work();
    } catch (error) {
      throw located(error, run?.site ?? { offset: 0 });
    }
  }

  const tree = locatingErrors(() => parse(source));
  let textEngine: Engine | undefined;
  let typedEngine: Engine | undefined;
  return {
    renderText(data) {
      const run = new TemplateRun((textEngine ??= locatingErrors(() => createEngine(tree, false))), data);
      return locatingErrors(() => {
        const output = run.capture(run.engine.program.main, run.snapshot(data) ?? undefined);
        return toUnicode(output.text.replaceAll(NO_VALUE, ""));
      }, run);
    },
    renderValues(data, target) {
      const run = new TemplateRun((typedEngine ??= locatingErrors(() => createEngine(tree, true))), data);
      return locatingErrors(() => {
        if (idsOf(data) !== undefined) run.lineage = new Lineage(data);
        run.invoke(run.engine.program.main, run.snapshot(data));
        run.site = { offset: 0 };
        const result = assemble(run.output, target, run);
        if (isNil(result)) return {};
        return isGoMap(result) ? result : fail(`the output must be a map, not ${describeGoType(result)}`);
      }, run);
    },
  };
}

/** Renders a template as Helm does, and throws where Helm does. */
export function renderTemplate(source: string, data: Value): string {
  return compileTemplate(source).renderText(data);
}
