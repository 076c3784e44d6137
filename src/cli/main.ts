import { readFileSync } from "node:fs";
import { Command, CommanderError } from "commander";
import { CozyschemaError, ValidationError } from "../values/errors.js";
import { parseJson } from "../values/json.js";
import { stringAt } from "../values/path.js";
import { commands, loadCommand } from "./commands.js";
import { printable, printNotice } from "./output.js";

const EXIT_FAILURE = 1;
const EXIT_USAGE = 2;

/** Runs one command line and sets the exit code. */
export async function main(args: string[]): Promise<void> {
  for (const stream of [process.stdout, process.stderr]) stream.on("error", endOnClosedPipe);
  try {
    const program = await createProgram(args[0] === "help" ? args[1] : args[0]);
    await program.parseAsync(args, { from: "user" });
  } catch (error) {
    process.exitCode = report(error);
  }
}

async function createProgram(wanted: string | undefined): Promise<Command> {
  const manifest = parseJson(readFileSync(new URL("../../package.json", import.meta.url), "utf8"));
  const program = new Command("cozyschema")
    .description(stringAt(manifest, "description") ?? "")
    .version(stringAt(manifest, "version") ?? "")
    .enablePositionalOptions()
    .exitOverride();
  for (const { name, audience, summary } of commands) {
    const command = program.command(name).summary(summary).description(summary).helpGroup(audience);
    if (name === wanted) (await loadCommand(name)).configure(command);
  }
  return program;
}

/** Prints a failure and gives its exit code. Anything but our own errors is a bug, and keeps its stack trace. */
function report(error: unknown): number {
  if (error instanceof CommanderError) return error.exitCode === 0 ? 0 : EXIT_USAGE;
  if (!(error instanceof CozyschemaError)) throw error;
  printNotice(`error: ${printable(error.message)}`);
  if (error instanceof ValidationError) {
    for (const { field, message } of error.errors) printNotice(printable(`  ${field}: ${message}`));
  }
  return error.code === "usage" ? EXIT_USAGE : EXIT_FAILURE;
}

function endOnClosedPipe(error: NodeJS.ErrnoException): void {
  if (error.code !== "EPIPE") throw error;
  process.exit();
}
