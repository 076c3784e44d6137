/*
 * Go's strings are bytes, and functions such as `trunc` and `b64dec` can leave bytes that are not UTF-8. Such a byte
 * is held as a lone surrogate, U+DC80 to U+DCFF, so that it survives until something encodes or rejoins it.
 */
const STRAY_BYTE = /([\udc80-\udcff])/u;
const NOT_ASCII = /[^\0-\x7f]/;
const SEQUENCE =
  /(?:[\xc2-\xdf]|\xe0[\xa0-\xbf]|\xed[\x80-\x9f]|(?:[\xe1-\xec\xee\xef]|\xf0[\x90-\xbf]|[\xf1-\xf3][\x80-\xbf]|\xf4[\x80-\x8f])[\x80-\xbf])[\x80-\xbf]|[\x80-\xff]/g;

export const isAscii = (text: string): boolean => !NOT_ASCII.test(text);

export const byteAsText = (byte: number): string => String.fromCharCode(byte < 0x80 ? byte : 0xdc00 + byte);

export function toBytes(text: string): Buffer {
  if (!STRAY_BYTE.test(text)) return Buffer.from(text);
  const bytes = Buffer.alloc(Buffer.byteLength(text));
  let length = 0;
  for (const [i, piece] of text.split(STRAY_BYTE).entries()) {
    if (i % 2 === 0) length += bytes.write(piece, length);
    else bytes[length++] = piece.charCodeAt(0) - 0xdc00;
  }
  return bytes.subarray(0, length);
}

export function fromBytes(bytes: Buffer): string {
  const text = bytes.toString();
  if (!text.includes("\ufffd")) return text;
  const decode = (sequence: string): string =>
    sequence.length === 1 ? byteAsText(sequence.charCodeAt(0)) : Buffer.from(sequence, "latin1").toString();
  return bytes.toString("latin1").replace(SEQUENCE, decode);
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

/** Go's white space, which has U+0085 and lacks U+FEFF. */
export const SPACE = /[\t-\r \x85\xa0\u1680\u2000-\u200a\u2028\u2029\u202f\u205f\u3000]/;
