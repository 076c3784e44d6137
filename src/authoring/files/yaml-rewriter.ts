import { isAlias, isCollection, isMap as isMapNode, isScalar, isSeq, type ParsedNode, visit } from "yaml";
import { stringifyJson } from "../../values/json.js";
import { getOwn, isEqual, isMap, type Value, type Values } from "../../values/value.js";
import { resolveKey } from "../../values/yaml/index.js";
import { escapeForHelm, formatYaml } from "./format-yaml.js";
import { blockEntries, columnOf, type EntrySpan, isBlockScalar, lineEnd, nodeEnd, nodeStart } from "./yaml-spans.js";

/** What becomes of one entry: its new text, or nothing when it goes, and the new entries that follow it. */
interface Outcome {
  text: string | undefined;
  added: string[];
}

/** Works out the new text of nodes, keeping the old text of every part whose value stays. */
export class YamlRewriter {
  private readonly newline: string;
  private readonly indentLists: boolean;

  /** `expandsAliases` writes out every alias, which is needed when what an anchor names has changed. */
  constructor(
    private readonly text: string,
    private readonly options: { isJson: boolean; expandsAliases: boolean },
  ) {
    this.newline = text.includes("\r\n") ? "\r\n" : "\n";
    this.indentLists = !/^( *)[^\s#-].*:\r?\n\1- /m.test(text);
  }

  /** The text that takes the place of a document's top node, from `nodeStart` to `nodeEnd`. */
  root(node: ParsedNode | undefined, before: Value, after: Value): string {
    return (node && this.inPlace(node, before, after)) ?? this.format(after, 0);
  }

  /** Nothing when the new value needs another layout than the old one. */
  private inPlace(node: ParsedNode, before: Value | undefined, after: Value): string | undefined {
    if (this.isKept(node, before, after)) return this.text.slice(nodeStart(this.text, node), nodeEnd(this.text, node));
    const entries = blockEntries(this.text, node);
    if (entries.length > 0) {
      if (!hasEntries(after)) return undefined;
      if (isMap(before) && isMap(after)) return this.blockMap(entries, before, after);
      return Array.isArray(before) && Array.isArray(after) ? this.blockList(entries, before, after) : undefined;
    }
    const isFlow = isCollection(node) && node.items.length > 0;
    if (isFlow || this.options.isJson) return this.flow(node, before, after);
    if (isBlockScalar(node) || hasEntries(after)) return undefined;
    const style = isScalar(node) && typeof before === "string" && node.type !== "PLAIN" ? node.type : undefined;
    const scalar = formatYaml(after, { style }).trimEnd();
    return scalar.includes("\n") ? undefined : scalar;
  }

  private isKept(node: ParsedNode | undefined, before: Value | undefined, after: Value): boolean {
    return isEqual(before, after) && !(this.options.expandsAliases && node && holdsAlias(node));
  }

  private blockMap(entries: EntrySpan[], before: Values, after: Values): string {
    const keys = entries.map(({ key }) => this.keyOf(key));
    const column = columnOf(this.text, entries[0]?.start ?? 0);
    const keepsMerge =
      !this.options.expandsAliases &&
      Object.keys(before).every((key) => keys.includes(key) || Object.hasOwn(after, key));
    const isInherited = (key: string): boolean => keepsMerge && isEqual(getOwn(before, key), getOwn(after, key));
    const newKeys = new Set(Object.keys(after).filter((key) => !keys.includes(key) && !isInherited(key)));

    const outcomes = entries.map((entry, index): Outcome => {
      const key = keys[index];
      const source = this.text.slice(entry.start, entry.end);
      if (key === undefined) return { text: keepsMerge ? source : undefined, added: [] };
      const [old, value] = [getOwn(before, key), getOwn(after, key)];
      if (value !== undefined) return { text: this.entry(entry, old, value), added: [] };
      // The same value under a new key is a rename, which keeps its place and its comments.
      const renamed = [...newKeys].find((name) => this.isKept(entry.value, old, getOwn(after, name) ?? null));
      if (renamed === undefined) {
        // A value that moves into a new object stays below its comments.
        const heir = [...newKeys].find((name) => holds(getOwn(after, name), old));
        if (heir === undefined) return { text: undefined, added: [] };
        newKeys.delete((keys[index] = heir));
        return { text: this.format({ [heir]: getOwn(after, heir) ?? null }, column), added: [] };
      }
      newKeys.delete((keys[index] = renamed));
      const name = formatYaml({ [renamed]: 0 }).slice(0, -" 0\n".length);
      return { text: name + this.text.slice(entry.indicatorEnd, entry.end), added: [] };
    });

    let previous = outcomes.at(-1);
    for (const [key, value] of Object.entries(after)) {
      if (newKeys.has(key)) previous?.added.push(this.format({ [key]: value }, column));
      else previous = outcomes[keys.lastIndexOf(key)] ?? previous;
    }
    return this.join(entries, outcomes);
  }

  /** Items at the end that stay are matched first, so that adding or removing one leaves its neighbours alone. */
  private blockList(entries: EntrySpan[], before: Value[], after: Value[]): string {
    const shorter = Math.min(before.length, after.length);
    let tail = 0;
    while (tail < shorter && isEqual(before.at(-1 - tail), after.at(-1 - tail))) tail++;
    const paired = shorter - tail;
    const outcomes = entries.map((entry, index): Outcome => {
      const fromEnd = before.length - index;
      const value = index < paired ? after[index] : fromEnd <= tail ? after.at(-fromEnd) : undefined;
      return { text: value === undefined ? undefined : this.entry(entry, before[index], value), added: [] };
    });
    const column = columnOf(this.text, entries[0]?.start ?? 0);
    const added = after.slice(paired, after.length - tail).map((item) => this.format([item], column));
    outcomes[paired - 1]?.added.push(...added);
    return [...(paired === 0 ? added : []), this.join(entries, outcomes)].join(this.margin(column));
  }

  /** Comments between entries stay, even beside an entry that goes. */
  private join(entries: EntrySpan[], outcomes: Outcome[]): string {
    const margin = this.margin(columnOf(this.text, entries[0]?.start ?? 0));
    const parts = entries.map(({ start }, index) => {
      const gap = index === 0 ? margin : this.text.slice(entries[index - 1]?.end, start);
      const { text, added = [] } = outcomes[index] ?? {};
      const own = text === undefined ? gap.replace(/\r?\n *$/, "") : gap + text;
      return own + added.map((entry) => margin + entry).join("");
    });
    return parts.join("").trimStart();
  }

  private entry(entry: EntrySpan, before: Value | undefined, after: Value): string {
    const { text } = this;
    const { start, indicatorEnd, end, key, value } = entry;
    if (this.isKept(value, before, after)) return text.slice(start, end);
    const edited = value && value.tag === undefined ? this.inPlace(value, before, after) : undefined;
    if (value && edited !== undefined) {
      return text.slice(start, nodeStart(text, value)) + edited + text.slice(nodeEnd(text, value), end);
    }

    const style = isBlockScalar(value) && typeof after === "string" ? "BLOCK_LITERAL" : undefined;
    const rest = this.format(key ? { k: after } : [after], columnOf(text, start), style);
    const body = rest.slice(key ? "k:".length : "-".length);
    const isOnKeyLine = value && !isBlockScalar(value) && nodeEnd(text, value) <= lineEnd(text, indicatorEnd);
    const afterValue = isOnKeyLine ? nodeEnd(text, value) : indicatorEnd;
    const comment = /^\s+#.*/.exec(text.slice(afterValue, lineEnd(text, afterValue)))?.[0] ?? "";
    const firstLineEnd = lineEnd(body, 0);
    return text.slice(start, indicatorEnd) + body.slice(0, firstLineEnd) + comment + body.slice(firstLineEnd);
  }

  /** Inside brackets, values are edited one by one while the keys or the length stay. */
  private flow(node: ParsedNode, before: Value | undefined, after: Value): string {
    const [start, end] = node.range;
    if (this.isKept(node, before, after)) return this.text.slice(start, end);
    const children = this.flowChildren(node, before, after);
    if (children) {
      let offset = start;
      const parts = children.map(([child, old, value]) => {
        const gap = this.text.slice(offset, child.range[0]);
        offset = child.range[1];
        return gap + this.flow(child, old, value);
      });
      return parts.join("") + this.text.slice(offset, end);
    }
    if (!this.options.isJson) return formatYaml([after], { flow: true }).trim().slice(1, -1);
    const step = /\n( +)/.exec(this.text)?.[1]?.length ?? 0;
    const indent = /^ */.exec(this.text.slice(start - columnOf(this.text, start), start))?.[0].length ?? 0;
    return escapeForHelm(stringifyJson(after, step)).replaceAll("\n", this.margin(indent));
  }

  private flowChildren(
    node: ParsedNode,
    before: Value | undefined,
    after: Value,
  ): [ParsedNode, Value | undefined, Value][] | undefined {
    const children: [ParsedNode, Value | undefined, Value][] = [];
    const add = (child: ParsedNode | null, old: Value | undefined, value: Value | undefined): boolean => {
      if (!child || child.range[0] === child.range[1] || child.tag !== undefined || value === undefined) return false;
      return children.push([child, old, value]) > 0;
    };
    if (isSeq<ParsedNode>(node) && Array.isArray(before) && Array.isArray(after)) {
      const isMatched = before.length === after.length && node.items.every((item, i) => add(item, before[i], after[i]));
      return isMatched ? children : undefined;
    }
    if (!isMapNode<ParsedNode, ParsedNode | null>(node) || !isMap(before) || !isMap(after)) return undefined;
    const isMatched = node.items.every(({ key, value }) => {
      const name = this.keyOf(key);
      return name !== undefined && add(value, getOwn(before, name), getOwn(after, name));
    });
    return isMatched && Object.keys(before).length === Object.keys(after).length ? children : undefined;
  }

  /** The key as Helm reads it, for which `no` is "false". A merge key has none. */
  private keyOf(key: ParsedNode | undefined): string | undefined {
    if (!isScalar(key)) return undefined;
    if (key.type !== "PLAIN") return key.source;
    if (key.source === "<<") return undefined;
    return resolveKey({
      kind: "scalar",
      style: "plain",
      text: key.source ?? "",
      tag: key.tag && "!!str",
      offset: 0,
      end: 0,
    });
  }

  private format(value: Value, column: number, style?: "BLOCK_LITERAL"): string {
    const lines = formatYaml(value, { indentLists: this.indentLists, style }).slice(0, -1).split("\n");
    return lines.map((line, i) => (i === 0 ? line : this.margin(line === "" ? 0 : column) + line)).join("");
  }

  private margin(column: number): string {
    return this.newline + " ".repeat(column);
  }
}

function hasEntries(value: Value): boolean {
  return typeof value === "object" && value !== null && Object.keys(value).length > 0;
}

function holds(map: Value | undefined, value: Value | undefined): boolean {
  return isMap(map) && Object.values(map).some((item) => isEqual(item, value) || holds(item, value));
}

function holdsAlias(node: ParsedNode): boolean {
  let found = isAlias(node);
  visit(node, { Alias: () => void (found = true) });
  return found;
}
