import { TemplateFailure } from "../failure.js";
import { deepCopy } from "../go/copy.js";
import { Text, textOf, type GoValue } from "../go/value.js";
import { ERROR_COST } from "../limits.js";
import type { TemplateProgram, TemplateRun } from "../run/run.js";
import { NO_VALUE } from "../typed/absence.js";
import { type Fragment, HOLE, isOwnText, isStringDatum, leavesOf, OwnText } from "../typed/fragment.js";
import { define, type Builtins } from "./builtin.js";

function compile(source: string, holes: Text[], run: TemplateRun): TemplateProgram {
  run.spend(50 + 4 * source.length);
  try {
    return run.engine.compile(source, { offset: run.site.offset, holes });
  } catch (error) {
    // The place that the error has is in the source, which the author's file does not hold.
    throw error instanceof TemplateFailure
      ? new TemplateFailure(error.message, error.code === "limit-exceeded" ? error.code : undefined)
      : error;
  }
}

function execute(program: TemplateProgram, context: GoValue, run: TemplateRun): Fragment {
  run.definitions.push(program.definitions);
  const output = run.capture(program.main, run.isTyped ? context : (context ?? undefined));
  run.definitions.pop();
  return output;
}

/** Runs a user's text. It cannot add structure, change the context or get its own words into an error. */
function executeData(source: string, context: GoValue, run: TemplateRun): string | Text {
  if (!source.includes("{{")) return source;
  const { site } = run;
  try {
    const program = compile(source, [], run);
    const canMutate = program.mutates || /include|template/.test(source);
    const output = execute(program, canMutate ? deepCopy(context, run) : context, run);
    return output.isNothing ? run.toText(undefined) : output.text;
  } catch (error) {
    if (!(error instanceof TemplateFailure)) throw error;
    run.site = site;
    throw error.code === "limit-exceeded"
      ? new TemplateFailure(error.message, error.code)
      : new TemplateFailure("a value is not a template that runs");
  }
}

/** Runs the template's own text. Data in it is passed on as it is, unless the data is all there is or is in an action. */
function executeOwn(source: Text, context: GoValue, run: TemplateRun): string | Text {
  const holes: Text[] = [];
  const leaves = leavesOf(source, run);
  if (leaves.every((leaf) => (leaf instanceof OwnText ? leaf.text.trim() === "" : leaf.form === "datum"))) {
    return leaves.some(isStringDatum) ? executeData(source.text, context, run) : source;
  }
  // Each datum stands in the source as its index in `holes`, between two HOLEs. `compileText` puts it back.
  let text = "";
  for (const leaf of leaves) {
    if (leaf instanceof OwnText) {
      text += leaf.text;
    } else {
      text += `${HOLE}${holes.length}${HOLE}`;
      holes.push(leaf);
    }
  }
  let program: TemplateProgram;
  try {
    program = compile(text, holes, run);
  } catch (error) {
    if (holes.length === 0) throw error;
    run.spend(ERROR_COST);
    return executeData(source.text, context, run);
  }
  return execute(program, context, run);
}

/** See `includeFun` and `tplFun` in https://github.com/helm/helm/blob/v4.1.1/pkg/engine/engine.go. */
export const templateFunctions: Builtins = {
  include: define(["text", "any"], (name, context, run) => {
    const routine = run.routine(
      textOf(name),
      isOwnText(name) || !run.isTyped ? JSON.stringify(textOf(name)) : "of that name",
    );
    const output = run.capture(routine, run.isTyped ? context : (context ?? undefined));
    return run.isTyped ? output : output.text;
  }),
  tpl: define(["text", "any"], (source, context, run) => {
    if (!run.isTyped) return execute(compile(textOf(source), [], run), context, run).text.replaceAll(NO_VALUE, "");
    return source instanceof Text ? executeOwn(source, context, run) : executeData(source, context, run);
  }),
};
