import { unlessRefused } from "../../../errors/errors.js";
import { nestedAt } from "../../../values/path-pattern.js";
import type { Path } from "../../../values/path.js";
import { isMap, type Value, type Values } from "../../../values/value.js";
import { parseYamlDocuments } from "../../../values/yaml/index.js";
import { columnOf, lineEnd, lineStart, readLayout, type WrittenNode } from "../../files/yaml-layout.js";

const ENTRY = /^(- |[\w"'][^\s:]*:(\s|$))/;
const HEADING = /^(examples?|e\.g\.?):$/i;
/** An example that names its version does not claim to be current. */
const NAMES_VERSION = /^(_version|apiVersion):/;

/** One key with its value, or the items of one list, in the comments of a values file. */
export interface CommentedExample {
  offset: number;
  /** Where its run of comment lines starts. */
  commentOffset: number;
  /** The whole values that it may stand for. It is indented as the first has it, and the last is the outermost. */
  readings: Values[];
  /** Prose can look like that too, as in `size: how big it is`. */
  isOneLine: boolean;
}

interface CommentLine {
  offset: number;
  /** The column of the first `#`. */
  margin: number;
  /** The column that the text would have if it were not commented out. */
  column: number;
  text: string;
}

export function commentedExamples(text: string): CommentedExample[] {
  const layout = readLayout(text);
  // The reader finds comments only in a document, and a file of nothing else has none.
  const { root, comments } = layout.root ? layout : readLayout(`${text}\n{}`);
  return runsOf(text, comments).flatMap((run) => {
    if (run.some((line) => NAMES_VERSION.test(line.text))) return [];
    return blocksIn(run).flatMap(({ first, lines }) => {
      const source = lines.map((line) => " ".repeat(line.column) + line.text).join("\n");
      const [value] = unlessRefused(() => parseYamlDocuments(source)) ?? [];
      if (value === undefined || (isMap(value) && Object.values(value).includes(null))) return [];
      // An example may be indented only to set it off from its heading.
      const outermost = parentAt(text, root, { offset: first.offset, column: first.margin });
      const readings: Value[] = [];
      for (let path = parentAt(text, root, first); ; path = path.slice(0, -1)) {
        readings.push(nestedAt(path, value));
        if (path.length <= outermost.length) break;
      }
      const commentOffset = run[0]?.offset ?? first.offset;
      const isOneLine = lines.filter((line) => line.text !== "").length === 1;
      return [{ offset: first.offset, commentOffset, readings: readings.filter(isMap), isOneLine }];
    });
  });
}

/** The comments that have a line to themselves, with those on adjacent lines together. */
function runsOf(text: string, comments: readonly number[]): CommentLine[][] {
  const runs: CommentLine[][] = [];
  let previousEnd: number | undefined;
  for (const offset of comments) {
    if (text.slice(lineStart(text, offset), offset).trim() !== "") continue;
    if (previousEnd === undefined || !/^(\r\n?|\n)[ \t]*$/.test(text.slice(previousEnd, offset))) runs.push([]);
    previousEnd = lineEnd(text, offset);
    const content = text.slice(offset, previousEnd).replace(/^#+ ?/, "");
    const margin = columnOf(text, offset);
    runs.at(-1)?.push({ offset, margin, column: margin + Math.max(content.search(/\S/), 0), text: content.trim() });
  }
  return runs;
}

/** Each line that starts a key or a list, with the lines that belong to it. */
function blocksIn(run: readonly CommentLine[]): { first: CommentLine; lines: CommentLine[] }[] {
  const blocks: { first: CommentLine; lines: CommentLine[] }[] = [];
  let open: (typeof blocks)[number] | undefined;
  for (const line of run) {
    if (open && continues(open.first, line)) {
      open.lines.push(line);
      continue;
    }
    open = ENTRY.test(line.text) && !HEADING.test(line.text) ? { first: line, lines: [line] } : undefined;
    if (open) blocks.push(open);
  }
  return blocks;
}

function continues(first: CommentLine, { text, column }: CommentLine): boolean {
  return text === "" || column > first.column || (column === first.column && text.startsWith("- "));
}

/** The field that would hold what is written at a place. */
function parentAt(text: string, node: WrittenNode | undefined, place: { offset: number; column: number }): Path {
  const entry = node?.form === "block" ? node.entries.findLast(({ start }) => start < place.offset) : undefined;
  if (entry?.step === undefined || columnOf(text, entry.start) >= place.column) return [];
  return [entry.step, ...parentAt(text, entry.value, place)];
}
