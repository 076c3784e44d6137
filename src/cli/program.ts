import { readFileSync } from "node:fs";
import { Command } from "commander";
import { parseJson } from "../values/json.js";
import { stringAt } from "../values/path.js";
import { commands, loadCommand } from "./commands.js";
import { addExamples } from "./flags.js";
import { printable, printNotice } from "./output.js";

/** The whole command line. Every command is listed, but only the wanted ones get their flags and their code. */
export async function createProgram(isWanted: (name: string) => boolean): Promise<Command> {
  const manifest = parseJson(readFileSync(new URL("../../package.json", import.meta.url), "utf8"));
  const program = new Command("cozyschema")
    .description(stringAt(manifest, "description") ?? "")
    .version(stringAt(manifest, "version") ?? "", "-V, --version", "print the version")
    .helpOption("-h, --help", "show this help")
    .helpCommand(false)
    .configureHelp({ subcommandTerm: (command) => command.name(), minWidthToWrap: 30 })
    .configureOutput({ outputError: (text) => printNotice(printable(text.trimEnd())) })
    .showHelpAfterError(helpHint())
    .enablePositionalOptions()
    .exitOverride();
  for (const { name, audience, summary } of commands) {
    const description = `${summary.charAt(0).toUpperCase()}${summary.slice(1)}.`;
    const command = program.command(name).summary(summary).description(description).helpGroup(audience);
    command.showHelpAfterError(helpHint(name));
    if (!isWanted(name)) continue;
    const { configure } = await loadCommand(name);
    configure(command);
  }
  return addExamples(program, "cozyschema init charts/shop", "cozyschema check --help");
}

/** The line that follows a usage error. */
export function helpHint(command?: string): string {
  return `See "cozyschema ${command === undefined ? "" : `${command} `}--help".`;
}
