import { realpathSync } from "node:fs";
import { join } from "node:path";
import { open } from "lmdb";
import { CozyschemaError } from "../../errors/errors.js";

const lockedHere = new Set<string>();

/**
 * Claims a folder for this process, and returns the function that frees it.
 *
 * The claim is an open read transaction on an empty database. LMDB backs its table of readers with file locks, so the
 * claim ends with the process however that dies, and a reused process id cannot pass for it.
 */
export async function lockFolder(dir: string): Promise<() => Promise<void>> {
  const path = join(realpathSync(dir), "owner.mdb");
  if (lockedHere.has(path)) throw inUse(dir, process.pid);
  const database = open({ path, overlappingSync: false });
  const claim = database.useReadTransaction();
  database.readerCheck();
  const readers = [...database.readerList().matchAll(/^\s*(\d+)\s/gm)].map((match) => Number(match[1]));
  const owner = readers.find((pid) => pid !== process.pid);

  lockedHere.add(path);
  const unlock = async (): Promise<void> => {
    claim.done();
    await database.close();
    lockedHere.delete(path);
  };
  if (owner === undefined) return unlock;
  await unlock();
  throw inUse(dir, owner);
}

function inUse(dir: string, pid: number): CozyschemaError {
  const detail = `the store is in use by process ${pid}; stop that one, or use another folder`;
  return new CozyschemaError("file", detail, { location: { file: dir } });
}
