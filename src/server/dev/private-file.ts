import { existsSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { CozyschemaError, messageOf } from "../../errors/errors.js";
import type { Values } from "../../values/value.js";
import { parseValues } from "../../values/yaml/index.js";

/**
 * Reads a file of the state folder that is about to be replaced, if it is there. One that is not ours is refused: the
 * user may have named a folder that holds a real kubeconfig, or credentials for something else.
 */
export function readOwnFile(file: string, isOwn: (content: Values) => boolean): Values | undefined {
  if (!existsSync(file)) return undefined;
  let cause: unknown;
  try {
    const content = parseValues(readFileSync(file, "utf8"), file);
    if (isOwn(content)) return content;
  } catch (error) {
    cause = error;
  }
  const detail = "was not written by cozyschema dev; remove it, or choose another --state";
  throw new CozyschemaError("file", detail, { location: { file }, cause });
}

/** Writes a file that only its owner can read, and that nobody ever sees half written. */
export function writePrivateFile(file: string, text: string): void {
  const draft = `${file}.new`;
  try {
    rmSync(draft, { force: true });
    writeFileSync(draft, text, { mode: 0o600, flag: "wx" });
    renameSync(draft, file);
  } catch (error) {
    throw new CozyschemaError("file", `cannot be written: ${messageOf(error)}`, { location: { file }, cause: error });
  }
}
