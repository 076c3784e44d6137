import { isGoMap, isNil, isNilList, type Text } from "../go/value.js";
import { checkTextLength, type Budget } from "../limits.js";
import { HOLE, OwnText, Slot, stringSlot } from "./fragment.js";

/**
 * All that the YAML parser's work depends on, of a value in the output:
 *
 *     d  a scalar, or a whole value      e  the empty string, or a null           n  a missing value
 *     q  a value in quotes, or as JSON   v  `toYaml` of a value with no entries   j  a missing value as JSON
 *     m  `toYaml` of a map               l  `toYaml` of a list                    b  the template's own ""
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
      text += leaf.text;
      checkTextLength(text.length);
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
