import type { ScalarNode } from "../../values/yaml/index.js";
import { checkTextLength, type Budget } from "../limits.js";
import type { Slot } from "./fragment.js";

/** A scalar's own text, or a slot in it with the indentation that the scalar takes from the slot's line. */
export type Piece = string | { slot: Slot; stripped: number };

const isEmpty = (piece: Piece): boolean =>
  typeof piece === "object" && (piece.slot.isNothing || (piece.slot.form === "datum" && piece.slot.value === ""));

/** A plain scalar cannot start or end with white space, so the template's own goes with an empty value next to it. */
export function trimPlain(pieces: Piece[]): Piece[] {
  if (!pieces.some(isEmpty)) return pieces;
  const isBlank = (piece: Piece): boolean => (typeof piece === "string" ? !/[^ \t\n]/.test(piece) : isEmpty(piece));
  const first = pieces.findIndex((piece) => !isBlank(piece));
  if (first < 0) return pieces.filter((piece) => typeof piece !== "string");
  const kept = pieces.slice(first, pieces.findLastIndex((piece) => !isBlank(piece)) + 1);
  return kept.map((piece, i) => {
    if (typeof piece !== "string") return piece;
    const started = i === 0 ? piece.replace(/^[ \t\n]+/, "") : piece;
    return i === kept.length - 1 ? started.replace(/(?<![ \t\n])[ \t\n]+$/, "") : started;
  });
}

/** The string of a scalar that holds slots. It is `undefined` or null if that is all they hold. */
export function fillText(pieces: Piece[], style: ScalarNode["style"], budget: Budget): string | null | undefined {
  const isBlock = style === "literal" || style === "folded";
  // The line break that ends a block is no content, and never adds to one that the data ends in.
  const content = isBlock && pieces.at(-1) === "\n" ? pieces.slice(0, -1) : pieces;
  const isMissing = (piece: Piece): boolean =>
    typeof piece === "string" ? isBlock && !/[^ \n]/.test(piece) : piece.slot.isNothing;
  if (content.every(isMissing)) return undefined;
  const [only] = content;
  if (content.length === 1 && typeof only === "object" && only.slot.form === "datum" && only.slot.value === null)
    return null;
  let text = "";
  for (const piece of content) {
    text += typeof piece === "string" ? piece : slotText(piece.slot, style, piece.stripped);
    checkTextLength(text.length);
  }
  budget.spendOnText(text.length);
  return content === pieces || text === "" || text.endsWith("\n") ? text : `${text}\n`;
}

function slotText(slot: Slot, style: ScalarNode["style"], stripped: number): string {
  // JSON in a string has no way to leave a value out.
  if (slot.isNothing) return slot.form === "json" && style !== "plain" ? "null" : "";
  const isBlock = style === "literal" || style === "folded";
  const text = slot.textAt(isBlock ? slot.margin - stripped : 0);
  if (slot.form === "datum" || style === "literal") return text;
  if (!isBlock) return text.replace(/\n */g, " ");
  const lines = text.split("\n");
  // A folded block joins two lines with a space, unless one of them is indented or empty.
  const isFlush = (i: number): boolean => /^[^ \t]/.test(lines[i] ?? "");
  const breakBefore = (i: number): string => (isFlush(i - 1) && isFlush(i) ? " " : "\n");
  return lines.map((line, i) => (i === 0 ? line : breakBefore(i) + line)).join("");
}
