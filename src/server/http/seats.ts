import { kubeError } from "../../kube/errors.js";

/** A limit on work in progress. One user gets at most half of the seats, and so cannot lock the others out. */
export class Seats {
  readonly #capacity: number;
  readonly #byUser = new Map<string, number>();
  #taken = 0;

  constructor(capacity: number) {
    this.#capacity = capacity;
  }

  /** Holds a seat while `work` runs, or fails with 429. */
  async hold<T>(user: string, work: () => Promise<T>): Promise<T> {
    if (this.#taken >= this.#capacity || (this.#byUser.get(user) ?? 0) >= this.#capacity / 2) {
      const message = "Too many requests, please try again later.";
      throw kubeError({ code: 429, reason: "TooManyRequests", message, details: { retryAfterSeconds: 1 } });
    }
    this.#count(user, 1);
    try {
      return await work();
    } finally {
      this.#count(user, -1);
    }
  }

  #count(user: string, change: number): void {
    this.#taken += change;
    const held = (this.#byUser.get(user) ?? 0) + change;
    if (held === 0) this.#byUser.delete(user);
    else this.#byUser.set(user, held);
  }
}
