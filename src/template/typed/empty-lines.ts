import { parseYamlNodes, type ScalarNode } from "../../values/yaml/index.js";
import { markerPattern, type Skeleton } from "./skeleton.js";

const HEADER = /([|>])\d?([-+]?).*\r?\n/;
const RARE_BREAK = /[\x85\u2028\u2029]|\r(?!\n)/;
const TRAILING_BREAKS = /(?: *\r?\n)*/y;

/**
 * The content of a block scalar in which a line holds only empty values, or `undefined` if none does. YAML folds and
 * chomps such a line as an empty one, which its markers hid from the parser, so the block is read again without them.
 * `margin` is the block's indentation.
 */
export function withEmptyLines(node: ScalarNode, margin: number, skeleton: Skeleton): string | undefined {
  const { text, delimiter, spans } = skeleton;
  const marker = markerPattern(delimiter);
  const holeKindOf = (written: string): string => spans[Number(/\d+/.exec(written)?.[0])]?.kind ?? "";
  // Whether a part is blank but for the holes of some kinds, which `HoleKind` names.
  const isBlankWithout = (kinds: RegExp, part: string): boolean => {
    const rest = part.replace(marker, (written) => (kinds.test(holeKindOf(written)) ? "" : written));
    return /^[ \n]*$/.test(rest);
  };
  const source = text.slice(node.offset, node.end);
  const header = HEADER.exec(source);
  if (header === null || RARE_BREAK.test(source)) return undefined;
  const lines = source.slice(header.index + header[0].length).split(/\r?\n/);
  // A block that is one value, or missing values alone, may stand for null or for no field at all.
  if (lines.length === 1 || isBlankWithout(/n/, node.text)) return undefined;
  const emptied = lines.map((line) => (isBlankWithout(/[enb]/, line) ? line.replace(marker, "") : line));
  if (emptied.every((line, i) => line === lines[i])) return undefined;

  TRAILING_BREAKS.lastIndex = node.end;
  const breaks = TRAILING_BREAKS.exec(text)?.[0].replaceAll(" ", "") ?? "";
  const body = emptied.map((line) => ` ${line.slice(margin)}`).join("\n");
  // As the item of a list, with its indentation stated as 1, the block can be parsed alone.
  const [list] = parseYamlNodes(`- ${header[1]}1${header[2]}\n${body}${breaks}`);
  const block = list?.kind === "list" ? list.items[0] : undefined;
  return block?.kind === "scalar" ? block.text : undefined;
}
