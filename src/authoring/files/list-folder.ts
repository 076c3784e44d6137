import { readdir } from "node:fs/promises";
import { sep } from "node:path";
import { CozyschemaError, messageOf } from "../../errors/errors.js";
import { isMissing } from "../../definitions/text-file.js";

/** The sorted paths of everything under a folder, with forward slashes. A folder that is not there is empty. */
export async function listFolder(folder: string): Promise<string[]> {
  const names = await readdir(folder, { recursive: true }).catch((cause: unknown) => {
    if (isMissing(cause)) return [];
    throw new CozyschemaError("file", `cannot list it: ${messageOf(cause)}`, { location: { file: folder }, cause });
  });
  return names.map((name) => name.replaceAll(sep, "/")).sort();
}
