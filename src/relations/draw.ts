import { groupBy } from "../host/group-by.js";
import { splitApiVersion } from "../apimachinery/names.js";
import type { Component } from "./components.js";
import { qualifiedKind } from "./member.js";
import type { TreeNode } from "./tree.js";

interface Line {
  node: TreeNode;
  /** The index of the line that this one hangs from. */
  above: number | undefined;
  /** The branches that lead to it in a terminal. */
  prefix: string;
}

/** Rows for a table, the header first. */
export function componentRows(components: readonly Component[], prefixes: readonly string[] = []): string[][] {
  const title = createTitleWriter(components);
  const rows = components.map((component, index) => {
    const { namespace, ready, reason } = component;
    return [(prefixes[index] ?? "") + title(component), namespace || "-", ready, reason];
  });
  return [["OBJECT", "NAMESPACE", "READY", "REASON"], ...rows];
}

export function treeRows(root: TreeNode): string[][] {
  const lines = flatten(root);
  return componentRows(
    lines.map(({ node }) => node),
    lines.map(({ prefix }) => prefix),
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
  const title = createTitleWriter(lines.map(({ node }) => node));
  const state = { True: "ready", False: "not ready", Unknown: "" };
  const labels = lines.map(({ node }) => [title(node), node.namespace, state[node.ready]].filter(Boolean));
  const arrows = lines.flatMap(({ above }, index) => {
    if (above === undefined) return [];
    return [isUp ? [index, above] : [above, index]];
  });
  return { labels, arrows };
}

function flatten(root: TreeNode): Line[] {
  const lines: Line[] = [];
  const visit = (line: Line, margin: string): void => {
    const above = lines.length;
    lines.push(line);
    line.node.children.forEach((node, i, { length }) => {
      const isLast = i === length - 1;
      visit({ node, above, prefix: margin + (isLast ? "└─ " : "├─ ") }, margin + (isLast ? "   " : "│  "));
    });
  };
  visit({ node: root, above: undefined, prefix: "" }, "");
  return lines;
}

/** Writes `Kind/name`, with the group where two groups have a kind of that name. */
function createTitleWriter(components: readonly Component[]): (component: Component) => string {
  const fullKind = ({ apiVersion, kind }: Component): string => qualifiedKind({ ...splitApiVersion(apiVersion), kind });
  const ambiguous = new Set<string>();
  for (const [kind, namesakes] of groupBy(components, (component) => component.kind)) {
    if (new Set(namesakes.map(fullKind)).size > 1) ambiguous.add(kind);
  }
  return (component) => `${ambiguous.has(component.kind) ? fullKind(component) : component.kind}/${component.name}`;
}
