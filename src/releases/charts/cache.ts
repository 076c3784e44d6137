interface Entry<T> {
  value: Promise<T>;
  expiresAt: number;
}

const MAX_ENTRIES = 2000;

/** Remembers answers for a while. Callers who ask while one is on its way share it. */
export class AnswerCache<T> {
  readonly #entries = new Map<string, Entry<T>>();
  readonly #lifetimeMs: number;

  constructor(lifetimeMs: number) {
    this.#lifetimeMs = lifetimeMs;
  }

  /** `ask` must not reject: a failure is an answer too. */
  get(key: string, ask: () => Promise<T>): Promise<T> {
    let entry = this.#entries.get(key);
    if (entry === undefined || entry.expiresAt <= performance.now()) entry = this.#start(ask);
    // A map keeps its keys in the order of insertion, so the first is the one used longest ago.
    this.#entries.delete(key);
    this.#entries.set(key, entry);
    const [oldest = key] = this.#entries.keys();
    if (this.#entries.size > MAX_ENTRIES) this.#entries.delete(oldest);
    return entry.value;
  }

  #start(ask: () => Promise<T>): Entry<T> {
    const entry: Entry<T> = {
      expiresAt: Infinity,
      value: ask().then((answer) => {
        entry.expiresAt = performance.now() + this.#lifetimeMs;
        return answer;
      }),
    };
    return entry;
  }
}
