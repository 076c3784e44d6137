/** Stable names for what went wrong. docs/errors.md explains each. */
export type ErrorCode =
  | "syntax"
  | "template-syntax"
  | "template-failed"
  | "rule-failed"
  | "limit-exceeded"
  | "invalid-schema"
  | "invalid-package"
  | "invalid-values"
  | "reserved-key"
  | "unknown-version"
  | "blocked"
  | "cannot-preserve"
  | "stored-format"
  | "file"
  | "program"
  | "cluster"
  | "usage";

/** A place in a text. Lines and columns count from 1. */
export interface Location {
  file?: string | undefined;
  line?: number | undefined;
  column?: number | undefined;
}

export function formatLocation({ file, line, column }: Location): string {
  return [file, line, column].filter((part) => part !== undefined).join(":");
}

/** The line and column of an offset in a text. */
export function locateOffset(text: string, offset: number): { line: number; column: number } {
  const lines = text.slice(0, offset).split(/\r\n?|\n/);
  return { line: lines.length, column: (lines.at(-1)?.length ?? 0) + 1 };
}

/**
 * A failure that bad input or the environment caused, as opposed to a bug. The message starts with the location, and
 * holds no value that could be a secret, but for what a template chose to quote: see `redactedMessage`.
 */
export class CozyschemaError extends Error {
  override readonly name: string = "CozyschemaError";
  readonly code: ErrorCode;
  readonly location: Location | undefined;
  /** The message without the location. */
  readonly detail: string;
  /** Set when the detail quotes values: the same text without them. */
  readonly redacted: string | undefined;

  constructor(
    code: ErrorCode,
    detail: string,
    options: { location?: Location | undefined; cause?: unknown; redacted?: string | undefined } = {},
  ) {
    const place = formatLocation(options.location ?? {});
    super(place === "" ? detail : `${place}: ${detail}`, "cause" in options ? { cause: options.cause } : undefined);
    this.code = code;
    this.location = options.location;
    this.detail = detail;
    this.redacted = options.redacted;
  }
}

/** The message for logs and events, whose readers may not have the right to see the values that it or a cause quotes. */
export function redactedMessage(error: CozyschemaError): string {
  let { message } = error;
  for (let cause: unknown = error; cause instanceof CozyschemaError; cause = cause.cause) {
    const { detail, redacted } = cause;
    if (redacted !== undefined) message = message.replace(detail, () => redacted);
  }
  return message;
}

/** The result of some work, or nothing if it fails with an error of ours. A bug is still thrown. */
export function unlessRefused<T>(work: () => T): T | undefined {
  try {
    return work();
  } catch (error) {
    if (error instanceof CozyschemaError) return undefined;
    throw error;
  }
}

/** One cause of a Kubernetes `Invalid` status. */
export interface FieldError {
  field: string;
  /** Kubernetes's name for the kind of fault, such as `FieldValueRequired`. */
  reason: string;
  /** As in Kubernetes, this may quote the value: show it to whoever sent the value, and keep it out of logs. */
  message: string;
}

/** Values that a schema refuses. Its own message names only fields and reasons, so it is safe to log. */
export class ValidationError extends CozyschemaError {
  override readonly name: string = "ValidationError";
  readonly errors: readonly FieldError[];

  constructor(subject: string, errors: readonly FieldError[], location?: Location) {
    const named = errors.slice(0, 10).map(({ field, reason }) => `${field} (${reason})`);
    if (errors.length > named.length) named.push(`and ${errors.length - named.length} more`);
    super("invalid-values", `${subject}: ${named.join(", ")}`, { location });
    this.errors = errors;
  }
}

/** The message of whatever was thrown. */
export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
