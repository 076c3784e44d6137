import type { Location } from "../../errors/errors.js";
import type { Path } from "../../values/path.js";
import { locatePath, parseYamlNodes } from "../../values/yaml/index.js";

/** Finds where a path is written in a values file. */
export function locatorOf(source: { text: string; file: string }): (path: Path) => Location {
  const [root] = parseYamlNodes(source.text, source.file);
  return (path) => (root ? locatePath(root, path, source) : { file: source.file });
}
