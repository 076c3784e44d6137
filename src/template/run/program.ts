import { checkFunction, MUTATING_FUNCTIONS } from "../functions/library.js";
import { parseTemplate } from "../parse/parser.js";
import type { Tree } from "../parse/tree.js";
import { PlanCache } from "../typed/plan-cache.js";
import type { Engine, Program } from "./run.js";
import { Scope, type CompileOptions } from "./scope.js";
import { compileBody } from "./statements.js";

export const parse = (source: string): Tree => parseTemplate(source, checkFunction);

function compileProgram(tree: Tree, options: CompileOptions): Program {
  return {
    main: compileBody(tree.body, new Scope(options)),
    definitions: new Map([...tree.definitions].map(([name, body]) => [name, compileBody(body, new Scope(options))])),
    mutates: MUTATING_FUNCTIONS.some((name) => tree.functions.has(name)),
  };
}

export function createEngine(tree: Tree, isTyped: boolean): Engine {
  return {
    program: compileProgram(tree, { isTyped }),
    isTyped,
    plans: new PlanCache(),
    compile: (source, embedded) => compileProgram(parse(source), { isTyped, embedded }),
  };
}
