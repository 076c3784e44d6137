import { existsSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import type { Command } from "commander";
import { openFolderCatalog } from "../../definitions/folder-catalog.js";
import { startMigrationController } from "../../migration/controller.js";
import { checkReleaseFields } from "../../releases/application-release.js";
import { storageChartVersions } from "../../releases/chart-version.js";
import { DEFAULT_DEV_PORT, startDevServer } from "../../server/dev/dev-server.js";
import { commandsToTry } from "../../server/dev/commands-to-try.js";
import { createLog } from "../../server/log.js";
import { CozyschemaError, messageOf } from "../../errors/errors.js";
import { startUiServer, type UiServer } from "../../ui/server/server.js";
import { parseJson, stringifyJson } from "../../values/json.js";
import { mapAt, stringAt } from "../../values/path.js";
import { addExamples, wholeNumber } from "../flags.js";
import { print, printable, printNotice } from "../output.js";
import { groupFlag, logLevelFlag } from "../server-flags.js";
import { untilStopped } from "../signals.js";

interface DevFlags {
  port?: number;
  state: string;
  ui?: boolean;
  group: string;
  logLevel: string;
}

export function configure(command: Command): void {
  command
    .argument("<dir...>", "application packages to serve")
    .option(
      "--port <n>",
      `port on 127.0.0.1 (default: ${DEFAULT_DEV_PORT}, or any that is free)`,
      wholeNumber(0, 65_535),
    )
    .option("--state <dir>", "folder for the stored applications and the kubeconfig", ".cozyschema")
    .option("--ui", "also serve the page of `cozyschema ui` for each package")
    .addOption(groupFlag())
    .addOption(logLevelFlag())
    .action(dev);
  addExamples(
    command,
    "cozyschema dev examples/postgres",
    "cozyschema dev charts/postgres charts/redis --state dev-state",
  );
}

async function dev(given: string[], flags: DevFlags): Promise<void> {
  const { group, port } = flags;
  // A package that is named twice is served once.
  const byAbsolutePath = new Map(given.map((dir) => [resolve(dir), dir]));
  const dirs = [...byAbsolutePath.values()];
  const state = resolve(flags.state);
  const log = createLog(flags.logLevel, { write: printEntry });
  const reloading = new AbortController();
  const catalog = await openFolderCatalog(dirs, { log, signal: reloading.signal, check: checkReleaseFields });
  const isNewFolder = !existsSync(state);
  const { openEmbeddedStore } = await import("../../releases/embedded/index.js").catch(explainMissingStore);
  const store = await openEmbeddedStore(join(state, "store"));
  try {
    // The folder holds a token and whatever passwords the user tries.
    if (isNewFolder) writeFileSync(join(state, ".gitignore"), "*\n");
    const shared = { group, log, catalog, store, charts: storageChartVersions() };
    const stopped = untilStopped();
    const server = await startDevServer({ ...shared, state, port });
    const controller = startMigrationController(shared);
    const pages: UiServer[] = [];
    try {
      const kinds = catalog.definitions().map(({ kind }) => kind);
      const tour = commandsToTry({ ...shared, dirs, state, kubeconfig: server.kubeconfig });
      const serving = `Serving ${kinds.join(", ")} at ${server.url}.`;
      print(printable(`${serving} In another terminal, try:\n\n  ${tour.join("\n  ")}\n`));
      for (const dir of flags.ui ? dirs : []) {
        const page = await startUiServer(dir, {});
        pages.push(page);
        print(printable(`\nSee the conversions and forms of ${dir} in a browser:\n\n  ${page.url}\n`));
      }
      print("\nChanges to api/ take effect at once. Press Ctrl-C to stop.");
      await stopped;
    } finally {
      await Promise.all([controller.stop(), server.close(), ...pages.map((page) => page.close())]);
    }
  } finally {
    reloading.abort();
    await store.close();
  }
}

/** An author reads this log in a terminal, so each entry becomes a line of text. */
function printEntry(line: string): void {
  const { time, level, msg, ...rest } = mapAt(parseJson(line)) ?? {};
  const fields = Object.entries(rest).map(([key, value]) => `${key}=${stringAt(value) ?? stringifyJson(value)}`);
  const timeOfDay = stringAt(time)?.slice(11, 19);
  printNotice(printable([timeOfDay, stringAt(level), stringAt(msg), ...fields].join(" ")));
}

/** The store is loaded only when it is needed, because the server's image leaves out its database. */
function explainMissingStore(cause: unknown): never {
  const detail = `dev needs the package lmdb, which the server's image lacks; install cozyschema with npm (${messageOf(cause)})`;
  throw new CozyschemaError("program", detail, { cause });
}
