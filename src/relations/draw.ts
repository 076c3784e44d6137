import { groupBy } from "../values/group-by.js";
import { splitApiVersion } from "../values/names.js";
import type { Component } from "./components.js";
import { qualifiedKind } from "./member.js";
import type { TreeNode } from "./tree.js";

interface Line {
  node: TreeNode;
  /** The index of the line that this one hangs from. */
  above: number | undefined;
  /** The strokes that lead to it in a terminal. */
  strokes: string;
}

/** Rows for a table, the header first. */
export function componentRows(components: readonly Component[], strokes: readonly string[] = []): string[][] {
  const title = titler(components);
  const rows = components.map((it, i) => [(strokes[i] ?? "") + title(it), it.namespace || "-", it.ready, it.reason]);
  return [["OBJECT", "NAMESPACE", "READY", "REASON"], ...rows];
}

export function treeRows(root: TreeNode): string[][] {
  const lines = flatten(root);
  return componentRows(
    lines.map(({ node }) => node),
    lines.map(({ strokes }) => strokes),
  );
}

/** Here and in DOT, arrows point from parent to child, also in a tree of ancestors. */
export function drawMermaid(root: TreeNode, { up = false } = {}): string {
  const escape = (text: string): string =>
    text.replace(/[^A-Za-z0-9 ./-]/gu, (character) => `#${character.codePointAt(0)};`);
  const { labels, arrows } = toGraph(root, up);
  return [
    "flowchart TD",
    ...labels.map((label, i) => `  n${i}["${label.map(escape).join("<br>")}"]`),
    ...arrows.map(([from, to]) => `  n${from} --> n${to}`),
  ].join("\n");
}

export function drawDot(root: TreeNode, { up = false } = {}): string {
  const escape = (text: string): string =>
    text
      .replace(/["\\]/g, "\\$&")
      .replaceAll("&", "&amp;")
      .replace(/\p{Cc}/gu, " ");
  const { labels, arrows } = toGraph(root, up);
  return [
    "digraph tree {",
    "  node [shape=box];",
    ...labels.map((label, i) => `  n${i} [label="${label.map(escape).join("\\n")}"];`),
    ...arrows.map(([from, to]) => `  n${from} -> n${to};`),
    "}",
  ].join("\n");
}

function toGraph(root: TreeNode, isUp: boolean): { labels: string[][]; arrows: number[][] } {
  const lines = flatten(root);
  const title = titler(lines.map(({ node }) => node));
  const state = { True: "ready", False: "not ready", Unknown: "" };
  return {
    labels: lines.map(({ node }) => [title(node), node.namespace, state[node.ready]].filter(Boolean)),
    arrows: lines.flatMap(({ above }, i) => (above === undefined ? [] : [isUp ? [i, above] : [above, i]])),
  };
}

function flatten(root: TreeNode): Line[] {
  const lines: Line[] = [];
  const visit = (line: Line, margin: string): void => {
    const above = lines.push(line) - 1;
    line.node.children.forEach((node, i, { length }) => {
      const isLast = i === length - 1;
      visit({ node, above, strokes: margin + (isLast ? "└─ " : "├─ ") }, margin + (isLast ? "   " : "│  "));
    });
  };
  visit({ node: root, above: undefined, strokes: "" }, "");
  return lines;
}

/** Writes `Kind/name`, with the group where two groups have a kind of that name. */
function titler(components: readonly Component[]): (component: Component) => string {
  const fullKind = ({ apiVersion, kind }: Component): string => qualifiedKind({ ...splitApiVersion(apiVersion), kind });
  const byKind = [...groupBy(components, ({ kind }) => kind)];
  const shared = new Set(byKind.filter(([, same]) => new Set(same.map(fullKind)).size > 1).map(([kind]) => kind));
  return (component) => `${shared.has(component.kind) ? fullKind(component) : component.kind}/${component.name}`;
}
