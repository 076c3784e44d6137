/** What a value weighs besides its text. It makes a parsed document weigh about as much as a few copies of its JSON. */
const WEIGHT_OF_VALUE = 16;
/** Far deeper than anything that a job accepts, and far from where copying to a thread overflows the stack. */
const MAX_DEPTH = 1000;

/** A rough measure of what it costs to work on some data. It is `Infinity` for data that is too deep to be copied. */
export function weightOf(data: unknown, depth = 0): number {
  if (typeof data === "string") return WEIGHT_OF_VALUE + data.length;
  if (typeof data !== "object" || data === null) return WEIGHT_OF_VALUE;
  if (data instanceof Uint8Array) return 4 * data.length;
  if (depth > MAX_DEPTH) return Infinity;
  let weight = WEIGHT_OF_VALUE;
  if (data instanceof Map || Array.isArray(data)) {
    for (const part of data.values()) weight += weightOf(part, depth + 1);
  } else {
    // Any object can be read by its keys.
    for (const key in data) weight += weightOf((data as Record<string, unknown>)[key], depth + 1);
  }
  return weight;
}
