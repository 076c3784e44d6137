import { readFile } from "node:fs/promises";
import { CozyschemaError, messageOf } from "../errors/errors.js";
import { decodeText, encodingOf } from "../host/text.js";

export interface TextFile {
  text: string;
  /** The bytes of a new text in this file's encoding, with its byte order mark if it has one. */
  encode: (text: string) => Uint8Array;
}

/** Reads a file that may be written back. Gives nothing when there is no such file. */
export async function readTextFile(path: string): Promise<TextFile | undefined> {
  const bytes = await readFile(path).catch((error: unknown) => {
    if (isMissing(error)) return undefined;
    throw new CozyschemaError("file", `cannot read it: ${messageOf(error)}`, {
      location: { file: path },
      cause: error,
    });
  });
  return bytes && { text: decodeText(bytes, path), encode: (text) => encodeLike(bytes, text) };
}

export function isMissing(error: unknown): boolean {
  return error instanceof Error && "code" in error && (error.code === "ENOENT" || error.code === "ENOTDIR");
}

function encodeLike(original: Buffer, text: string): Uint8Array {
  const encoding = encodingOf(original);
  if (encoding === "utf-8") {
    const hasByteOrderMark = original.toString("hex", 0, 3) === "efbbbf";
    return Buffer.from(hasByteOrderMark ? `\ufeff${text}` : text);
  }
  const bytes = Buffer.from(`\ufeff${text}`, "utf16le");
  return encoding === "utf-16le" ? bytes : bytes.swap16();
}
