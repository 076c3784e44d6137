import { bytesOf, textOfBytes, utf8Length } from "../../host/index.js";

/*
 * Go's strings are bytes, and functions such as `trunc` and `b64dec` can leave bytes that are not UTF-8. Such a byte
 * is held as a lone surrogate, U+DC80 to U+DCFF, so that it survives until something encodes or rejoins it.
 */
const STRAY_BYTE = /([\udc80-\udcff])/u;
const NOT_ASCII = /[^\0-\x7f]/;
/** One character of valid UTF-8 beyond ASCII, or else one stray byte. */
const SEQUENCE =
  /(?:[\xc2-\xdf]|\xe0[\xa0-\xbf]|\xed[\x80-\x9f]|(?:[\xe1-\xec\xee\xef]|\xf0[\x90-\xbf]|[\xf1-\xf3][\x80-\xbf]|\xf4[\x80-\x8f])[\x80-\xbf])[\x80-\xbf]|[\x80-\xff]/g;

export const isAscii = (text: string): boolean => !NOT_ASCII.test(text);

export const byteAsText = (byte: number): string => String.fromCharCode(byte < 0x80 ? byte : 0xdc00 + byte);

export function toBytes(text: string): Uint8Array {
  if (!STRAY_BYTE.test(text)) return bytesOf(text);
  const bytes = new Uint8Array(utf8Length(text));
  let length = 0;
  for (const [i, piece] of text.split(STRAY_BYTE).entries()) {
    const isStrayByte = i % 2 === 1;
    const encoded = isStrayByte ? [piece.charCodeAt(0) - 0xdc00] : bytesOf(piece);
    bytes.set(encoded, length);
    length += encoded.length;
  }
  return bytes.subarray(0, length);
}

/** A string with one character for each byte of the text. */
export const asByteString = (text: string): string => textOfBytes(toBytes(text), "latin1");

export function fromBytes(bytes: Uint8Array): string {
  const text = textOfBytes(bytes);
  if (!text.includes("\ufffd")) return text;
  const decode = (sequence: string): string =>
    sequence.length === 1 ? byteAsText(sequence.charCodeAt(0)) : textOfBytes(bytesOf(sequence, "latin1"));
  return textOfBytes(bytes, "latin1").replace(SEQUENCE, decode);
}

export const byteLength = (text: string): number => (isAscii(text) ? text.length : toBytes(text).length);

export function sliceBytes(text: string, start: number, end?: number): string {
  return isAscii(text) ? text.slice(start, end) : fromBytes(toBytes(text).subarray(start, end));
}

/** Makes characters of neighbouring stray bytes where they form one. */
export const joinBytes = (text: string): string => (STRAY_BYTE.test(text) ? fromBytes(toBytes(text)) : text);

/** Text as it leaves a template: bytes that are no character become U+FFFD, as in Go's JSON. */
export function toUnicode(text: string): string {
  return STRAY_BYTE.test(text) ? joinBytes(text).replace(/[\udc80-\udcff]/gu, "\ufffd") : text;
}
