import { type Command, InvalidArgumentError, Option } from "commander";
import { didYouMean } from "../errors/did-you-mean.js";

/** `-o`, with the first format as its default. */
export function outputFlag(...formats: [string, ...string[]]): Option {
  return new Option("-o, --output <format>", "output format")
    .choices(formats)
    .default(formats[0])
    .argParser((format) => {
      if (formats.includes(format)) return format;
      throw new InvalidArgumentError(`Use one of ${formats.join(", ")}${didYouMean(format, formats) || "."}`);
    });
}

/** A parser for a flag that takes a whole number. */
export function wholeNumber(min: number, max: number): (text: string) => number {
  return (text) => {
    if (/^\d+$/.test(text) && Number(text) >= min && Number(text) <= max) return Number(text);
    throw new InvalidArgumentError(`Give a whole number from ${min} to ${max}.`);
  };
}

/** A parser for a flag whose text must pass a test. */
export function checkedText(isRight: (text: string) => boolean, advice: string): (text: string) => string {
  return (text) => {
    if (isRight(text)) return text;
    throw new InvalidArgumentError(advice);
  };
}

/** The parser for a flag that may be repeated. */
export function repeatable(text: string, earlier: string[] = []): string[] {
  return [...earlier, text];
}

/** Ends a command's help with command lines to try. */
export function addExamples(command: Command, ...lines: string[]): Command {
  return command.addHelpText("after", `\nExamples:\n${lines.map((line) => `  ${line}`).join("\n")}`);
}
