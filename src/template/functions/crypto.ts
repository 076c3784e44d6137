import { bytesOf, certificateProblem, decryptAesCbc, hash, hmacSha256, scrypt, textOfBytes } from "../../host/index.js";
import { concatBytes } from "../../go/bytes.js";
import type { HashAlgorithm } from "../../host/types.js";
import { getOwn } from "../../values/value.js";
import { fail } from "../failure.js";
import { fromBytes, toBytes } from "../go/bytes.js";
import type { GoValue } from "../go/value.js";
import { withCost, define, derived, type Builtin, type Builtins } from "./builtin.js";
import { decodeBase64 } from "./encoding.js";

const digest = (algorithm: HashAlgorithm): Builtin =>
  withCost(30, derived(define(["string"], (text) => hash(algorithm, toBytes(text), "hex"))));

function adler32(text: string): string {
  let low = 1;
  let high = 0;
  for (const byte of toBytes(text)) {
    low = (low + byte) % 65521;
    high = (high + low) % 65521;
  }
  return String(high * 65536 + low);
}

function mustDecode(text: string): Uint8Array {
  const decoded = decodeBase64(text);
  return typeof decoded === "string" ? fail(decoded) : decoded;
}

function decryptAes(password: string, encrypted: string): string {
  if (encrypted === "") return "";
  const bytes = mustDecode(encrypted);
  if (bytes.length < 32 || bytes.length % 16 !== 0) fail("the text is not whole blocks of AES");
  const key = new Uint8Array(32);
  key.set(toBytes(password).subarray(0, key.length));
  const padded = decryptAesCbc(key, bytes.subarray(0, 16), bytes.subarray(16));
  const length = padded.length - (padded.at(-1) ?? 0);
  return length < 0 ? fail("the password does not decrypt the text") : fromBytes(padded.subarray(0, length));
}

function buildCertificate(encodedCertificate: string, encodedKey: string): GoValue {
  const certificate = textOfBytes(mustDecode(encodedCertificate));
  const key = textOfBytes(mustDecode(encodedKey));
  const problem = certificateProblem(certificate, key);
  if (problem !== undefined) fail(problem);
  return { Cert: certificate, Key: key };
}

/**
 * The tables of the Master Password algorithm, version 3. Each letter stands for one of `PASSWORD_CHARACTERS`. See
 * `derivePassword` in https://github.com/Masterminds/sprig/blob/v3.3.0/crypto.go.
 */
const PASSWORD_PATTERNS: Record<string, string> = {
  maximum: "anoxxxxxxxxxxxxxxxxx axxxxxxxxxxxxxxxxxno",
  long: [
    "Cvcv Cvcv Cvcv",
    "Cvcc Cvcv Cvcv",
    "Cvcv Cvcc Cvcv",
    "Cvcv Cvcv Cvcc",
    "Cvcc Cvcc Cvcv",
    "Cvcv Cvcc Cvcc",
    "Cvcc Cvcv Cvcc",
  ]
    .flatMap((syllables) =>
      [0, 1, 2].map((at) =>
        syllables
          .split(" ")
          .toSpliced(at + 1, 0, "no")
          .join(""),
      ),
    )
    .join(" "),
  medium: "CvcnoCvc CvcCvcno",
  short: "Cvcn",
  basic: "aaanaaan aannaaan aaannaaa",
  pin: "nnnn",
};
const PASSWORD_CHARACTERS: Record<string, string> = {
  C: "BCDFGHJKLMNPQRSTVWXYZ",
  v: "aeiou",
  c: "bcdfghjklmnpqrstvwxyz",
  a: "AEIOUaeiouBCDFGHJKLMNPQRSTVWXYZbcdfghjklmnpqrstvwxyz",
  n: "0123456789",
  o: "@&%?,=[]_:-+*$#!'^~;()/.",
  x: "AEIOUaeiouBCDFGHJKLMNPQRSTVWXYZbcdfghjklmnpqrstvwxyz0123456789!@#$%^&*()",
};

function derivePassword(counter: number, type: string, password: string, user: string, site: string): string {
  const patterns = getOwn(PASSWORD_PATTERNS, type)?.split(" ");
  if (patterns === undefined) return `cannot find password template ${type}`;
  const word = (value: number): Uint8Array => Uint8Array.from([24, 16, 8, 0].map((shift) => value >>> shift));
  const scoped = (text: string): Uint8Array =>
    concatBytes(bytesOf("com.lyndir.masterpassword"), word(toBytes(text).length), toBytes(text));
  const key = scrypt(toBytes(password), scoped(user), { N: 32768, r: 8, p: 2, length: 64 });
  const seed = hmacSha256(key, concatBytes(scoped(site), word(counter)));
  const choose = (choices: ArrayLike<string> = "", i: number): string => choices[(seed[i] ?? 0) % choices.length] ?? "";
  return [...choose(patterns, 0)].map((kind, i) => choose(PASSWORD_CHARACTERS[kind], i + 1)).join("");
}

export const cryptography: Builtins = {
  sha1sum: digest("sha1"),
  sha256sum: digest("sha256"),
  sha512sum: digest("sha512"),
  adler32sum: derived(define(["chars"], adler32)),
  decryptAES: withCost(200, derived(define(["string", "chars"], decryptAes))),
  buildCustomCert: withCost(20_000, define(["chars", "chars"], buildCertificate)),
  derivePassword: withCost(1_500_000, define(["int", "string", "string", "string", "string"], derivePassword)),
};
