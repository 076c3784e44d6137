/** Keeps the results of a pure function. Its texts may come from data, so it starts afresh when it has `limit`. */
export function remembering<T extends object | null>(limit: number, make: (text: string) => T): (text: string) => T {
  const results = new Map<string, T>();
  return (text) => {
    let result = results.get(text);
    if (result === undefined) {
      if (results.size >= limit) results.clear();
      results.set(text, (result = make(text)));
    }
    return result;
  };
}
