import { CommanderError } from "commander";
import { CozyschemaError, ValidationError } from "../errors/errors.js";
import { commands } from "./commands.js";
import { printable, printNotice } from "./output.js";
import { createProgram, helpHint } from "./program.js";
import { obeySignalsAsFirstProcess } from "./signals.js";

const EXIT_FAILURE = 1;
const EXIT_USAGE = 2;

/** Runs one command line and sets the exit code. */
export async function main(given: string[]): Promise<void> {
  obeySignalsAsFirstProcess();
  process.stdout.on("error", reportLostOutput);
  // There is nowhere left to report this.
  process.stderr.on("error", () => undefined);
  const args = withHelpAsFlag(withShortFlagsSplit(given));
  const wanted = args.find(isCommand);
  try {
    refuseEarlyFlag(args, wanted);
    const program = await createProgram((name) => name === wanted);
    await program.parseAsync(args, { from: "user" });
  } catch (error) {
    process.exitCode = reportFailure(error, wanted);
  }
}

function isCommand(word: string | undefined): boolean {
  return commands.some(({ name }) => name === word);
}

/** kubectl's users write `-o=json`, of which commander would make the value "=json". */
function withShortFlagsSplit(args: string[]): string[] {
  const end = args.includes("--") ? args.indexOf("--") : args.length;
  return args.flatMap((arg, index) => {
    const isShortFlagWithValue = index < end && /^-[a-zA-Z]=/.test(arg);
    return isShortFlagWithValue ? [arg.slice(0, 2), arg.slice(3)] : arg;
  });
}

/** No arguments, `help` and `help COMMAND` all mean `--help`. */
function withHelpAsFlag(args: string[]): string[] {
  const [first = "help", topic = "help"] = args;
  if (first !== "help") return args;
  if (topic === "help" || topic.startsWith("-")) return ["--help"];
  return isCommand(topic) ? [topic, "--help"] : [topic];
}

/** kubectl takes flags before the command, so its users will try that here. */
function refuseEarlyFlag([first = ""]: string[], command: string | undefined): void {
  if (command === undefined || !first.startsWith("-") || /^(-h|--help|-V|--version|--)$/.test(first)) return;
  throw new CozyschemaError("usage", `flags go after the command: cozyschema ${command} ${first} ...`);
}

/** Prints a failure and gives its exit code. An error that is neither ours nor the system's is a bug, and keeps its trace. */
function reportFailure(error: unknown, command: string | undefined): number {
  if (error instanceof CommanderError) return error.exitCode === 0 ? 0 : EXIT_USAGE;
  const isExpected = error instanceof CozyschemaError || (error instanceof Error && "syscall" in error);
  if (!isExpected) throw error;
  printNotice(`error: ${printable(error.message)}`);
  if (error instanceof ValidationError) {
    for (const { field, message } of error.errors) printNotice(printable(`  ${field}: ${message}`));
  }
  if (!(error instanceof CozyschemaError && error.code === "usage")) return EXIT_FAILURE;
  printNotice(helpHint(command));
  return EXIT_USAGE;
}

/** When its reader has left, a command still finishes its work, so that nothing is half written and its exit code is true. */
function reportLostOutput(error: NodeJS.ErrnoException): void {
  if (error.code === "EPIPE" || process.exitCode === EXIT_FAILURE) return;
  printNotice(`error: cannot write the output: ${error.message}`);
  process.exitCode = EXIT_FAILURE;
}
