import { checkFunction, MUTATING_FUNCTIONS } from "../functions/library.js";
import { parseTemplate } from "../parse/parser.js";
import type { TemplateTree } from "../parse/tree.js";
import { PlanCache } from "../typed/plan-cache.js";
import type { Engine, TemplateProgram } from "./run.js";
import { TemplateScope, type CompileOptions } from "./scope.js";
import { compileBody } from "./statements.js";

export const parse = (source: string): TemplateTree => parseTemplate(source, checkFunction);

function compileProgram(tree: TemplateTree, options: CompileOptions): TemplateProgram {
  return {
    main: compileBody(tree.body, new TemplateScope(options)),
    definitions: new Map(
      [...tree.definitions].map(([name, body]) => [name, compileBody(body, new TemplateScope(options))]),
    ),
    mutates: MUTATING_FUNCTIONS.some((name) => tree.functions.has(name)),
  };
}

export function createEngine(tree: TemplateTree, isTyped: boolean): Engine {
  return {
    program: compileProgram(tree, { isTyped }),
    isTyped,
    plans: new PlanCache(),
    compile: (source, embedded) => compileProgram(parse(source), { isTyped, embedded }),
  };
}
