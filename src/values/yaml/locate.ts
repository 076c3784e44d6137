import type { Location } from "../../errors/errors.js";
import type { Path } from "../path.js";
import type { YamlNode } from "./node.js";
import { resolveKey } from "./resolve.js";
import { locateIn, type YamlSource } from "./source.js";
import { mergedEntries } from "./values.js";

/** The node at a path, if the document has one there. */
export function nodeAt(root: YamlNode, path: Path): YamlNode | undefined {
  return path.reduce<YamlNode | undefined>((node, step) => node && childOf(node, step)?.value, root);
}

/** Where a path is written: at its key or list item, or at the nearest parent that the document has. */
export function locatePath(root: YamlNode, path: Path, source: YamlSource): Location {
  let node = root;
  let offset = root.offset;
  for (const step of path) {
    const child = childOf(node, step);
    if (!child) break;
    node = child.value;
    offset = child.key.offset;
  }
  return locateIn(source, offset);
}

function childOf(node: YamlNode, step: string | number): { key: YamlNode; value: YamlNode } | undefined {
  if (node.kind === "map") return mergedEntries(node).findLast(({ key }) => resolveKey(key) === String(step));
  const item = node.kind === "list" && typeof step === "number" ? node.items[step] : undefined;
  return item && { key: item, value: item };
}
