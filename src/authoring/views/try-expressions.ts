import { mapAt, type Path, stringAt, valueAt } from "../../values/path.js";
import { ANY_KEY, expandPattern, type PathPattern } from "../../values/path-pattern.js";
import type { Value, Values } from "../../values/value.js";
import type { ViewExpression } from "../../view/expression.js";
import { holdsPassword, maskPasswords, passwordSelectedBy } from "../../view/widgets.js";
import type { CheckFinding } from "../check/finding.js";
import { ValueGenerator } from "../check/generate/generator.js";
import { hintsFor } from "../check/generate/hints.js";
import { Random } from "../check/generate/random.js";
import { shrink } from "../check/round-trip/shrink.js";
import type { ViewFile } from "./view-file.js";

/** One expression of a view, and what is wrong with it for some spec, if anything is. */
interface ExpressionTest {
  at: Path;
  problemWith: (spec: Values) => string | undefined;
}

/** Runs each expression on generated values, and reports the smallest on which it fails or shows a password. */
export function tryExpressions(file: ViewFile, { count, seed }: { count: number; seed: number }): CheckFinding[] {
  const { compiled } = file.version;
  const { root } = compiled;
  const tests = new Set(testsOf(file));
  const sources = [...tests].map(({ at }) => stringAt(file.written, ...at) ?? "");
  const generator = new ValueGenerator(compiled, hintsFor(sources, root, root), new Random(seed));
  const withDefaults = (values: Values): Values => mapAt(compiled.normalize(values)) ?? {};

  const findings: CheckFinding[] = [];
  for (let made = 0; made < count && tests.size > 0; made++) {
    const values = generator.next();
    if (values === undefined) break;
    const spec = withDefaults(values);
    for (const test of tests) {
      if (test.problemWith(spec) === undefined) continue;
      tests.delete(test);
      const input = shrink(values, {
        root,
        scalarsOf: (node) => generator.scalarsOf(node),
        stillFails: (smaller) =>
          compiled.admit(smaller).errors.length === 0 && test.problemWith(withDefaults(smaller)) !== undefined,
      });
      const message = `${test.at.at(-1)} ${test.problemWith(withDefaults(input))}`;
      findings.push({ severity: "error", rule: "view", location: file.locate(test.at), message, input });
    }
  }
  return findings;
}

function* testsOf({ view, version }: ViewFile): Generator<ExpressionTest> {
  for (const [index, { showIf }] of view.groups.entries()) {
    if (showIf) yield { at: ["groups", index, "showIf"], problemWith: (spec) => failureOf(showIf, spec, [spec]) };
  }
  const { root } = version.compiled;
  for (const { path, pattern, key, showIf, itemTitle } of view.fields.values()) {
    if (showIf) {
      const holders = key === undefined ? pattern : pattern.slice(0, -1);
      yield { at: ["fields", path, "showIf"], problemWith: (spec) => failureOf(showIf, spec, valuesAt(holders, spec)) };
    }
    if (itemTitle === undefined) continue;
    const items: PathPattern = [...pattern, ANY_KEY];
    const at = ["fields", path, "itemTitle"];
    yield { at, problemWith: (spec) => failureOf(itemTitle, spec, valuesAt(items, spec)) };
    if (!holdsPassword(view, root) || passwordSelectedBy(view, itemTitle)) continue;
    // The text of an expression does not show every way of reading a password, such as `self` in a list of them.
    const titlesOf = (spec: Value): string =>
      JSON.stringify(valuesAt(items, spec).map((self) => itemTitle.evaluate({ root: spec, self })));
    const readsPassword = (spec: Values): boolean => titlesOf(spec) !== titlesOf(maskPasswords(view, root, spec));
    yield { at, problemWith: (spec) => (readsPassword(spec) ? "reads a password" : undefined) };
  }
}

function valuesAt(pattern: PathPattern, spec: Value): Value[] {
  return expandPattern(pattern, spec).map((path) => valueAt(spec, ...path) ?? null);
}

function failureOf(expression: ViewExpression<unknown>, root: Values, selves: readonly Value[]): string | undefined {
  for (const self of selves) {
    const outcome = expression.evaluate({ root, self });
    if (!("failure" in outcome)) continue;
    const advice = outcome.failure.startsWith("no such key") ? "; test for it with has(), or give it a default" : "";
    return `fails on valid values: ${outcome.failure}${advice}`;
  }
  return undefined;
}
