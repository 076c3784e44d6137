import { diffArrays } from "diff";
import { formatPattern } from "../../../values/path-pattern.js";
import { type Path, valueAt } from "../../../values/path.js";
import type { Value, Values } from "../../../values/value.js";
import { writeYaml } from "../../../values/yaml/index.js";
import { show } from "../../show.js";

const MAX_LINE_LENGTH = 160;
/** How much of a long line is shown before the first character that differs. */
const LEAD_IN = 40;

/** Names a part of a chart's output, with none of its values: `Deployment/web spec.replicas`. */
export function nameManifestPath([object = "objects with random names", ...path]: Path): string {
  return `${object} ${formatPattern(path)}`.trim();
}

/** Says how a part of the manifests changes, given the objects of each render. The content of Secrets is left out. */
export function describeChange(path: Path, renders: { old: readonly Values[]; current: readonly Values[] }): string[] {
  const old = renders.old.map((objects) => valueAt(objects, ...path));
  const current = renders.current.map((objects) => valueAt(objects, ...path));
  const before = old[0];
  const after = current[0];
  const place = nameManifestPath(path);
  if (path.length === 0) return [`${place} are changed`];
  if (path.length === 1 || (place.startsWith("Secret/") && path[1] !== "metadata")) {
    if (before === undefined) return [`${place} is added`];
    return [`${place} is ${after === undefined ? "removed" : "changed"}`];
  }
  const isLongText = (value: Value | undefined): boolean =>
    typeof value === "string" && (value.includes("\n") || value.length > MAX_LINE_LENGTH / 2);
  const areLists = Array.isArray(before) && Array.isArray(after);
  const areTexts = typeof before === "string" && typeof after === "string" && [before, after].some(isLongText);
  if (!areLists && !areTexts) return [`${place}: ${show(before)} becomes ${show(after)}`];
  return [`${place}:`, ...changedLines(old.map(linesOf), current.map(linesOf))];
}

function linesOf(value: Value | undefined): string[] {
  return (typeof value === "string" ? value : writeYaml(value ?? null).trimEnd()).split("\n");
}

function changedLines(old: string[][], current: string[][]): string[] {
  const changes = diffArrays(old[0] ?? [], current[0] ?? [])
    .filter(({ added, removed }) => added || removed)
    .flatMap(({ added, value }) => value.map((line) => ({ added, line })));
  // Lines that are down to chance are left out, unless the change is in one of them.
  const lasting = changes.filter(({ added, line }) => {
    const [own, other] = added ? [current, old] : [old, current];
    const countIn = (lines: string[]): number => lines.filter((each) => each === line).length;
    return Math.min(...own.map(countIn)) > Math.max(...other.map(countIn));
  });
  const shown = lasting.length > 0 ? lasting : changes;
  return shown.map(({ added, line }) => {
    const counterparts = shown.filter((other) => other.added !== added).map((other) => other.line);
    return `  ${added ? "+" : "-"} ${excerpt(line, counterparts)}`;
  });
}

/** The part of a long line where it departs from the most similar of some others. */
function excerpt(line: string, others: readonly string[]): string {
  if (line.length <= MAX_LINE_LENGTH) return line;
  const sharedLength = (other: string): number => {
    let length = 0;
    while (length < line.length && line[length] === other[length]) length++;
    return length;
  };
  const start = Math.max(0, ...others.map((other) => sharedLength(other) - LEAD_IN));
  const end = start + MAX_LINE_LENGTH;
  return `${start > 0 ? "..." : ""}${line.slice(start, end)}${end < line.length ? "..." : ""}`;
}
