import { existsSync } from "node:fs";
import { join } from "node:path";
import { type Command, Option } from "commander";
import { exportSite } from "../../ui/server/export-site.js";
import { startUiServer } from "../../ui/server/server.js";
import { CozyschemaError } from "../../errors/errors.js";
import { addExamples, wholeNumber } from "../flags.js";
import { print, printable } from "../output.js";
import { untilStopped } from "../signals.js";

export function configure(command: Command): void {
  command
    .argument("[dir]", "the package (default: this folder)")
    .option("--port <n>", "port on 127.0.0.1 (default: any that is free)", wholeNumber(0, 65_535))
    .addOption(new Option("--export <dir>", "write a static site that converts users' files").conflicts("port"))
    .action(ui);
  addExamples(command, "cozyschema ui postgres", "cozyschema ui postgres --export site");
}

async function ui(given: string | undefined, flags: { port?: number; export?: string }): Promise<void> {
  const dir = given ?? ".";
  if (flags.export !== undefined) {
    if (given === undefined && !existsSync("api") && existsSync(join(flags.export, "api"))) {
      throw new CozyschemaError(
        "usage",
        `--export names the folder to write: cozyschema ui ${flags.export} --export site`,
      );
    }
    for (const path of await exportSite(dir, flags.export)) print(`wrote ${printable(path)}`);
    return;
  }
  const stopped = untilStopped();
  const server = await startUiServer(dir, flags);
  print(`Open this address to work on ${printable(dir)}:\n\n  ${server.url}\n\nPress Ctrl-C to stop.`);
  await stopped;
  await server.close();
}
