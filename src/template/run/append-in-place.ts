import { checkListLength } from "../limits.js";
import type { Pipeline } from "../parse/tree.js";
import { compileCall, type Argument } from "./call.js";
import { compileArgument } from "./pipeline.js";
import type { Execute } from "./run.js";
import type { TemplateScope } from "./scope.js";

const APPENDS = new Set(["append", "mustAppend", "push", "mustPush"]);

/** The two values of a pair that is passed in place of dot. */
const PAIR = [0, 1].map((i): Argument => ({ evaluate: (_, pair) => (Array.isArray(pair) ? pair[i] : undefined) }));

/**
 * Compiles `{{ $x = append $x item }}` and `{{ $x = item | append $x }}`, and nothing else. They add to the list in
 * place while nothing else has seen it, so that a loop of them takes linear time.
 */
export function compileAppendInPlace(
  { variables, assigns, commands, offset }: Pipeline,
  scope: TemplateScope,
): Execute | undefined {
  const { head, args = [] } = commands.at(-1) ?? {};
  const [list, operand] = args;
  if (!assigns || head?.kind !== "function" || !APPENDS.has(head.name)) return undefined;
  const variable = list?.kind === "variable" && list.name === variables[0] ? scope.find(list.name) : undefined;
  if (variable === undefined || args.length !== (commands.length > 1 ? 1 : 2)) return undefined;
  variable.isAppendedTo = true;
  const { index } = variable;
  const pipeline = { variables: [], assigns: false, commands: commands.slice(0, -1), offset };
  const item = compileArgument(operand ?? { kind: "group", pipeline, offset }, scope).evaluate;
  const site = scope.site(head.offset, head.name);
  const append = compileCall(head.name, PAIR, undefined, site);
  return (run, dot) => {
    const value = item(run, dot);
    const current = run.variables[index];
    // The next index holds the list too, until the variable is read; see `compileVariable`.
    const isUnshared = Array.isArray(current) && current === run.variables[index + 1];
    if (isUnshared) {
      run.site = site;
      current.push(run.isTyped ? value : (value ?? null));
      checkListLength(current.length);
    } else {
      const copy = append(run, [current, value]);
      run.variables[index] = copy;
      run.variables[index + 1] = copy;
    }
    return undefined;
  };
}
