import { renameSync, rmSync, writeFileSync } from "node:fs";
import { CozyschemaError, messageOf } from "../../values/errors.js";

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
