import type { Command, Option } from "commander";

export interface Flag {
  /** With their dashes. */
  names: string[];
  description: string;
  /** What follows the flag: one of some words, a path, any text, or nothing. */
  value: readonly string[] | "path" | "text" | undefined;
}

/** What a shell needs to know of a command. */
export interface Completable {
  name: string;
  summary: string;
  flags: Flag[];
  operands: Flag["value"];
}

/** Reads a command's definition. The name of a placeholder, such as `<file>`, tells whether it is a path. */
export function describeCommand(command: Command): Completable {
  const flags = command.createHelp().visibleOptions(command).map(describeFlag);
  const [first] = command.registeredArguments;
  const operands = first && (first.argChoices ?? valueNamed(first.name()));
  return { name: command.name(), summary: command.summary(), flags, operands };
}

function describeFlag({ short, long, description, required: takesValue, argChoices, flags: syntax }: Option): Flag {
  const names = [short, long].filter((name) => name !== undefined);
  if (!takesValue) return { names, description, value: undefined };
  const placeholder = /<(.*)>/.exec(syntax)?.[1] ?? "";
  return { names, description, value: argChoices ?? valueNamed(placeholder) };
}

function valueNamed(placeholder: string): "path" | "text" {
  return ["chart", "dir", "file", "path"].includes(placeholder) ? "path" : "text";
}

/** One word for bash or zsh. */
export function shellQuote(text: string): string {
  return `'${text.replaceAll("'", "'\\''")}'`;
}
