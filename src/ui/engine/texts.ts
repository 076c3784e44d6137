// Values as the page shows them: their text, where a field is in it, and how two texts differ.
import { diffLines } from "diff";
import { unlessRefused } from "../../errors/errors.js";
import type { Path } from "../../values/path.js";
import type { Value } from "../../values/value.js";
import { parseYamlNodes, resolveKey, writeYaml, type YamlNode } from "../../values/yaml/index.js";
import type { DiffLine, Pane, Range } from "./types.js";

/** Past this many changed lines, two texts count as wholly different. The search for the fewest is quadratic. */
const MAX_CHANGED_LINES = 2000;

export function yamlOf(value: Value): string {
  return writeYaml(value, { sortKeys: false, pretty: true });
}

/** For texts that are to be compared, in which the order of keys must not count. */
export function sortedYamlOf(value: Value): string {
  return writeYaml(value, { pretty: true });
}

export function compareLines(before: string, after: string): DiffLine[] {
  const parts = diffLines(before, after, { maxEditLength: MAX_CHANGED_LINES }) ?? [
    { value: before, removed: true, added: false },
    { value: after, removed: false, added: true },
  ];
  return parts.flatMap(({ value, added, removed }) => {
    const change = added ? "added" : "removed";
    const kind = added || removed ? change : "same";
    const lines = value === "" ? [] : value.replace(/\n$/, "").split("\n");
    return lines.map((text): DiffLine => ({ kind, text }));
  });
}

export function paneOf(text: string, before: string = text): Pane {
  const changedLines: number[] = [];
  const shortened = new Set<number>();
  let line = 1;
  for (const { kind } of compareLines(before, text)) {
    if (kind === "added") changedLines.push(line);
    if (kind === "removed") shortened.add(line);
    else line++;
  }
  for (const changed of changedLines) shortened.delete(changed);
  return { text, changedLines, shortenedLines: [...shortened] };
}

interface OutlineEntry extends Range {
  step: string | number;
  node: YamlNode;
}

/** The fields of a YAML text. One that cannot be parsed has none. */
export class YamlOutline {
  readonly #root: YamlNode | undefined;

  constructor(private readonly text: string) {
    this.#root = unlessRefused(() => parseYamlNodes(text)[0]);
  }

  /** The innermost field at an offset. In a line's indentation that is the field which starts the line. */
  pathAt(cursor: number): Path {
    const lineStart = this.text.slice(0, cursor).lastIndexOf("\n") + 1;
    const indentation = /^ */.exec(this.text.slice(lineStart))?.[0].length ?? 0;
    const offset = Math.max(cursor, lineStart + indentation);
    const isAtDash = this.text.startsWith("- ", offset);
    const path: (string | number)[] = [];
    for (let node = this.#root; node !== undefined;) {
      // An item starts after its dash, but a cursor on the dash means that item.
      const reach = node.kind === "list" && isAtDash ? "- ".length : 0;
      const entry = entriesOf(node).findLast(({ from, to }) => from - reach <= offset && offset <= to);
      if (entry) path.push(entry.step);
      node = entry?.node;
    }
    return path;
  }

  /** From a field's key to the end of its value. */
  rangeOf(path: Path): Range | undefined {
    let entry: OutlineEntry | undefined;
    let node = this.#root;
    for (const step of path) {
      entry = node && entriesOf(node).findLast((candidate) => candidate.step === step);
      node = entry?.node;
    }
    return entry && { from: entry.from, to: entry.to };
  }
}

function entriesOf(node: YamlNode): OutlineEntry[] {
  // An alias is the node that its anchor names, so it ends before it starts.
  const entry = (step: string | number, first: YamlNode, value: YamlNode): OutlineEntry => {
    return { step, node: value, from: first.offset, to: Math.max(endOf(first), endOf(value)) };
  };
  if (node.kind === "list") return node.items.map((item, index) => entry(index, item, item));
  if (node.kind === "scalar") return [];
  return node.entries.map(({ key, value }) => entry(unlessRefused(() => resolveKey(key)) ?? "", key, value));
}

function endOf(node: YamlNode): number {
  if (node.kind === "scalar") return node.end;
  const last = node.kind === "list" ? node.items.at(-1) : node.entries.at(-1)?.value;
  return last ? endOf(last) : node.offset + "[]".length;
}
