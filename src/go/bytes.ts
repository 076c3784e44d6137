import { bytesOf, textOfBytes } from "../host/index.js";

export function concatBytes(...parts: readonly Uint8Array[]): Uint8Array {
  const joined = new Uint8Array(parts.reduce((length, part) => length + part.length, 0));
  let offset = 0;
  for (const part of parts) {
    joined.set(part, offset);
    offset += part.length;
  }
  return joined;
}

/** -1, 0 or 1, in dictionary order. */
export function compareBytes(left: Uint8Array, right: Uint8Array): number {
  const shared = Math.min(left.length, right.length);
  for (let index = 0; index < shared; index++) {
    if (left[index] !== right[index]) return Math.sign((left[index] ?? 0) - (right[index] ?? 0));
  }
  return Math.sign(left.length - right.length);
}

/** The text that the bytes spell, or nothing if they are not UTF-8. */
export function strictUtf8(bytes: Uint8Array): string | undefined {
  const text = textOfBytes(bytes);
  return text.includes("\ufffd") && compareBytes(bytesOf(text), bytes) !== 0 ? undefined : text;
}

const SURROGATE_PAIRS = /[\ud800-\udbff][\udc00-\udfff]/g;

/** The length of a text in code points, which Go calls runes. */
export function countCharacters(text: string): number {
  return text.length - (text.match(SURROGATE_PAIRS)?.length ?? 0);
}
