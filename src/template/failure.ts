import type { ErrorCode } from "../errors/errors.js";

/** An error that does not know its file yet. It becomes a `CozyschemaError` before it leaves this folder. */
export class TemplateFailure extends Error {
  readonly code: ErrorCode;
  /** The place in the template. Without one, the failure belongs to whatever was being evaluated. */
  readonly offset: number | undefined;

  constructor(message: string, code: ErrorCode = "template-failed", offset?: number) {
    super(message);
    this.code = code;
    this.offset = offset;
  }
}

const MAX_REDACTED_LENGTH = 1000;

/** A failure whose message holds text that the template computed, perhaps from a password. */
export class QuotingFailure extends TemplateFailure {
  readonly #quoted: string;

  constructor(message: string, quoted: string, offset?: number) {
    super(message, "template-failed", offset);
    this.#quoted = quoted;
  }

  /** The message, with a mask over each quoted word that is not the author's own. */
  redact(source: string): string {
    const words = this.#quoted.slice(0, MAX_REDACTED_LENGTH);
    const masked = words.replace(/\S+/g, (word) => (source.includes(word) ? word : "***"));
    return this.message.replace(this.#quoted, () => masked);
  }
}

export function failWithOwnWords(message: string): never {
  throw new QuotingFailure(message, message);
}

export function fail(message: string): never {
  throw new TemplateFailure(message);
}

export function failSyntax(message: string, offset: number): never {
  throw new TemplateFailure(message, "template-syntax", offset);
}
