import { ANY_ITEM, ANY_KEY, formatPattern, type PathPattern } from "../../values/path-pattern.js";
import { isEqual, type Values } from "../../values/value.js";
import { isInsideField, type FieldLink, type ValueMapping } from "./mapping.js";

/** The rules that carry out one link, with those for its items. `parent` is where the link's keys start. */
export function rulesOfLink({ from, to, mapping }: FieldLink, parent: PathPattern = []): Values[] {
  return mapping ? rulesOf(mapping, { from: [...parent, ...from.keys], to: [...parent, ...to.keys] }) : [];
}

/**
 * Links in an order in which rules can run: a field leaves its place before another moves there. Fields that wait for
 * each other, as in a swap, have no such order. They are the `rest`, with any list or map whose items hold such fields.
 */
export function inRuleOrder(links: readonly FieldLink[]): { ordered: FieldLink[]; rest: FieldLink[] } {
  const ordered: FieldLink[] = [];
  let waiting = links.filter(({ mapping }) => mapping !== undefined);
  const isInTheWay = (link: FieldLink, other: FieldLink): boolean =>
    other !== link && (isInsideField(other.from, link.to) || isInsideField(link.to, other.from));
  for (;;) {
    const ready = waiting.filter((link) => hasOrder(link.mapping) && !waiting.some((other) => isInTheWay(link, other)));
    if (ready.length === 0) return { ordered, rest: waiting };
    ordered.push(...ready);
    waiting = waiting.filter((link) => !ready.includes(link));
  }
}

function hasOrder(mapping: ValueMapping | undefined): boolean {
  if (mapping?.kind === "object") return inRuleOrder(mapping.links).rest.length === 0;
  return mapping === undefined || !("item" in mapping) || hasOrder(mapping.item);
}

function rulesOf(mapping: ValueMapping, { from, to }: { from: PathPattern; to: PathPattern }): Values[] {
  const source = formatPattern(from);
  const target = formatPattern(to);
  const move = (options: Values = {}): Values[] => {
    const isNeeded = source !== target || mapping.kind === "scalar" || !isEqual(options, {});
    return isNeeded ? [{ move: source, ...(source !== target && { to: target }), ...options }] : [];
  };
  const inPlace = (item: ValueMapping, path: PathPattern): Values[] => rulesOf(item, { from: path, to: path });
  switch (mapping.kind) {
    case "same":
      return move();
    case "scalar":
      return move(mapping.units && { unit: [...mapping.units] });
    case "options":
      return move(mapping.options);
    case "object":
      return [...move(), ...inRuleOrder(mapping.links).ordered.flatMap((link) => rulesOfLink(link, to))];
    case "list":
    case "map":
      return [...move(), ...inPlace(mapping.item, [...to, mapping.kind === "list" ? ANY_ITEM : ANY_KEY])];
    case "map-to-list":
    case "list-to-map": {
      const { keyField, valueField, item } = mapping;
      const reshape = move({ key: keyField, ...(valueField !== undefined && { value: valueField }) });
      // Entries are edited while they are in the map, where no field of theirs can clash with the key.
      return mapping.kind === "map-to-list"
        ? [...inPlace(item, [...from, ANY_KEY]), ...reshape]
        : [...reshape, ...inPlace(item, [...to, ANY_KEY])];
    }
  }
}
