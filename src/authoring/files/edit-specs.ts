import { mapAt } from "../../values/path.js";
import { isMap, type Values } from "../../values/value.js";
import { editYaml } from "./edit-yaml.js";

/** Edits the `spec` of each ApplicationSchema in a file's text, keeping its comments. */
export function editSpecs(text: string, file: string, edit: (spec: Values) => Values): string {
  return editYaml(
    text,
    (document) => (isMap(document) ? { ...document, spec: edit(mapAt(document, "spec") ?? {}) } : document),
    file,
  );
}
