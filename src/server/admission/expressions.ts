import { CompileError, fail } from "../../cel/errors.js";
import { authorizerValues, type AuthorizationResult } from "../../cel/library/authorizer.js";
import type { Datum } from "../../cel/runtime/value.js";
import { compileUntyped, datumOf, LazyMap } from "../../cel/untyped.js";
import { checkpoint } from "../../conversion/checkpoint.js";
import { canonicalJson } from "../../values/json.js";
import { mapAt, stringAt } from "../../values/path.js";
import { memoize } from "../../host/memoize.js";
import type { Value, Values } from "../../values/value.js";

const NAMES = [
  "object",
  "oldObject",
  "request",
  "params",
  "namespaceObject",
  "variables",
  "authorizer",
  "authorizer.requestResource",
];
/** kube-apiserver's limit on one expression: https://github.com/kubernetes/apiserver/blob/v0.34.0/pkg/apis/cel/config.go */
const EXPRESSION_COST = 1_000_000;
const MAX_COMPILED = 1000;

const compileCached = memoize(MAX_COMPILED, (source) => compileUntyped(source, NAMES));

/** What the expressions of a policy or a webhook can read. */
export interface ExpressionInputs {
  request: Values;
  object: Values | null;
  oldObject: Values | null;
  params: Values | null;
  namespaceObject: Values | null;
  /** The cluster's answers so far, by the canonical JSON of the SubjectAccessReview's spec. */
  verdicts: Map<string, AuthorizationResult>;
}

export type ExpressionResult = { value: Datum } | { error: string };

/** Ends an evaluation that cannot go on here. */
export class Interruption extends Error {
  constructor(readonly why: { needsVerdict: Values } | { unsupported: string }) {
    super();
  }
}

export class OutOfBudget extends Error {
  constructor() {
    super("validation failed due to running out of cost budget, no further validation rules will be run");
  }
}

/** Evaluates expressions that share their variables and one cost budget. It throws `Interruption` and `OutOfBudget`. */
export class Expressions {
  readonly #values: Datum[];
  #budget: number;

  constructor(inputs: ExpressionInputs, { variables, budget }: { variables: Value[]; budget: number }) {
    const { object, oldObject, request, params, namespaceObject } = inputs;
    const { authorizer, requestResource } = authorizerFor(inputs);
    const data = [object, oldObject, request, params, namespaceObject].map(datumOf);
    this.#values = [...data, this.#lazyVariables(variables), authorizer, requestResource];
    this.#budget = budget;
  }

  evaluate(source: string): ExpressionResult {
    const result = this.#run(source);
    if (this.#budget < 0) throw new OutOfBudget();
    return "error" in result ? { error: `expression '${source}' resulted in error: ${result.error}` } : result;
  }

  #run(source: string): ExpressionResult {
    checkpoint();
    try {
      const outcome = compileCached(source).evaluate(this.#values, EXPRESSION_COST);
      this.#budget -= outcome.cost;
      return outcome.kind === "value" ? { value: outcome.value } : { error: outcome.message };
    } catch (error) {
      // kube-apiserver compiled the expression before it stored it, so the fault is not its author's.
      throw error instanceof CompileError ? new Interruption({ unsupported: error.message }) : error;
    }
  }

  #lazyVariables(variables: Value[]): Datum {
    const sources = new Map(variables.map((each) => [stringAt(each, "name") ?? "", stringAt(each, "expression")]));
    const results = new Map<string, ExpressionResult>();
    return new LazyMap([...sources.keys()], (name) => {
      const source = sources.get(name);
      if (source === undefined) return undefined;
      const result = results.get(name) ?? this.#run(source);
      results.set(name, result);
      return "value" in result
        ? result.value
        : fail(`composited variable "${name}" fails to evaluate: ${result.error}`);
    });
  }
}

function authorizerFor({ request, verdicts }: ExpressionInputs): ReturnType<typeof authorizerValues> {
  const { username = "", ...identity } = mapAt(request, "userInfo") ?? {};
  const { namespace = "", name = "" } = request;
  const { group = "", resource = "" } = mapAt(request, "requestResource") ?? {};
  const authorize = (review: Values): AuthorizationResult => {
    const verdict = verdicts.get(canonicalJson(review));
    if (verdict === undefined) throw new Interruption({ needsVerdict: review });
    return verdict;
  };
  return authorizerValues(authorize, {
    user: { ...identity, user: username },
    resource: { group, resource, namespace, name },
  });
}
