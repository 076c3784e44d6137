import type { ErrorCode } from "../values/errors.js";

/** An error that does not know its file yet. It becomes a `CozyschemaError` before it leaves this folder. */
export class Failure extends Error {
  readonly code: ErrorCode;
  /** The place in the template. Without one, the failure belongs to whatever was being evaluated. */
  readonly offset: number | undefined;

  constructor(message: string, code: ErrorCode = "template-failed", offset?: number) {
    super(message);
    this.code = code;
    this.offset = offset;
  }
}

export function fail(message: string): never {
  throw new Failure(message);
}

export function failSyntax(message: string, offset: number): never {
  throw new Failure(message, "template-syntax", offset);
}
