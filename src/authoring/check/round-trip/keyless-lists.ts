import { descendants } from "../../../schema/node.js";
import type { SchemaNode } from "../../../schema/types.js";
import { groupBy } from "../../../host/group-by.js";
import { formatPattern, nodeAtPattern, patternOf } from "../../../values/path-pattern.js";
import { type Path, stringsAt } from "../../../values/path.js";
import type { CheckFinding } from "../finding.js";
import type { TripRoute } from "./route.js";

const MAX_FIELDS_NAMED = 3;

/**
 * Warns of the lists whose items have fields that `via` cannot show, and no key. When a client of `via` edits such a
 * list, only the content of its items says whose those fields are.
 */
export function keylessLists(route: TripRoute, hiddenPaths: readonly Path[]): CheckFinding[] {
  const { start, via } = route;
  const { root } = start.compiled;
  if (!via.served) return [];
  const inLists = hiddenPaths.flatMap((path) => {
    const field = patternOf(root, path);
    return path.flatMap((step, index) => (typeof step === "number" ? [{ list: field.slice(0, index), field }] : []));
  });
  return [...groupBy(inLists, ({ list }) => formatPattern(list))].flatMap(([name, entries]): CheckFinding[] => {
    const list = entries[0]?.list ?? [];
    const node = nodeAtPattern(root, list);
    const counterparts = route.fieldsInVia(list).map((field) => nodeAtPattern(via.compiled.root, field));
    if (node === undefined || [node, ...counterparts].some(hasKey)) return [];
    const fields = entries.map(({ field }) => formatPattern(field)).sort();
    const named = fields.slice(0, MAX_FIELDS_NAMED).join(", ") + (fields.length > MAX_FIELDS_NAMED ? " and more" : "");
    const message =
      `${name} has no key, and ${via.name} cannot show ${named}, so an edit through ${via.name} that leaves it open ` +
      "which item is which is refused; give the list x-kubernetes-list-type: map, or its items a required name";
    const place = [...descendants(root)].find((each) => each.node === node)?.path ?? [];
    return [
      { severity: "warning", rule: "list-key", location: start.locate(["schema", ...place]), message, field: name },
    ];
  });
}

function hasKey(node: SchemaNode | undefined): boolean {
  if (node?.type !== "array") return node?.additional !== undefined;
  return node.listType !== "atomic" || stringsAt(node.items?.source, "required").includes("name");
}
