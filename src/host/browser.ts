// Stands in for index.ts in a build for browsers. WebCrypto is of no use here, because templates run synchronously.
import { cbc } from "@noble/ciphers/aes.js";
import { hmac } from "@noble/hashes/hmac.js";
import { sha1 } from "@noble/hashes/legacy.js";
import { scrypt as deriveByScrypt } from "@noble/hashes/scrypt.js";
import { sha256, sha512 } from "@noble/hashes/sha2.js";
import { bytesToHex } from "@noble/hashes/utils.js";
import { Decimal } from "decimal.js";
import { diffArrays, diffChars } from "diff";
import { RE2JS } from "re2js";
import * as toml from "smol-toml";
import type * as Host from "./index.js";

export const re2: typeof Host.re2 = () => ({ RE2JS });
export const smolToml: typeof Host.smolToml = () => toml;
export const decimalModule: typeof Host.decimalModule = () => ({ Decimal });
export const diff: typeof Host.diff = () => ({ diffChars, diffArrays });

const encoder = new TextEncoder();
const decoder = new TextDecoder("utf-8", { ignoreBOM: true });

export const utf8Length: typeof Host.utf8Length = (text) => encoder.encode(text).length;

export const bytesOf: typeof Host.bytesOf = (text, encoding = "utf8") => {
  if (encoding === "utf8") return encoder.encode(text);
  const characters = encoding === "latin1" ? text : atob(text.replaceAll("-", "+").replaceAll("_", "/"));
  return Uint8Array.from(characters, (character) => character.charCodeAt(0));
};

export const textOfBytes: typeof Host.textOfBytes = (bytes, encoding = "utf8") => {
  if (encoding === "utf8") return decoder.decode(bytes);
  if (encoding === "hex") return bytesToHex(bytes);
  // TextDecoder's "latin1" is really Windows-1252: https://encoding.spec.whatwg.org/#names-and-labels
  const characters = Array.from(bytes, (byte) => String.fromCharCode(byte)).join("");
  if (encoding === "latin1") return characters;
  const base64 = btoa(characters);
  return encoding === "base64" ? base64 : base64.replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "");
};

const HASHES = { sha1, sha256, sha512 };

export const hash: typeof Host.hash = (algorithm, data, encoding) =>
  textOfBytes(HASHES[algorithm](typeof data === "string" ? bytesOf(data) : data), encoding);

export const hmacSha256: typeof Host.hmacSha256 = (key, message) => hmac(sha256, key, message);

export const scrypt: typeof Host.scrypt = (password, salt, { length, ...cost }) =>
  deriveByScrypt(password, salt, { ...cost, dkLen: length });

export const decryptAesCbc: typeof Host.decryptAesCbc = (key, initializationVector, blocks) =>
  cbc(key, initializationVector, { disablePadding: true }).decrypt(blocks);

export const certificateProblem: typeof Host.certificateProblem = () =>
  "a browser cannot check a certificate; use the command line for this template";
