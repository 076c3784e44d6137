import { readdir, stat } from "node:fs/promises";
import { join } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import type { Logger } from "pino";
import { CozyschemaError, messageOf } from "../errors/errors.js";
import { CatalogState, clashOf } from "./catalog-state.js";
import { definitionOf } from "./definition-file.js";
import { openPackage } from "./package.js";
import type { Catalog, Definition } from "./types.js";

/** Polling, unlike a file system's events, also sees a folder that is replaced, as a checkout or an editor does. */
const POLL_MS = 200;

export interface FolderOptions {
  log: Logger;
  signal: AbortSignal;
  /** May refuse a definition, by throwing a `CozyschemaError`. */
  check?: ((definition: Definition) => void) | undefined;
}

/**
 * The packages in some folders, reloaded on each change until `signal` aborts. It fails if one of them cannot be loaded
 * now. One that breaks later is logged, and keeps its last good form.
 */
export async function openFolderCatalog(dirs: readonly string[], options: FolderOptions): Promise<Catalog> {
  const { log, signal, check } = options;
  const catalog = new CatalogState();
  const definitions = new Map<string, Definition>();
  const signatures = new Map<string, string>();

  /** Tells whether there was a change to load. */
  async function load(dir: string): Promise<boolean> {
    const signature = await signatureOf(dir);
    if (signatures.get(dir) === signature) return false;
    signatures.set(dir, signature);
    const definition = await definitionOf(await openPackage(dir));
    check?.(definition);
    for (const [otherDir, other] of definitions) {
      const clash = otherDir === dir ? undefined : clashOf(definition, { ...other, name: otherDir });
      if (clash !== undefined) throw new CozyschemaError("invalid-package", clash, { location: { file: dir } });
    }
    definitions.set(dir, definition);
    catalog.replace([...definitions.values()]);
    return true;
  }

  async function reload(dir: string): Promise<void> {
    try {
      if (await load(dir)) log.info({ dir }, "reloaded a package");
    } catch (error) {
      log.error({ dir, error: messageOf(error) }, "cannot reload a package; its last good form stays in service");
    }
  }

  async function pollUntilAborted(): Promise<void> {
    const waitForNextPoll = (): Promise<boolean> => delay(POLL_MS, true, { signal, ref: false }).catch(() => false);
    while (await waitForNextPoll()) {
      for (const dir of dirs) await reload(dir);
    }
  }

  for (const dir of dirs) await load(dir);
  void pollUntilAborted();
  return catalog;
}

/** Changes whenever a file in the package's `api/` or `cozyrds/` does. A definition that lies elsewhere is not watched. */
async function signatureOf(dir: string): Promise<string> {
  const parts: string[] = [];
  for (const folder of [join(dir, "api"), join(dir, "cozyrds")]) {
    for (const name of await readdir(folder).catch(() => [])) {
      const stats = name.startsWith(".") ? undefined : await stat(join(folder, name)).catch(() => undefined);
      if (stats !== undefined) parts.push(`${folder}/${name} ${stats.ino} ${stats.size} ${stats.ctimeMs}`);
    }
  }
  return parts.join("\n");
}
