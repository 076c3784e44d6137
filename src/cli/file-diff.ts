import { createTwoFilesPatch, FILE_HEADERS_ONLY } from "diff";
import type { GeneratedFile } from "../authoring/files/generated-file.js";
import { print, printable } from "./output.js";

/** Prints what would change in a file, as a unified diff. */
export function printDiff({ path, before, after }: Pick<GeneratedFile, "path" | "before" | "after">): void {
  const name = (text: string | undefined): string => (text === undefined ? "/dev/null" : path);
  const lines = (text = ""): string => text.replace(/\r\n?/g, "\n");
  const options = { context: 3, headerOptions: FILE_HEADERS_ONLY };
  const diff = createTwoFilesPatch(
    name(before),
    name(after),
    lines(before),
    lines(after),
    undefined,
    undefined,
    options,
  );
  print(printable(diff));
}
