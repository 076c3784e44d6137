import { LRUCache } from "lru-cache";

/** Keeps the results of a pure function for the `limit` texts that were used last. */
export function memoize<T extends object | null>(limit: number, make: (text: string) => T): (text: string) => T {
  const results = new LRUCache<string, { result: T }>({ max: limit, memoMethod: (text) => ({ result: make(text) }) });
  return (text) => results.memo(text).result;
}
