import { unescapeLetter } from "../../go/quote.js";
import { isSet } from "../keywords.js";
import type { SchemaNode } from "../types.js";

const STEP = /\.('(?:[^'\\]|\\.)*'|[^.[\]]+|.)|\['((?:[^'\\]|\\[abfnrtv'\\])*)'\]/y;

/** Adds a property to a field path as errors show it. */
export function childField(field: string, name: string): string {
  return field === "" ? name : `${field}.${name}`;
}

/**
 * Turns a rule's `fieldPath`, such as `.a['b.c']`, into the form that errors show. Gives nothing if it is malformed,
 * or leads anywhere but through the properties and maps of the schema.
 */
export function resolveFieldPath(fieldPath: string, start: SchemaNode): string | undefined {
  let node: SchemaNode | undefined = start;
  let field = "";
  for (STEP.lastIndex = 0; STEP.lastIndex < fieldPath.length;) {
    const [, plain, quoted] = STEP.exec(fieldPath) ?? [];
    const key = plain ?? quoted?.replace(/\\(.)/g, (_, letter: string) => unescapeLetter(letter));
    if (key === undefined || node === undefined) return undefined;
    const isProperty: boolean = node.properties.size > 0;
    field = isProperty ? childField(field, key) : `${field}[${key}]`;
    if (isProperty ? !node.properties.has(key) : !isSet(node.source, "additionalProperties")) return undefined;
    node = isProperty ? node.properties.get(key) : node.additional;
  }
  return field;
}
