import { stringifyJson } from "../../values/json.js";
import { type Path, valueAt } from "../../values/path.js";
import { getOwn, isEqual, isMap, type Value, type Values } from "../../values/value.js";
import { resolveScalar } from "../../values/yaml/index.js";
import { escapeForHelm, formatYaml } from "./format-yaml.js";
import { columnOf, type WrittenEntry, lineEnd, lineStart, spliced, type WrittenNode } from "./yaml-layout.js";

/** Says where the value at a path is after an edit, or nothing if it is gone. */
export type Moves = (path: Path) => Path | undefined;

/** The value of one node before and after. */
interface NodeEdit<T extends Value = Value> {
  before: T | undefined;
  after: T;
  /** Where the node was. */
  path: Path;
}

/** What becomes of one entry: its new text, or nothing when it goes, and the new entries that follow it. */
interface EntryRewrite {
  text: string | undefined;
  added: string[];
}

interface RewriterOptions {
  isJson: boolean;
  /** Writes out every alias, which is needed when what an anchor names has changed. */
  expandsAliases: boolean;
  moves: Moves | undefined;
  newline: string;
}

type QuoteStyle = "QUOTE_SINGLE" | "QUOTE_DOUBLE";

const QUOTE_STYLES = new Map<string, QuoteStyle>([
  ["single", "QUOTE_SINGLE"],
  ["double", "QUOTE_DOUBLE"],
]);

/** Works out the new text of nodes, keeping the old text of every part whose value stays. */
export class YamlRewriter {
  private readonly indentLists: boolean;

  constructor(
    private readonly text: string,
    private readonly options: RewriterOptions,
  ) {
    // New lists are indented under their keys, unless the text has one that is not.
    this.indentLists = !/^( *)[^\s#-].*:(?:\r\n?|\n)\1- /m.test(text);
  }

  /** The text that takes the place of a document's top node. */
  root(written: WrittenNode | undefined, before: Value, after: Value): string {
    return (written && this.inPlace(written, { before, after, path: [] })) ?? this.format(after, 0);
  }

  /** Nothing when the new value needs another layout than the old one. */
  private inPlace(written: WrittenNode, edit: NodeEdit): string | undefined {
    const { before, after, path } = edit;
    const { node, form, entries } = written;
    if (this.isKept(written, edit)) return this.text.slice(written.start, written.end);
    if (form === "missing" || form === "block-scalar" || hasTag(written)) return undefined;
    if (form === "block") {
      if (!hasEntries(after)) return undefined;
      if (isMap(before) && isMap(after)) return this.blockMap(entries, { before, after, path });
      if (Array.isArray(before) && Array.isArray(after)) return this.blockList(entries, { before, after, path });
      return undefined;
    }
    if (entries.length > 0 || this.options.isJson) return this.flow(written, edit);
    if (hasEntries(after)) return undefined;
    const style = node.kind === "scalar" ? QUOTE_STYLES.get(node.style) : undefined;
    const scalar = formatYaml(after, { style }).trimEnd();
    return scalar.includes("\n") ? undefined : scalar;
  }

  private isKept(written: WrittenNode, { before, after }: NodeEdit): boolean {
    return isEqual(before, after) && !(this.options.expandsAliases && holdsAlias(written));
  }

  private blockMap(entries: WrittenEntry[], { before = {}, after, path }: NodeEdit<Values>): string {
    const keys = entries.map(({ step }) => (typeof step === "string" ? step : undefined));
    const column = columnOf(this.text, entries[0]?.start ?? 0);
    // A merge key, as in `<<: *base`, can stay unless a key that only it supplies is gone.
    const keepsMerge =
      !this.options.expandsAliases &&
      Object.keys(before).every((key) => keys.includes(key) || Object.hasOwn(after, key));
    const isInherited = (key: string): boolean => keepsMerge && isEqual(getOwn(before, key), getOwn(after, key));
    const newKeys = new Set(Object.keys(after).filter((key) => !keys.includes(key) && !isInherited(key)));

    const outcomes = entries.map((entry, index): EntryRewrite => {
      const key = keys[index];
      if (key === undefined)
        return { text: keepsMerge ? this.text.slice(entry.start, entry.end) : undefined, added: [] };
      const old = { before: getOwn(before, key), path: [...path, key] };
      const kept = getOwn(after, key);
      if (kept !== undefined) return { text: this.entry(entry, { ...old, after: kept }), added: [] };

      // A field that is renamed, or that moves into a new object, keeps its place among its siblings.
      const [newKey, ...deeper] = this.wayFromParent(old.path);
      if (typeof newKey !== "string" || !newKeys.delete(newKey)) return { text: undefined, added: [] };
      keys[index] = newKey;
      const moved = getOwn(after, newKey) ?? null;
      if (deeper.length > 0) return { text: this.format({ [newKey]: moved }, column), added: [] };
      const name = formatYaml({ [newKey]: 0 }).slice(0, -" 0\n".length);
      const rest = this.entry(entry, { ...old, after: moved }).slice(entry.indicatorEnd - entry.start);
      return { text: name + rest, added: [] };
    });

    let previous = outcomes.at(-1);
    for (const [key, value] of Object.entries(after)) {
      if (newKeys.has(key)) previous?.added.push(this.format({ [key]: value }, column));
      else previous = outcomes[keys.lastIndexOf(key)] ?? previous;
    }
    return this.join(entries, outcomes);
  }

  /** Where a field has gone, from where its parent is now. It is empty if the field has left its parent. */
  private wayFromParent(path: Path): Path {
    const parent = this.options.moves?.(path.slice(0, -1));
    const own = this.options.moves?.(path);
    const staysInside = parent && own && parent.every((step, index) => step === own[index]);
    return staysInside ? own.slice(parent.length) : [];
  }

  /** Items at the end that stay are matched first, so that adding or removing one leaves its neighbours alone. */
  private blockList(entries: WrittenEntry[], { before = [], after, path }: NodeEdit<Value[]>): string {
    const shorter = Math.min(before.length, after.length);
    let tail = 0;
    while (tail < shorter && isEqual(before.at(-1 - tail), after.at(-1 - tail))) tail++;
    const paired = shorter - tail;
    const outcomes = entries.map((entry, index): EntryRewrite => {
      const fromEnd = before.length - index;
      let item: Value | undefined;
      if (index < paired) item = after[index];
      else if (fromEnd <= tail) item = after.at(-fromEnd);
      if (item === undefined) return { text: undefined, added: [] };
      return { text: this.entry(entry, { before: before[index], after: item, path: [...path, index] }), added: [] };
    });
    const column = columnOf(this.text, entries[0]?.start ?? 0);
    const neighbours = entries.map(({ value }) => value);
    const style = sharedQuotes(neighbours);
    const areInBrackets = neighbours.every(({ form }) => form === "flow");
    const added = after
      .slice(paired, after.length - tail)
      .map((item) => (areInBrackets ? `- ${formatFlow(item, style)}` : this.format([item], column, style)));
    outcomes[paired - 1]?.added.push(...added);
    return [...(paired === 0 ? added : []), this.join(entries, outcomes)].join(this.margin(column));
  }

  /** Comments between entries stay, even beside an entry that goes. */
  private join(entries: WrittenEntry[], outcomes: EntryRewrite[]): string {
    const margin = this.margin(columnOf(this.text, entries[0]?.start ?? 0));
    const parts = entries.map(({ start }, index) => {
      const gap = index === 0 ? margin : this.text.slice(entries[index - 1]?.end, start);
      const { text, added = [] } = outcomes[index] ?? {};
      const own = text === undefined ? gap.replace(/(?:\r\n?|\n) *$/, "") : gap + text;
      return own + added.map((entry) => margin + entry).join("");
    });
    return parts.join("").trimStart();
  }

  private entry(entry: WrittenEntry, edit: NodeEdit): string {
    const { text } = this;
    const { start, indicatorEnd, end, step, value } = entry;
    const edited = this.inPlace(value, edit);
    if (edited !== undefined) return text.slice(start, value.start) + edited + text.slice(value.end, end);

    const isItem = typeof step === "number";
    const style = value.form === "block-scalar" && typeof edit.after === "string" ? "BLOCK_LITERAL" : undefined;
    // The value is formatted under a dummy key or dash, which is then cut off, so the real one stays as written.
    const whole = this.format(isItem ? [edit.after] : { k: edit.after }, columnOf(text, start), style);
    const body = whole.slice(isItem ? "-".length : "k:".length);
    const isOnKeyLine = value.form !== "block-scalar" && value.end <= lineEnd(text, indicatorEnd);
    const afterValue = isOnKeyLine ? value.end : indicatorEnd;
    const comment = /^\s+#.*/.exec(text.slice(afterValue, lineEnd(text, afterValue)))?.[0] ?? "";
    const firstLineEnd = lineEnd(body, 0);
    return text.slice(start, indicatorEnd) + body.slice(0, firstLineEnd) + comment + body.slice(firstLineEnd);
  }

  /** Inside brackets, values are edited one by one while the keys or the length stay. */
  private flow(written: WrittenNode, edit: NodeEdit): string {
    const { text } = this;
    const { start, end } = written;
    if (this.isKept(written, edit)) return text.slice(start, end);
    const children = pairEntries(written, edit);
    if (children) {
      const splices = children.map(([child, childEdit]) => ({
        start: child.start - start,
        end: child.end - start,
        text: this.flow(child, childEdit),
      }));
      return spliced(text.slice(start, end), splices);
    }
    if (!this.options.isJson) return formatFlow(edit.after, sharedQuotes([written]));
    const step = /[\r\n]( +)/.exec(text)?.[1]?.length ?? 0;
    const indent = /^ */.exec(text.slice(lineStart(text, start), start))?.[0].length ?? 0;
    return escapeForHelm(stringifyJson(edit.after, step)).replaceAll("\n", this.margin(indent));
  }

  private format(value: Value, column: number, style?: "BLOCK_LITERAL" | QuoteStyle): string {
    const lines = formatYaml(value, { indentLists: this.indentLists, style }).slice(0, -1).split("\n");
    return lines.map((line, i) => (i === 0 ? line : this.margin(line === "" ? 0 : column) + line)).join("");
  }

  private margin(column: number): string {
    return this.options.newline + " ".repeat(column);
  }
}

function formatFlow(value: Value, style: QuoteStyle | undefined): string {
  return formatYaml([value], { flow: true, style }).trim().slice(1, -1);
}

/** The quotes that every string in some nodes has, apart from keys. */
function sharedQuotes(nodes: readonly WrittenNode[]): QuoteStyle | undefined {
  const [style, other] = new Set(nodes.flatMap(stringStyles));
  return style !== undefined && other === undefined ? QUOTE_STYLES.get(style) : undefined;
}

function stringStyles({ node, form, entries }: WrittenNode): string[] {
  if (form !== "scalar" || node.kind !== "scalar") return entries.flatMap(({ value }) => stringStyles(value));
  return typeof resolveScalar(node) === "string" ? [node.style] : [];
}

/** The edit of each value in brackets, if the new value has just the entries that are written there. */
function pairEntries(
  { entries }: WrittenNode,
  { before, after, path }: NodeEdit,
): [WrittenNode, NodeEdit][] | undefined {
  if (entries.length === 0 || !hasEntries(after) || entries.length !== Object.keys(after).length) return undefined;
  const pairs: [WrittenNode, NodeEdit][] = [];
  for (const { step, value } of entries) {
    if (step === undefined || value.form === "missing" || hasTag(value)) return undefined;
    const child = valueAt(after, step);
    if (child === undefined) return undefined;
    pairs.push([value, { before: valueAt(before, step), after: child, path: [...path, step] }]);
  }
  return pairs;
}

function hasEntries(value: Value): value is Values | Value[] {
  return typeof value === "object" && value !== null && Object.keys(value).length > 0;
}

/** A tag such as `!!str` would change the meaning of a new value that is written after it. */
function hasTag({ node, form }: WrittenNode): boolean {
  return form !== "alias" && node.kind === "scalar" && node.tag !== undefined;
}

function holdsAlias({ form, entries }: WrittenNode): boolean {
  return form === "alias" || entries.some(({ value }) => holdsAlias(value));
}
