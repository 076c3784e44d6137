import type { ServerResponse } from "node:http";
import { tooManyRequests } from "./refusals.js";

/** The memory that the answer to one request takes until its client has read it. */
export interface UnsentAnswer {
  /** Counts the answer as this large from now on. */
  resize(bytes: number): void;
  /** Whether the user's other answers leave room. This one does not count, so a list of any size can be had. */
  hasRoom(): boolean;
  /** Fails with 429 if they do not. */
  assertRoom(): void;
}

/**
 * Bounds the memory of answers that are being put together or wait to be read. A user may have a quarter of it. Once all
 * of it is taken, a user may still have one answer at a time, so that nobody is locked out.
 */
export class UnsentAnswers {
  readonly #capacity: number;
  readonly #byUser = new Map<string, number>();
  #total = 0;

  constructor(capacity: number) {
    this.#capacity = capacity;
  }

  /** Counts an answer until its response closes. */
  open(user: string, response: ServerResponse): UnsentAnswer {
    let held = 0;
    const count = (bytes: number): void => {
      const ofUser = (this.#byUser.get(user) ?? 0) + bytes - held;
      if (ofUser === 0) this.#byUser.delete(user);
      else this.#byUser.set(user, ofUser);
      this.#total += bytes - held;
      held = bytes;
    };
    response.on("close", () => count(0));
    const share = this.#capacity / 4;
    const hasRoom = (): boolean => {
      const others = (this.#byUser.get(user) ?? 0) - held;
      return others === 0 || (others <= share && this.#total <= this.#capacity);
    };
    return {
      resize: (bytes) => count(response.closed ? 0 : bytes),
      hasRoom,
      assertRoom: () => {
        if (hasRoom()) return;
        throw tooManyRequests(`the limit is ${this.#capacity} bytes in unread answers, and ${share} for one user`);
      },
    };
  }
}
