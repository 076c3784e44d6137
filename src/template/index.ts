import { CozyschemaError, locateOffset } from "../values/errors.js";
import type { Value } from "../values/value.js";
import { fail, Failure, QuotingFailure } from "./failure.js";
import { toUnicode } from "./go/bytes.js";
import { describe, isGoMap, isNil } from "./go/value.js";
import { createEngine, parse } from "./run/program.js";
import { Run, type Engine, type Site } from "./run/run.js";
import { NO_VALUE } from "./typed/absence.js";
import { assemble } from "./typed/assemble.js";
import type { Template, TemplateOptions } from "./types.js";

export type { Template } from "./types.js";

/** Parses a template. Bad syntax, an unknown function and one that is not pure are errors here, not when it runs. */
export function compileTemplate(source: string, options: TemplateOptions = {}): Template {
  function located(error: unknown, site: Site): unknown {
    // The limits keep within Node's default stack and heap, but a caller may have used much of the stack already.
    const failure = error instanceof RangeError ? new Failure("it is too deep or too large", "limit-exceeded") : error;
    if (!(failure instanceof Failure || failure instanceof CozyschemaError)) return error;
    const offset = failure instanceof Failure ? failure.offset : undefined;
    const { line, column } = locateOffset(source, offset ?? site.offset);
    const message = failure instanceof Failure ? failure.message : failure.detail;
    const callee = offset === undefined && site.name !== undefined ? `${site.name}: ` : "";
    const code = failure.code === "syntax" ? "template-failed" : failure.code;
    return new CozyschemaError(code, callee + message, {
      location: options.locate?.(line, column) ?? { line, column },
      redacted: failure instanceof QuotingFailure ? callee + failure.redact(source) : undefined,
    });
  }

  function attempt<T>(work: () => T, run?: Run): T {
    try {
      return work();
    } catch (error) {
      throw located(error, run?.site ?? { offset: 0 });
    }
  }

  const tree = attempt(() => parse(source));
  let textEngine: Engine | undefined;
  let typedEngine: Engine | undefined;
  return {
    renderText(data) {
      const run = new Run((textEngine ??= attempt(() => createEngine(tree, false))), data);
      return attempt(() => {
        const output = run.capture(run.engine.program.main, run.snapshot(data) ?? undefined);
        return toUnicode(output.text.replaceAll(NO_VALUE, ""));
      }, run);
    },
    renderValues(data, target) {
      const run = new Run((typedEngine ??= attempt(() => createEngine(tree, true))), data);
      return attempt(() => {
        run.invoke(run.engine.program.main, run.snapshot(data));
        run.site = { offset: 0 };
        const result = assemble(run.output, target, run);
        if (isNil(result)) return {};
        return isGoMap(result) ? result : fail(`the output must be a map, not ${describe(result)}`);
      }, run);
    },
  };
}

/** Renders a template as Helm does, and throws where Helm does. */
export function renderTemplate(source: string, data: Value): string {
  return compileTemplate(source).renderText(data);
}
