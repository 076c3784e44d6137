import { HOLE } from "./fragment.js";
import type { OutputPlan } from "./plan.js";

/*
 * A loop over items with optional fields gives a new outline nearly every time, though its items repeat. So an outline
 * in block style is cut into sibling blocks, each of which goes through the YAML parser on its own, once. That is
 * sound because a block that leans on its neighbours (an open quote or bracket, an alias) does not parse alone.
 */

/** The first line with content: its indentation, and the dash if it is a list's item. */
const FIRST_LINE = /^(?:[ \t]*(?:#.*)?\n){0,50}( *)(?:(- )|[\w"']|\0[dqm])/;
const HEADER = /^\n* *[\w.-]+: *\n/;
/** Document markers, directives, and a line break that `.` does not stop at. */
const BEYOND_BLOCKS = /^(?:---|\.\.\.|%)|\x85/m;

export const mayBeCut = (outline: string): boolean => !BEYOND_BLOCKS.test(outline);

/** The plan of an outline, from the plans of its blocks. It is `undefined` where the whole has to be parsed. */
export function planByBlocks(
  outline: string,
  planOf: (block: string) => OutputPlan | undefined,
): OutputPlan | undefined {
  const [first, margin, dash] = FIRST_LINE.exec(outline) ?? [];
  if (first === undefined || margin === undefined) return undefined;
  const blocks = cut(outline, first.length, margin, dash !== undefined);
  if (blocks.length === 1) return planUnderKey(outline, margin.length, planOf);

  const map: OutputPlan = { kind: "map", runs: [] };
  const list: OutputPlan = { kind: "list", runs: [] };
  let base = 0;
  for (const block of blocks) {
    const plan = planOf(block);
    if (plan?.kind === "map" && dash === undefined) {
      for (const run of plan.runs) map.runs.push({ base: base + run.base, members: run.members });
    } else if (plan?.kind === "list" && dash !== undefined) {
      for (const run of plan.runs) list.runs.push({ base: base + run.base, members: run.members });
    } else {
      return undefined;
    }
    // The next block's slots are numbered on from this one's.
    for (let i = block.indexOf(HOLE); i >= 0; i = block.indexOf(HOLE, i + 1)) base++;
  }
  return dash === undefined ? map : list;
}

const STARTS_ENTRY = /[\w"']|\0[dqm]/y;

/** Cuts an outline before each line that starts a sibling: an entry, or with `isList` an item, at the same margin. */
function cut(outline: string, from: number, margin: string, isList: boolean): string[] {
  const lineStart = isList ? `\n${margin}- ` : `\n${margin}`;
  const blocks: string[] = [];
  let start = 0;
  for (let i = outline.indexOf(lineStart, from); i >= 0; i = outline.indexOf(lineStart, i + 1)) {
    STARTS_ENTRY.lastIndex = i + lineStart.length;
    if (!isList && (outline[STARTS_ENTRY.lastIndex] === " " || !STARTS_ENTRY.test(outline))) continue;
    blocks.push(outline.slice(start, i + 1));
    start = i + 1;
  }
  blocks.push(outline.slice(start));
  return blocks;
}

/** A key on a line of its own, with a block map or list below it. */
function planUnderKey(
  outline: string,
  column: number,
  planOf: (block: string) => OutputPlan | undefined,
): OutputPlan | undefined {
  const header = HEADER.exec(outline)?.[0];
  if (header === undefined) return undefined;
  const rest = outline.slice(header.length);
  const [, margin, dash] = FIRST_LINE.exec(rest) ?? [];
  if (margin === undefined || margin.length < (dash === undefined ? column + 1 : column)) return undefined;
  const head = planOf(header);
  const value = planOf(rest);
  const entry = head?.kind === "map" ? head.runs[0]?.members[0] : undefined;
  if (entry?.kind !== "own" || (value?.kind !== "map" && value?.kind !== "list")) return undefined;
  return { kind: "map", runs: [{ base: 0, members: [{ ...entry, value }] }] };
}
