import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { open } from "lmdb";
import { CozyschemaError, messageOf } from "../../errors/errors.js";
import { lockFolder } from "./lock.js";

const FORMAT = "1";
const FORMAT_KEY = "format";
const REVISION_KEY = "revision";
const RELEASE_PREFIX = "release/";

/** Texts on disk, by key, and the number of the last write. */
export interface Database {
  load(): { revision: number; texts: Map<string, string> };
  /** Stores or, without a text, removes one entry. Returns once that is on disk. */
  commit(revision: number, key: string, text: string | undefined): void;
  close(): Promise<void>;
}

export async function openDatabase(dir: string): Promise<Database> {
  let unlock: (() => Promise<void>) | undefined;
  try {
    mkdirSync(dir, { recursive: true, mode: 0o700 });
    unlock = await lockFolder(dir);
    return await openLocked(join(dir, "releases.mdb"), unlock);
  } catch (error) {
    await unlock?.();
    if (error instanceof CozyschemaError) throw error;
    const detail = `cannot open the store: ${messageOf(error)}`;
    throw new CozyschemaError("file", detail, { location: { file: dir }, cause: error });
  }
}

async function openLocked(path: string, unlock: () => Promise<void>): Promise<Database> {
  const entries = open<string, string>({ path, encoding: "string", overlappingSync: false });
  const format = entries.get(FORMAT_KEY);
  if (format === undefined) entries.putSync(FORMAT_KEY, FORMAT);
  else if (format !== FORMAT) {
    await entries.close();
    const detail = `the store has format ${format} and this cozyschema reads format ${FORMAT}; upgrade it, or use another folder`;
    throw new CozyschemaError("stored-format", detail, { location: { file: path } });
  }

  return {
    load() {
      const texts = new Map<string, string>();
      for (const { key, value } of entries.getRange()) {
        if (key.startsWith(RELEASE_PREFIX)) texts.set(key.slice(RELEASE_PREFIX.length), value);
      }
      // Not 0, which in a request means "any resourceVersion".
      return { revision: Number(entries.get(REVISION_KEY) ?? 1), texts };
    },
    commit(revision, key, text) {
      entries.transactionSync(() => {
        entries.putSync(REVISION_KEY, String(revision));
        if (text === undefined) entries.removeSync(RELEASE_PREFIX + key);
        else entries.putSync(RELEASE_PREFIX + key, text);
      });
    },
    async close() {
      await entries.close();
      await unlock();
    },
  };
}
