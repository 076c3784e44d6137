import { bytesOf, textOfBytes } from "../../host/index.js";
import { asByteString, fromBytes, toBytes } from "../go/bytes.js";
import type { TemplateRun } from "../run/run.js";
import { define, derived, type Builtins } from "./builtin.js";

const BASE32 = "ABCDEFGHIJKLMNOPQRSTUVWXYZ234567";

/**
 * The offset at which Go's decoder gives up, if it does. Line breaks may come anywhere. See `decodeQuantum` in
 * https://go.dev/src/encoding/base64/base64.go.
 */
function faultInBase64(bytes: string): number | undefined {
  const end = bytes.search(/[^A-Za-z\d+/\r\n]|$/);
  const leftOver = bytes.slice(0, end).replace(/[\r\n]/g, "").length % 4;
  if (end === bytes.length) return leftOver === 0 ? undefined : end - leftOver;
  if (bytes[end] !== "=" || leftOver < 2) return end;
  const afterBreaks = (offset: number): number => offset + bytes.slice(offset).search(/[^\r\n]|$/);
  let next = afterBreaks(end + 1);
  if (leftOver === 2) {
    if (bytes[next] !== "=") return next === bytes.length ? next : next - 1;
    next = afterBreaks(next + 1);
  }
  return next < bytes.length ? next : undefined;
}

/** The bytes, or Go's message. */
export function decodeBase64(text: string): Uint8Array | string {
  const fault = faultInBase64(asByteString(text));
  return fault === undefined ? bytesOf(text, "base64") : `illegal base64 data at input byte ${fault}`;
}

/** Regroups a row of numbers of `from` bits into numbers of `to` bits. What is left over is padded with zeros. */
function regroup(numbers: Iterable<number>, from: number, to: number): number[] {
  const groups: number[] = [];
  let held = 0;
  let bits = 0;
  for (const number of numbers) {
    held = ((held << from) | number) & 0xffff;
    for (bits += from; bits >= to; bits -= to) groups.push((held >> (bits - to)) & ((1 << to) - 1));
  }
  if (bits > 0) groups.push((held << (to - bits)) & ((1 << to) - 1));
  return groups;
}

function encodeBase32(text: string, run: TemplateRun): string {
  run.spend(2 * text.length);
  const digits = regroup(toBytes(text), 8, 5).map((digit) => BASE32.charAt(digit));
  return digits.join("").padEnd(Math.ceil(digits.length / 8) * 8, "=");
}

/** The offset at which Go's decoder gives up, if it does. `end` is where the digits end. */
function faultInBase32(bytes: string, end: number): number | undefined {
  const leftOver = end % 8;
  if (end === bytes.length) return leftOver === 0 ? undefined : end - leftOver;
  if (bytes[end] !== "=" || leftOver < 2 || bytes.length - end > 8) return end;
  if (bytes.length - end + leftOver < 8) return bytes.length;
  const stray = bytes.slice(end + 1, end + 8 - leftOver).search(/[^=]/);
  if (stray >= 0) return end + stray;
  // No number of bytes gives three or six digits.
  return leftOver === 3 || leftOver === 6 ? end : undefined;
}

function decodeBase32(text: string): string {
  const bytes = asByteString(text).replace(/[\r\n]/g, "");
  const end = bytes.search(/[^A-Z2-7]|$/);
  const fault = faultInBase32(bytes, end);
  if (fault !== undefined) return `illegal base32 data at input byte ${fault}`;
  const digits = Array.from(bytes.slice(0, end), (char) => BASE32.indexOf(char));
  return fromBytes(Uint8Array.from(regroup(digits, 5, 8).slice(0, Math.floor((5 * end) / 8))));
}

/**
 * Sprig returns a decoder's error as the result; see `base64decode` in
 * https://github.com/Masterminds/sprig/blob/v3.3.0/strings.go.
 */
export const encoding: Builtins = {
  b64enc: derived(define(["string"], (text) => textOfBytes(toBytes(text), "base64"))),
  b64dec: derived(
    define(["chars"], (text) => {
      const decoded = decodeBase64(text);
      return typeof decoded === "string" ? decoded : fromBytes(decoded);
    }),
  ),
  b32enc: derived(define(["chars"], encodeBase32)),
  b32dec: derived(define(["chars"], decodeBase32)),
};
