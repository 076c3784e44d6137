import { CozyschemaError } from "../../errors/errors.js";
import { MAX_NESTING } from "../../values/json.js";
import type { Value } from "../../values/value.js";
import { errorAt, mergedEntries, parseYamlNodes, resolveKey, resolveScalar } from "../../values/yaml/index.js";
import type { MapNode, ScalarNode, YamlNode } from "../../values/yaml/index.js";
import { withEmptyLines } from "./empty-lines.js";
import { markerPattern, type Skeleton } from "./skeleton.js";

/** A slot within a scalar. `stripped` is the indentation that a block scalar takes from its line. */
interface Hole {
  index: number;
  stripped: number;
}

export type ScalarPlan =
  /** `spelling` is set where a string field takes the text as written. */
  | { kind: "constant"; value: Value; spelling: string | undefined }
  | { kind: "slot"; index: number }
  /** No value, but for slots that became comments: those indented `below` its key, and those `level` with it. */
  | { kind: "void"; below: number[]; level: number[]; hasTag: boolean }
  | { kind: "text"; pieces: (string | Hole)[]; node: ScalarNode };

export type EntryPlan =
  /** A key of the template's own: `size: ...`. `spelling` is how it is written, and `key` what YAML makes of that. */
  | { kind: "own"; key: string; spelling: string; value: OutputPlan }
  /** A key with data in it: `{{ $name }}: ...`. */
  | { kind: "data"; key: ScalarPlan; index: number; value: OutputPlan }
  /** A line such as `{{ toYaml .extra | nindent 2 }}`, whose entries join their siblings. */
  | { kind: "spread"; index: number };

/** How to build the result from the slots of any output with the same outline. */
export type OutputPlan =
  ScalarPlan | { kind: "map"; runs: Siblings<EntryPlan>[] } | { kind: "list"; runs: Siblings<ItemPlan>[] };

export type ItemPlan = OutputPlan | { kind: "spread"; index: number };

/** Entries or items that were parsed together. Their slots count from `base`. */
export interface Siblings<Member> {
  base: number;
  members: Member[];
}

/** The plan, or why the skeleton is not YAML. */
export function planSkeleton(skeleton: Skeleton): OutputPlan | CozyschemaError {
  try {
    const [root, extra] = parseYamlNodes(skeleton.text).filter((node) => !isMissing(node));
    return extra === undefined
      ? new Planner(skeleton).root(root)
      : errorAt(skeleton, extra.offset, "it has more than one document");
  } catch (error) {
    if (error instanceof CozyschemaError) return error;
    throw error;
  }
}

class Planner {
  private readonly skeleton: Skeleton;
  private readonly marker: RegExp;

  constructor(skeleton: Skeleton) {
    this.skeleton = skeleton;
    this.marker = markerPattern(skeleton.delimiter);
  }

  root(node: YamlNode | undefined): OutputPlan {
    if (node !== undefined) return this.plan(node, 0);
    return { kind: "void", below: this.commentsAfter(0).map(({ index }) => index), level: [], hasTag: false };
  }

  private plan(node: YamlNode, depth: number): OutputPlan {
    if (node.kind === "scalar") return this.scalar(node);
    if (depth >= MAX_NESTING) {
      throw errorAt(this.skeleton, node.offset, `it nests more than ${MAX_NESTING} deep`, "limit-exceeded");
    }
    if (node.kind === "map") return { kind: "map", runs: [{ base: 0, members: this.entries(node, depth + 1) }] };
    const members = node.items.map((item) => this.spread(item, "l") ?? this.plan(item, depth + 1));
    return { kind: "list", runs: [{ base: 0, members }] };
  }

  private entries(map: MapNode, depth: number): EntryPlan[] {
    const entries = map.entries.map((entry) => this.hideMergedSlot(entry));
    return mergedEntries({ ...map, entries }, this.skeleton).map(({ key, value: node }): EntryPlan => {
      const spread = this.spread(key, "m");
      if (spread !== undefined) return spread;
      const value = this.plan(node, depth);
      const hole = key.kind === "scalar" ? this.pieces(key).find((piece) => typeof piece !== "string") : undefined;
      if (key.kind === "scalar" && hole) return { kind: "data", key: this.scalar(key), index: hole.index, value };
      const name = resolveKey(key, this.skeleton);
      return { kind: "own", key: name, spelling: key.kind === "scalar" ? key.text : name, value };
    });
  }

  /** `<<: {{ toJson .x }}` is a spread by another name. */
  private hideMergedSlot(entry: MapNode["entries"][number]): MapNode["entries"][number] {
    const { key, value } = entry;
    if (key.kind !== "scalar" || key.text !== "<<" || key.style !== "plain" || value.kind !== "scalar") return entry;
    const plan = this.scalar(value);
    let index: number | undefined;
    if (plan.kind === "slot") index = plan.index;
    else if (plan.kind === "void") index = plan.below[0] ?? plan.level[0];
    const { delimiter } = this.skeleton;
    return index === undefined ? entry : { key: { ...key, text: `${delimiter}m${index}${delimiter}` }, value };
  }

  private spread(node: YamlNode, letter: "m" | "l"): { kind: "spread"; index: number } | undefined {
    const { delimiter } = this.skeleton;
    if (node.kind !== "scalar" || node.style !== "plain" || !node.text.startsWith(delimiter + letter)) return undefined;
    const index = Number(node.text.slice(2, -1));
    if (Number.isInteger(index)) return { kind: "spread", index };
    throw errorAt(this.skeleton, node.offset, "what follows a serialized value is indented too far");
  }

  private scalar(node: ScalarNode): ScalarPlan {
    const voids = node.text === "" && node.style === "plain" ? this.voids(node) : undefined;
    if (voids !== undefined) return voids;
    if (!node.text.includes(this.skeleton.delimiter)) return this.constant(node);
    const pieces = this.pieces(node);
    if (node.style === "literal" || node.style === "folded") return this.block(node, pieces);
    const [only] = pieces;
    const isWhole = node.style === "plain" || node.text.startsWith(`${this.skeleton.delimiter}q`);
    if (isWhole && node.tag === undefined && pieces.length === 1 && typeof only === "object") {
      return { kind: "slot", index: only.index };
    }
    return { kind: "text", pieces, node };
  }

  private constant(node: ScalarNode): ScalarPlan {
    const value = resolveScalar(node, this.skeleton);
    const isSpelled = node.style === "plain" && node.tag === undefined && value !== null;
    return { kind: "constant", value, spelling: isSpelled ? node.text : undefined };
  }

  private block(node: ScalarNode, pieces: (string | Hole)[]): ScalarPlan {
    const margin = pieces.find((piece) => typeof piece !== "string")?.stripped ?? 0;
    const text = withEmptyLines(node, margin, this.skeleton);
    if (text === undefined) return { kind: "text", pieces, node };
    const block = { ...node, text };
    return text.includes(this.skeleton.delimiter)
      ? { kind: "text", pieces: this.pieces(block), node }
      : this.constant(block);
  }

  private pieces({ text, style }: ScalarNode): (string | Hole)[] {
    const pieces: (string | Hole)[] = [];
    let end = 0;
    let stripped = 0;
    this.marker.lastIndex = 0;
    for (let match = this.marker.exec(text); match !== null; match = this.marker.exec(text)) {
      const index = Number(match[1] ?? match[2] ?? match[3] ?? match[4] ?? match[5]);
      if (end === 0 && (style === "literal" || style === "folded")) {
        const start = this.skeleton.spans[index]?.start ?? 0;
        stripped = indentationAt(this.skeleton.text, start) - indentationAt(text, match.index);
      }
      if (match.index > end) pieces.push(text.slice(end, match.index));
      pieces.push({ index, stripped });
      end = this.marker.lastIndex;
    }
    if (end < text.length) pieces.push(text.slice(end));
    if (pieces.some((piece) => typeof piece === "string" && piece.includes(this.skeleton.delimiter))) {
      throw errorAt(this.skeleton, 0, "a serialized map is in the middle of a string");
    }
    return pieces;
  }

  /** A missing value, with the slots that stand for it, if any do. An alias is the same node, and so gets the same ones. */
  private voids({ offset, tag }: ScalarNode): ScalarPlan | undefined {
    const line = this.lineBefore(offset);
    const margin = /^ *(?:- +)*/.exec(line)?.[0].length ?? 0;
    const isItem = line.slice(margin) === "-";
    const comments = this.commentsAfter(offset);
    const below = comments.filter(({ column }) => column > margin).map(({ index }) => index);
    // YAML lets a list start in its key's own column. In a dash's column, it would be the next item.
    const level = comments.filter(({ column }) => column === margin && !isItem).map(({ index }) => index);
    return below.length + level.length > 0 || tag === undefined
      ? { kind: "void", below, level, hasTag: tag !== undefined }
      : undefined;
  }

  /** The slots that follow `start` as comments, with at most an anchor and a tag between. */
  private commentsAfter(start: number): { index: number; column: number }[] {
    const { text, delimiter } = this.skeleton;
    const comment = /\s*(?:---\s*)?(?:[&!]\S*\s+){0,2}(#[^\n]*)/y;
    comment.lastIndex = start;
    const slots = [];
    for (let match = comment.exec(text); match !== null; match = comment.exec(text)) {
      const [, line = ""] = match;
      if (!line.startsWith(`#${delimiter}v`)) continue;
      const column = this.lineBefore(comment.lastIndex - line.length).length;
      slots.push({ index: parseInt(line.slice(3), 10), column });
    }
    return slots;
  }

  private lineBefore(offset: number): string {
    // No block is indented this far, and a long line of flow style is not searched again and again.
    const before = this.skeleton.text.slice(Math.max(0, offset - 1000), offset);
    return before.slice(before.lastIndexOf("\n") + 1);
  }
}

function isMissing(node: YamlNode): boolean {
  return node.kind === "scalar" && node.text === "" && node.style === "plain" && node.tag === undefined;
}

function indentationAt(text: string, offset: number): number {
  const start = offset === 0 ? 0 : text.lastIndexOf("\n", offset - 1) + 1;
  let end = start;
  while (text[end] === " ") end++;
  return end - start;
}
