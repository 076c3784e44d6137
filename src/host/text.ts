import { CozyschemaError, locateOffset } from "../errors/errors.js";

export type TextEncoding = "utf-8" | "utf-16le" | "utf-16be";

/** The encoding that a file's byte order mark names, or UTF-8. */
export function encodingOf(bytes: Uint8Array): TextEncoding {
  if (bytes[0] === 0xff && bytes[1] === 0xfe) return "utf-16le";
  return bytes[0] === 0xfe && bytes[1] === 0xff ? "utf-16be" : "utf-8";
}

/** The text of a file, without its byte order mark. Bytes that are not text are refused, never replaced. */
export function decodeText(bytes: Uint8Array, file?: string): string {
  const encoding = encodingOf(bytes);
  try {
    return new TextDecoder(encoding, { fatal: true }).decode(bytes);
  } catch {
    const text = new TextDecoder(encoding).decode(bytes);
    const location = { file, ...locateOffset(text, text.indexOf("\ufffd")) };
    throw new CozyschemaError("syntax", `not valid ${encoding.toUpperCase()}; save the file as UTF-8`, { location });
  }
}
