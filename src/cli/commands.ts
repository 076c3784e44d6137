import type { Command } from "commander";

/** What each file in `commands/` exports. */
export interface CommandModule {
  /** Adds the arguments, the flags, an example and the action. An action reports findings with `process.exitCode`. */
  configure: (command: Command) => void;
}

interface CommandEntry {
  name: string;
  audience: string;
  summary: string;
}

const authors = "For chart authors:";
const operators = "For operators:";
const everyone = "For everyone:";

export const commands: readonly CommandEntry[] = [
  { name: "init", audience: authors, summary: "adopt a chart or a CRD" },
  { name: "bump", audience: authors, summary: "start a new storage version" },
  { name: "build", audience: authors, summary: "write the generated files" },
  { name: "check", audience: authors, summary: "prove the schemas and conversions" },
  { name: "diff", audience: authors, summary: "compare two versions field by field" },
  { name: "view", audience: authors, summary: "write the views that shape a dashboard's forms" },
  { name: "ui", audience: authors, summary: "see conversions, releases and forms in a browser" },
  { name: "types", audience: authors, summary: "print TypeScript or Go types for every version" },
  { name: "convert", audience: authors, summary: "convert values files and manifests" },
  { name: "dev", audience: authors, summary: "run the API server with no cluster" },
  { name: "crds", audience: operators, summary: "print the CRDs that the server needs" },
  { name: "serve", audience: operators, summary: "run the API server, the webhook and the migration controller" },
  { name: "status", audience: operators, summary: "count the releases of each kind by version" },
  { name: "migrate", audience: operators, summary: "migrate releases now" },
  { name: "clients", audience: operators, summary: "show who still uses each version" },
  { name: "uninstall", audience: operators, summary: "take the server's API out of a cluster" },
  { name: "components", audience: everyone, summary: "list the objects of an Application" },
  { name: "tree", audience: everyone, summary: "show what belongs to an object" },
  { name: "label", audience: everyone, summary: "set parent labels" },
  { name: "completion", audience: everyone, summary: "print a script that completes commands in a shell" },
];

/** Loads one command's code, so that a run pays only for the command that it uses. */
export async function loadCommand(name: string): Promise<CommandModule> {
  return (await import(`./commands/${name}.js`)) as CommandModule; // A test loads every command.
}
