import { descendants } from "../../../schema/node.js";
import type { SchemaNode } from "../../../schema/types.js";
import { canonicalJson } from "../../../values/json.js";

const MAX_CONSTANTS = 60;
/** Lists and maps reach this size without a hint. It is past ten, where sorting positions as text goes wrong. */
const LONG_SIZE = 12;
/** A larger number in a template is a port or a unit, and seldom a limit on the size of a list. */
const MAX_TEMPLATE_SIZE = 256;
const MAX_SCHEMA_SIZE = 1024;

/** Strings for a conversion that parses amounts, which would refuse nearly all the others. */
const AMOUNTS = [
  { mention: /duration/i, examples: ["5m", "0s", "90s", "1h30m", "1m0s", "1500ms", "-1s"] },
  { mention: /quantity/i, examples: ["1Gi", "1024Mi", "1G", "500m", "1.5Gi", "2"] },
];

/** What a conversion treats in a special way. A value at or just past such a constant takes another branch. */
export interface Hints {
  strings: string[];
  integers: number[];
  /** Of strings. */
  lengths: number[];
  /** Of long lists and maps. */
  sizes: number[];
}

/** The hints for values of the schema `own`, which these templates convert to the schema `other` and back. */
export function hintsFor(templates: readonly string[], own: SchemaNode, other: SchemaNode): Hints {
  const { strings, integers } = constantsIn(templates);
  const newLimits = (...keywords: string[]): number[] => {
    const shared = limitsIn(own, keywords);
    return [...new Set([...limitsIn(other, keywords)].flatMap(([place, limit]) => (shared.has(place) ? [] : [limit])))];
  };
  const sizes = [
    ...integers.filter((size) => size <= MAX_TEMPLATE_SIZE + 1),
    ...newLimits("maxItems", "maxProperties").flatMap((limit) => (limit <= MAX_SCHEMA_SIZE ? [limit + 1] : [])),
  ];
  return {
    strings: [
      ...strings,
      ...AMOUNTS.flatMap(({ mention, examples }) => (mention.test(templates.join()) ? examples : [])),
    ],
    integers: [...integers, ...newLimits("minimum", "maximum").filter(Number.isSafeInteger).flatMap(withNeighbours)],
    lengths: [...integers.filter((length) => length > LONG_SIZE), ...newLimits("maxLength").map((limit) => limit + 1)],
    sizes: [LONG_SIZE, ...new Set(sizes.filter((size) => size > LONG_SIZE))],
  };
}

/** The strings and integers that templates or CEL rules mention. */
export function constantsIn(sources: readonly string[]): Pick<Hints, "strings" | "integers"> {
  const text = sources.join("\n");
  const strings = [...text.matchAll(/"([^"\\\n]{1,40})"|'([^'\\\n]{1,40})'/g)].map(
    (match) => match[1] ?? match[2] ?? "",
  );
  const integers = [...text.matchAll(/(?<![\w.])-?\d{1,15}\b/g)].map(([digits]) => Number(digits));
  return {
    strings: [...new Set(strings)].slice(0, MAX_CONSTANTS),
    integers: [...new Set(integers)].slice(0, MAX_CONSTANTS).flatMap(withNeighbours),
  };
}

function withNeighbours(integer: number): number[] {
  return [integer, integer - 1, integer + 1];
}

/** Each limit by a text that is the same for the same limit on the same field. */
function limitsIn(root: SchemaNode, keywords: readonly string[]): Map<string, number> {
  const limits = new Map<string, number>();
  for (const { node, path } of descendants(root)) {
    for (const keyword of keywords) {
      const limit = node.source[keyword];
      if (typeof limit === "number") limits.set(canonicalJson([...path, keyword, limit]), limit);
    }
  }
  return limits;
}
