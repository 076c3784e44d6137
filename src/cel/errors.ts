/** An expression that cannot be run. `offset` is the place in its source. */
export class CompileError extends Error {
  readonly offset: number;

  constructor(message: string, offset: number) {
    super(message);
    this.offset = offset;
  }
}

/** CEL's error value. The logical operators and the quantifiers absorb it when their other operands decide. */
export class EvaluationError extends Error {}

/** Ends an evaluation that has spent its budget. Nothing absorbs it. */
export class CostLimitError extends Error {}

export function fail(message: string): never {
  throw new EvaluationError(message);
}

export function noSuchOverload(): never {
  return fail("no such overload");
}

/** Gives an error value as a result, in place of throwing it. */
export function valueOrError<T>(action: () => T): T | EvaluationError {
  try {
    return action();
  } catch (error) {
    if (error instanceof EvaluationError) return error;
    throw error;
  }
}

export function succeeds(action: () => unknown): boolean {
  return !(valueOrError(action) instanceof EvaluationError);
}
