import { tooManyRequests } from "./refusals.js";

/** A limit on work in progress. One user gets at most half of it, and so cannot lock the others out. */
export class ConcurrencyLimit {
  readonly #capacity: number;
  readonly #unit: string;
  readonly #byUser = new Map<string, number>();
  #taken = 0;

  /** `unit` names what is counted, for the message: "open watches". */
  constructor(capacity: number, unit: string) {
    this.#capacity = capacity;
    this.#unit = unit;
  }

  /** Counts `amount` while `work` runs, or fails with 429. */
  async hold<T>(user: string, work: () => Promise<T>, amount = 1): Promise<T> {
    const share = Math.ceil(this.#capacity / 2);
    if (this.#taken + amount > this.#capacity || (this.#byUser.get(user) ?? 0) + amount > share) {
      throw tooManyRequests(`the limit is ${this.#capacity} ${this.#unit}, and ${share} for one user`);
    }
    this.#count(user, amount);
    try {
      return await work();
    } finally {
      this.#count(user, -amount);
    }
  }

  #count(user: string, change: number): void {
    this.#taken += change;
    const held = (this.#byUser.get(user) ?? 0) + change;
    if (held === 0) this.#byUser.delete(user);
    else this.#byUser.set(user, held);
  }
}
