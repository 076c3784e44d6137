import { fail } from "../failure.js";
import { describeGoType, Int, integerOf, isGoMap, isNil, sortedKeys, type GoValue } from "../go/value.js";
import type { Statement } from "../parse/tree.js";
import { isAbsent } from "../typed/absence.js";
import { compileAssignment, compilePipeline } from "./pipeline.js";
import type { Execute, TemplateRun } from "./run.js";
import type { TemplateScope } from "./scope.js";

interface Sequence {
  length: number;
  keyAt(index: number): GoValue;
  itemAt(index: number): GoValue;
}

const indexAt = (index: number): GoValue => new Int(index);

function sequenceOf(value: GoValue, variableCount: number, run: TemplateRun): Sequence | undefined {
  if (Array.isArray(value)) return { length: value.length, keyAt: indexAt, itemAt: (i) => value[i] };
  if (isGoMap(value)) {
    const keys = sortedKeys(value);
    const items = keys.map((key) => value[key]);
    run.spend(4 * keys.length);
    return { length: keys.length, keyAt: (i) => keys[i], itemAt: (i) => items[i] };
  }
  if (isNil(value) || (run.isTyped && isAbsent(value))) return undefined;
  const count = integerOf(value) ?? fail(`range cannot iterate over ${describeGoType(value)}`);
  if (variableCount > 1) fail("a range over a number takes one variable");
  return { length: Number(count), keyAt: indexAt, itemAt: (i) => (value instanceof Int ? new Int(i, value.type) : i) };
}

export function compileRange(
  statement: Statement & { kind: "range" },
  scope: TemplateScope,
  compileBody: (statements: Statement[], scope: TemplateScope) => Execute,
): Execute {
  const { pipeline } = statement;
  const site = scope.site(pipeline.offset);
  const evaluate = compilePipeline(pipeline, scope);
  const [setItem, setKey] = pipeline.variables.map((name) => compileAssignment(name, site, scope)).reverse();
  const body = compileBody(statement.body, scope);
  const otherwise = compileBody(statement.otherwise, scope);
  return (run, dot) => {
    const value = evaluate(run, dot);
    run.site = site;
    const sequence = sequenceOf(value, pipeline.variables.length, run);
    // In Go a `break` in the else branch leaves only this range, while a `continue` goes on to the outer one. See
    // `walkRange` in https://go.dev/src/text/template/exec.go.
    if (sequence === undefined || sequence.length <= 0)
      return otherwise(run, dot) === "continue" ? "continue" : undefined;
    const outer = run.loop;
    run.loop = { overList: !isGoMap(value) };
    const { lineage } = run;
    const outerIteration = lineage?.iteration;
    for (let i = 0; i < sequence.length; i++) {
      const item = sequence.itemAt(i);
      lineage?.enter({ collection: value, place: isGoMap(value) ? sequence.keyAt(i) : i, item }, outerIteration);
      run.site = site;
      setKey?.(run, sequence.keyAt(i));
      setItem?.(run, item);
      if (body(run, item) === "break") break;
    }
    run.loop = outer;
    if (lineage) lineage.iteration = outerIteration;
    return undefined;
  };
}
