// The order of a list after an edit that was made without seeing all of its items, or their order.

import type { Value } from "../../values/value.js";
import { isAscending } from "./match-items.js";
import type { Matches } from "./pairing.js";

/** An item of the result, with where it stood in the whole list and where it stands in the edited one. */
export interface ArrangedItem {
  value: Value;
  inWhole: number | undefined;
  inAfter: number | undefined;
}

/**
 * If the author saw another order and kept it, as one does who sees a list as a map, the stored order stays and new
 * items go last: with `zed amy` stored, the edit from `amy zed` to `amy bob zed` gives `zed amy bob`.
 *
 * Otherwise the edit's order counts, and each hidden item stays behind the item that it followed: with `a HIDDEN b`
 * stored, the edit from `a b` to `b a` gives `b a HIDDEN`. The edit to `c b`, which replaces `a`, gives `c HIDDEN b`.
 */
export function arrange(
  { edited, hidden }: Record<"edited" | "hidden", readonly ArrangedItem[]>,
  { wholeOfBefore, afterOfBefore }: Record<"wholeOfBefore" | "afterOfBefore", Matches>,
): ArrangedItem[] {
  const storedIndex = ({ inWhole }: ArrangedItem): number | undefined => inWhole;
  const keptAnotherOrder = !isAscending(wholeOfBefore) && isAscending(afterOfBefore);
  if (keptAnotherOrder) return sortedBy([...edited, ...hidden], storedIndex);

  // A new item that stands where a removed one stood counts as that one: `c` for `a`, above.
  const replacedIndex = ({ inAfter = -1 }: ArrangedItem): number | undefined =>
    afterOfBefore[inAfter] === undefined ? wholeOfBefore[inAfter] : undefined;
  const inStoredOrder = sortedBy([...edited, ...hidden], (item) => storedIndex(item) ?? replacedIndex(item));

  // The hidden items behind each edited one. Those at the start of the list are behind `undefined`.
  const hiddenBehind = new Map<ArrangedItem | undefined, ArrangedItem[]>();
  let lastEdited: ArrangedItem | undefined;
  for (const item of inStoredOrder) {
    if (item.inAfter !== undefined) lastEdited = item;
    else if (hiddenBehind.has(lastEdited)) hiddenBehind.get(lastEdited)?.push(item);
    else hiddenBehind.set(lastEdited, [item]);
  }
  const atStart = hiddenBehind.get(undefined) ?? [];
  return [...atStart, ...edited.flatMap((item) => [item, ...(hiddenBehind.get(item) ?? [])])];
}

/** Items with no place go last. */
function sortedBy(items: ArrangedItem[], placeOf: (item: ArrangedItem) => number | undefined): ArrangedItem[] {
  const last = Number.MAX_SAFE_INTEGER;
  return items.sort((a, b) => (placeOf(a) ?? last) - (placeOf(b) ?? last));
}
