import { LRUCache } from "lru-cache";

interface CachedAnswer<T> {
  value: Promise<T>;
  expiresAt: number;
}

const MAX_ENTRIES = 2000;

/** Remembers answers for a while. Callers who ask while one is on its way share it. */
export class AnswerCache<T> {
  readonly #entries = new LRUCache<string, CachedAnswer<T>>({ max: MAX_ENTRIES });
  readonly #lifetimeMs: number;

  constructor(lifetimeMs: number) {
    this.#lifetimeMs = lifetimeMs;
  }

  /** `ask` must not reject: a failure is an answer too. */
  get(key: string, ask: () => Promise<T>): Promise<T> {
    let entry = this.#entries.get(key);
    if (entry === undefined || entry.expiresAt <= performance.now()) {
      entry = this.#start(ask);
      this.#entries.set(key, entry);
    }
    return entry.value;
  }

  #start(ask: () => Promise<T>): CachedAnswer<T> {
    const entry: CachedAnswer<T> = {
      expiresAt: Infinity,
      value: ask().then((answer) => {
        entry.expiresAt = performance.now() + this.#lifetimeMs;
        return answer;
      }),
    };
    return entry;
  }
}
