import { isGoMap, isNil, isNilList, type Text } from "../go/value.js";
import { checkTextLength, type Budget } from "../limits.js";
import { HOLE, OwnText, Slot, stringSlot } from "./fragment.js";

/**
 * All that the YAML parser's work depends on, of a value in the output:
 * `d` a scalar or a whole value, `q` one in quotes, `m` and `l` a block map and list, `e` the empty string,
 * `v` a serialized value with no entries, `n` a missing value, `j` one as JSON, and `b` an empty string literal.
 */
type HoleKind = "d" | "q" | "m" | "l" | "e" | "v" | "n" | "j" | "b";

/** An output with its data taken out. */
interface Outline {
  /** The template's own text, with `HOLE` and a `HoleKind` for each slot. */
  text: string;
  slots: Slot[];
}

export function outline(leaves: readonly Text[], budget: Budget): Outline {
  let text = "";
  const slots: Slot[] = [];
  for (const leaf of leaves) {
    if (leaf instanceof OwnText && leaf.text !== "") {
      checkTextLength((text += leaf.text).length);
      budget.spend(leaf.parseCost);
    } else if (leaf instanceof Slot) {
      text += HOLES[holeKind(leaf, budget)];
      slots.push(leaf);
    } else if (leaf instanceof OwnText) {
      text += HOLES.b;
      slots.push(EMPTY_LITERAL);
    } else {
      text += HOLES.d;
      slots.push(stringSlot(leaf.text, 0));
    }
  }
  // The price is the same whether or not the plan is cached, so that a template fails either always or never.
  budget.spend(50 + 6 * slots.length);
  return { text, slots };
}

export const EMPTY_LITERAL = stringSlot("", 0);

export const HOLES: Record<HoleKind, string> = {
  d: `${HOLE}d`,
  q: `${HOLE}q`,
  m: `${HOLE}m`,
  l: `${HOLE}l`,
  e: `${HOLE}e`,
  v: `${HOLE}v`,
  n: `${HOLE}n`,
  j: `${HOLE}j`,
  b: `${HOLE}b`,
};

function holeKind({ form, value, isNothing }: Slot, budget: Budget): HoleKind {
  if (isNothing) return form === "json" ? "j" : "n";
  if (form === "datum") return value === "" || value === null ? "e" : "d";
  if (form !== "yaml") return "q";
  if (isNil(value) || isNilList(value)) return "v";
  if (Array.isArray(value)) return value.length > 0 ? "l" : "v";
  if (!isGoMap(value)) return "d";
  const { length } = Object.keys(value);
  budget.spend(length);
  return length > 0 ? "m" : "v";
}
