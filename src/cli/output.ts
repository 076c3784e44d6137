import { stringifyJson } from "../values/json.js";
import type { Value } from "../values/value.js";

/** Prints a result, on stdout. */
export function print(text: string): void {
  process.stdout.write(text.endsWith("\n") ? text : `${text}\n`);
}

export function printJson(value: Value): void {
  print(stringifyJson(value, 2));
}

/** Prints anything that is not a result, on stderr. In a terminal, a leading `error:` or `warning:` is coloured. */
export function printNotice(text: string): void {
  const coloured = text.replace(/^error:/, "\x1b[31m$&\x1b[39m").replace(/^warning:/, "\x1b[33m$&\x1b[39m");
  process.stderr.write(`${wantsColour(process.stderr) ? coloured : text}\n`);
}

export function printWarnings(warnings: readonly string[]): void {
  for (const warning of warnings) printNotice(`warning: ${printable(warning)}`);
}

/** Escapes the characters with which users' text could drive a terminal. Line breaks and tabs stay. */
export function printable(text: string): string {
  return text.replace(/[^\P{Cc}\n\t]|[\u202a-\u202e\u2066-\u2069]/gu, (character) => {
    return `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`;
  });
}

/** Prints aligned columns as kubectl does. The first row is the header. */
export function printTable(rows: readonly (readonly string[])[]): void {
  const cells = rows.map((row) => row.map((cell) => printable(cell).replace(/[\n\t]/g, " ")));
  const widths: number[] = [];
  for (const row of cells) {
    for (const [column, cell] of row.entries()) widths[column] = Math.max(widths[column] ?? 0, cell.length);
  }
  const lines = cells.map((row) => row.map((cell, column) => cell.padEnd(widths[column] ?? 0)).join("   "));
  print(lines.map((line) => line.trimEnd()).join("\n"));
}

/** Whether to colour what goes to a stream; see https://no-color.org. */
export function wantsColour(stream: NodeJS.WriteStream): boolean {
  return stream.isTTY === true && !process.env.NO_COLOR && process.env.TERM !== "dumb";
}
