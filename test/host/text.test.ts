import { expect, test } from "vitest";
import { decodeText } from "../../src/host/text.js";

const text = "name: é😀\r\n";

test.each([
  ["UTF-8", Buffer.from(text)],
  ["UTF-8 with a byte order mark", Buffer.from(`\ufeff${text}`)],
  ["UTF-16 LE", Buffer.from(`\ufeff${text}`, "utf16le")],
  ["UTF-16 BE", Buffer.from(`\ufeff${text}`, "utf16le").swap16()],
])("decodes %s", (_, bytes) => expect(decodeText(bytes)).toBe(text));

test("refuses another encoding, and says where", () => {
  expect(() => decodeText(Buffer.from("a: 1\nb: é\n", "latin1"), "f.yaml")).toThrow("f.yaml:2:4: not valid UTF-8");
});
