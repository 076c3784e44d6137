import type * as NodeCrypto from "node:crypto";
import { getOwn } from "../../values/value.js";
import { fail } from "../failure.js";
import { fromBytes, toBytes } from "../go/bytes.js";
import type { GoValue } from "../go/value.js";
import { costing, define, derived, type Builtin, type Library } from "./builtin.js";
import { decodeBase64 } from "./encoding.js";
import { lazyModule } from "../../values/lazy-module.js";

const crypto = lazyModule<typeof NodeCrypto>("node:crypto");

const digest = (algorithm: string): Builtin =>
  costing(
    30,
    derived(define(["string"], (text) => crypto().createHash(algorithm).update(toBytes(text)).digest("hex"))),
  );

function adler32(text: string): string {
  let [low, high] = [1, 0];
  for (const byte of toBytes(text)) {
    low = (low + byte) % 65521;
    high = (high + low) % 65521;
  }
  return String(high * 65536 + low);
}

function mustDecode(text: string): Buffer {
  const decoded = decodeBase64(text);
  return typeof decoded === "string" ? fail(decoded) : decoded;
}

function decryptAes(password: string, encrypted: string): string {
  if (encrypted === "") return "";
  const bytes = mustDecode(encrypted);
  if (bytes.length < 32 || bytes.length % 16 !== 0) fail("the text is not whole blocks of AES");
  const key = Buffer.concat([toBytes(password)], 32);
  const decipher = crypto().createDecipheriv("aes-256-cbc", key, bytes.subarray(0, 16)).setAutoPadding(false);
  const padded = decipher.update(bytes.subarray(16));
  const length = padded.length - (padded.at(-1) ?? 0);
  return length < 0 ? fail("the password does not decrypt the text") : fromBytes(padded.subarray(0, length));
}

function buildCertificate(encodedCertificate: string, encodedKey: string): GoValue {
  const [certificate, key] = [mustDecode(encodedCertificate).toString(), mustDecode(encodedKey).toString()];
  try {
    new (crypto().X509Certificate)(certificate);
    crypto().createPrivateKey({ key, passphrase: "" });
  } catch {
    fail("expected a certificate and a private key, each as PEM in base64");
  }
  return { Cert: certificate, Key: key };
}

/** The tables of the Master Password algorithm, version 3. */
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
  const word = (value: number): Buffer => Buffer.from([24, 16, 8, 0].map((shift) => value >>> shift));
  const scoped = (text: string): Buffer =>
    Buffer.concat([Buffer.from("com.lyndir.masterpassword"), word(toBytes(text).length), toBytes(text)]);
  const key = crypto().scryptSync(toBytes(password), scoped(user), 64, { N: 32768, r: 8, p: 2, maxmem: 2 ** 26 });
  const seed = crypto().createHmac("sha256", key).update(scoped(site)).update(word(counter)).digest();
  const choose = (choices: ArrayLike<string> = "", i: number): string => choices[(seed[i] ?? 0) % choices.length] ?? "";
  return [...choose(patterns, 0)].map((kind, i) => choose(PASSWORD_CHARACTERS[kind], i + 1)).join("");
}

export const cryptography: Library = {
  sha1sum: digest("sha1"),
  sha256sum: digest("sha256"),
  sha512sum: digest("sha512"),
  adler32sum: derived(define(["chars"], adler32)),
  decryptAES: costing(200, derived(define(["string", "chars"], decryptAes))),
  buildCustomCert: costing(20_000, define(["chars", "chars"], buildCertificate)),
  derivePassword: costing(1_500_000, define(["int", "string", "string", "string", "string"], derivePassword)),
};
