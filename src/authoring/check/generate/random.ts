/** A seeded source of choices. The same seed gives the same choices on every machine. */
export class Random {
  #state: number;

  constructor(seed: number) {
    this.#state = seed;
  }

  /** A whole number from 0 up to, but not including, `limit`. */
  below(limit: number): number {
    // A Weyl sequence, scrambled with the finalizer of MurmurHash3.
    this.#state = (this.#state + 0x9e3779b9) | 0;
    let bits = this.#state;
    bits = Math.imul(bits ^ (bits >>> 16), 0x85ebca6b);
    bits = Math.imul(bits ^ (bits >>> 13), 0xc2b2ae35);
    return Math.floor((((bits ^ (bits >>> 16)) >>> 0) / 2 ** 32) * limit);
  }

  chance(probability: number): boolean {
    return this.below(1000) < probability * 1000;
  }

  pick<T>(items: readonly T[]): T | undefined {
    return items[this.below(items.length)];
  }

  /** Draws without putting back, and starts again when nothing is left, so that every item has its turn soon. */
  drawInTurn<T>(items: readonly T[]): () => T | undefined {
    let left: T[] = [];
    return () => {
      if (left.length === 0) left = [...items];
      return left.splice(this.below(left.length), 1)[0];
    };
  }
}
