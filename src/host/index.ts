// What the portable folders need from the runtime, as Node provides it. A build for browsers puts browser.ts in this
// file's place, so the two export the same names and give the same results.
import { createRequire } from "node:module";
import type * as NodeCrypto from "node:crypto";
import type { Decimal } from "decimal.js";
import type * as Diff from "diff";
import type * as Re2 from "re2js";
import type * as SmolToml from "smol-toml";
import type { Encoding, HashAlgorithm, ScryptOptions } from "./types.js";

/** A module that is loaded when it is first needed, so that starting up does not pay for it. */
function lazyModule<T>(name: string): () => T {
  let loaded: T | undefined;
  return () => (loaded ??= createRequire(import.meta.url)(name) as T); // The caller names the module's type.
}

const crypto = lazyModule<typeof NodeCrypto>("node:crypto");
export const re2 = lazyModule<Pick<typeof Re2, "RE2JS">>("re2js");
export const smolToml = lazyModule<typeof SmolToml>("smol-toml");
export const decimalModule = lazyModule<{ Decimal: typeof Decimal }>("decimal.js");
export const diff = lazyModule<Pick<typeof Diff, "diffChars" | "diffArrays">>("diff");

/** How many bytes the text takes in UTF-8. */
export function utf8Length(text: string): number {
  return Buffer.byteLength(text);
}

/** The bytes that a text stands for. The caller has checked that base64 is well formed. */
export function bytesOf(text: string, encoding: Exclude<Encoding, "hex"> = "utf8"): Uint8Array {
  return Buffer.from(text, encoding);
}

/** Bytes as text. In UTF-8 a byte order mark is kept, and bytes that are no character become U+FFFD. */
export function textOfBytes(bytes: Uint8Array, encoding: Encoding = "utf8"): string {
  const buffer = Buffer.isBuffer(bytes) ? bytes : Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
  return buffer.toString(encoding);
}

export function hash(algorithm: HashAlgorithm, data: string | Uint8Array, encoding: "hex" | "base64url"): string {
  return crypto().hash(algorithm, data, encoding);
}

export function hmacSha256(key: Uint8Array, message: Uint8Array): Uint8Array {
  return crypto().createHmac("sha256", key).update(message).digest();
}

export function scrypt(password: Uint8Array, salt: Uint8Array, { length, ...cost }: ScryptOptions): Uint8Array {
  return crypto().scryptSync(password, salt, length, { ...cost, maxmem: 2 ** 26 });
}

/** Decrypts whole blocks of AES-256 in CBC mode, and leaves the padding on. */
export function decryptAesCbc(key: Uint8Array, initializationVector: Uint8Array, blocks: Uint8Array): Uint8Array {
  return crypto().createDecipheriv("aes-256-cbc", key, initializationVector).setAutoPadding(false).update(blocks);
}

/** Why two PEM texts cannot be taken for a certificate and a private key, if they cannot. */
export function certificateProblem(certificate: string, key: string): string | undefined {
  try {
    new (crypto().X509Certificate)(certificate);
    crypto().createPrivateKey({ key, passphrase: "" });
    return undefined;
  } catch {
    return "expected a certificate and a private key, each as PEM in base64";
  }
}
