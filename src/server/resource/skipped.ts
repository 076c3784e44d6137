import { MAX_WARNING_LENGTH } from "../http/warnings.js";

// Warnings have little room, and a name matters more than a reason, which a GET gives anyway.
const MAX_EXPLAINED = 3;
const MAX_LINES_OF_NAMES = 2;

/** The applications that a list leaves out. The first few are explained, the next are named, and the rest counted. */
export class Skipped {
  readonly #reasons: string[] = [];
  readonly #lines: string[] = [];
  #unnamed = 0;

  add(name: string, reason: string): void {
    const last = this.#lines.at(-1);
    if (this.#reasons.length < MAX_EXPLAINED) {
      this.#reasons.push(`skipped: ${reason}`);
    } else if (last !== undefined && `${last}, ${name}`.length <= MAX_WARNING_LENGTH) {
      this.#lines[this.#lines.length - 1] = `${last}, ${name}`;
    } else if (this.#lines.length < MAX_LINES_OF_NAMES) {
      this.#lines.push(`skipped too: ${name}`);
    } else {
      this.#unnamed++;
    }
  }

  warnings(): string[] {
    return [...this.#reasons, ...this.#lines, ...(this.#unnamed > 0 ? [`skipped ${this.#unnamed} more`] : [])];
  }
}
