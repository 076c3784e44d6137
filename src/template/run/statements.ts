import { isTrue } from "../go/compare.js";
import { sprint } from "../go/format.js";
import { isNil } from "../go/value.js";
import type { ConditionalBranch, Pipeline, Statement } from "../parse/tree.js";
import { NO_VALUE } from "../typed/absence.js";
import { HOLE, OwnText, ownText } from "../typed/fragment.js";
import { compileAppendInPlace } from "./append-in-place.js";
import { compilePipeline } from "./pipeline.js";
import { compileRange } from "./range.js";
import type { Execute } from "./run.js";
import type { TemplateScope } from "./scope.js";

export function compileBody(statements: Statement[], scope: TemplateScope): Execute {
  const steps = scope.block(() => statements.map((statement) => compileStatement(statement, scope)));
  return (run, dot) => {
    run.spend(steps.length + 1);
    // An index keeps the stack frame small, which deep recursion needs.
    for (let i = 0; i < steps.length; i++) {
      const jump = steps[i]?.(run, dot);
      if (jump !== undefined) return jump;
    }
    return undefined;
  };
}

function compileStatement(statement: Statement, scope: TemplateScope): Execute {
  switch (statement.kind) {
    case "text":
      return compileText(statement.text, statement.offset, scope);
    case "action":
      return compileAppendInPlace(statement.pipeline, scope) ?? compileAction(statement.pipeline, scope);
    case "if":
    case "with":
      return scope.block(() => compileConditional(statement.kind, statement.branches, statement.otherwise, scope));
    case "range":
      return scope.block(() => compileRange(statement, scope, compileBody));
    case "template": {
      const { name, pipeline } = statement;
      const site = scope.site(statement.offset);
      const argument = pipeline && compilePipeline(pipeline, scope);
      return (run, dot) => {
        const value = argument?.(run, dot);
        run.site = site;
        run.invoke(run.routine(name, JSON.stringify(name)), value);
        return undefined;
      };
    }
    default: {
      const jump = statement.kind;
      return () => jump;
    }
  }
}

function compileText(text: string, offset: number, scope: TemplateScope): Execute {
  const { embedded } = scope;
  if (embedded === undefined || embedded.holes.length === 0) {
    const own = ownText(text, scope.site(offset).offset, embedded === undefined);
    return (run) => void run.emit(own);
  }
  const parts = text
    .split(HOLE)
    .map((piece, i) => (i % 2 === 0 ? piece && new OwnText(piece, embedded.offset) : embedded.holes[Number(piece)]));
  return (run) => {
    run.spend(parts.length);
    for (const part of parts) if (part) run.emit(part);
    return undefined;
  };
}

function compileAction(pipeline: Pipeline, scope: TemplateScope): Execute {
  const evaluate = compilePipeline(pipeline, scope);
  const { offset } = scope.site(pipeline.offset);
  if (pipeline.variables.length > 0) return (run, dot) => void evaluate(run, dot);
  if (scope.isTyped) return (run, dot) => void run.emit(run.toText(evaluate(run, dot), offset));
  return (run, dot) => {
    const value = evaluate(run, dot);
    run.emit(run.toText(isNil(value) ? NO_VALUE : sprint(value, run)));
    return undefined;
  };
}

function compileConditional(
  kind: "if" | "with",
  sources: ConditionalBranch[],
  rest: Statement[],
  scope: TemplateScope,
): Execute {
  const branches = sources.map(({ pipeline, body }) => {
    return { condition: compilePipeline(pipeline, scope), body: compileBody(body, scope) };
  });
  const otherwise = compileBody(rest, scope);
  return (run, dot) => {
    for (let i = 0; i < branches.length; i++) {
      run.spend(1);
      const value = branches[i]?.condition(run, dot);
      if (isTrue(value, run)) return branches[i]?.body(run, kind === "with" ? value : dot);
    }
    return otherwise(run, dot);
  };
}
