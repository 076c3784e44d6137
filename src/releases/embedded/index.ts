import type { ReleaseStore } from "../store.js";
import { openDatabase } from "./database.js";
import { Ledger, type LedgerOptions } from "./ledger.js";
import { createReads } from "./reads.js";
import { createWrites } from "./writes.js";

export interface EmbeddedStore extends ReleaseStore {
  /** Ends every watch and frees the folder for another process. */
  close(): Promise<void>;
}

/**
 * HelmReleases in a folder, for one process at a time. A write is on disk before it is acknowledged. Every namespace
 * exists, and there is no garbage collector.
 */
export async function openEmbeddedStore(dir: string, options: LedgerOptions = {}): Promise<EmbeddedStore> {
  const database = await openDatabase(dir);
  const ledger = new Ledger(database, options);
  return {
    ...createReads(ledger),
    ...createWrites(ledger),
    async close() {
      ledger.close();
      await database.close();
    },
  };
}
