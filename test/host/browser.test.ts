import fc from "fast-check";
import { expect, test } from "vitest";
import * as browser from "../../src/host/browser.js";
import * as node from "../../src/host/index.js";
import { compareBytes, strictUtf8 } from "../../src/go/bytes.js";

const options = { seed: 1, numRuns: 200 };
const texts = fc.oneof(fc.string({ unit: "binary" }), fc.constantFrom("\ufeffa", "a\ud800", "\udc80\ufffd"));
const bytes = fc.oneof(
  fc.uint8Array(),
  texts.map((text) => new TextEncoder().encode(text)),
);
const list = (array) => [...array];

test("both hosts export the same names", () => {
  expect(Object.keys(browser).sort()).toEqual(Object.keys(node).sort());
});

test("both hosts turn text into the same bytes", () => {
  const property = fc.property(texts, (text) => {
    expect(list(browser.bytesOf(text))).toEqual(list(node.bytesOf(text)));
    expect(browser.utf8Length(text)).toBe(node.utf8Length(text));
    expect(browser.hash("sha256", text, "base64url")).toBe(node.hash("sha256", text, "base64url"));
  });
  fc.assert(property, options);
});

test.each(["utf8", "latin1", "base64", "base64url", "hex"])("both hosts spell bytes alike in %s", (encoding) => {
  const property = fc.property(bytes, (data) => {
    const text = node.textOfBytes(data, encoding);
    expect(browser.textOfBytes(data, encoding)).toBe(text);
    if (encoding !== "hex") expect(list(browser.bytesOf(text, encoding))).toEqual(list(node.bytesOf(text, encoding)));
  });
  fc.assert(property, options);
});

test("both hosts hash, derive and decrypt alike", () => {
  const [key, block] = [32, 16].map((length) => Uint8Array.from({ length }, (_, index) => index * 7));
  const results = (host) => [
    ["sha1", "sha256", "sha512"].map((algorithm) => host.hash(algorithm, key, "hex")),
    list(host.hmacSha256(key, block)),
    list(host.scrypt(key, block, { N: 16, r: 8, p: 2, length: 64 })),
    list(host.decryptAesCbc(key, block, key)),
  ];
  expect(results(browser)).toEqual(results(node));
});

test("bytes are compared and checked for UTF-8 as Node does it", async () => {
  const { isUtf8 } = await import("node:buffer");
  const property = fc.property(bytes, bytes, (left, right) => {
    expect(compareBytes(left, right)).toBe(Buffer.compare(left, right));
    expect(strictUtf8(left) !== undefined).toBe(isUtf8(left));
  });
  fc.assert(property, options);
});
