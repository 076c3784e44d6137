import { checkStructuralSchema } from "../../schema/index.js";
import { INT_OR_STRING, PRESERVE_UNKNOWN } from "../../schema/keywords.js";
import type { SchemaOptions } from "../../schema/types.js";
import { formatPath, mapAt, type Path } from "../../values/path.js";
import type { Values } from "../../values/value.js";

/** Takes out of a schema what `check` objects to, such as a pattern that RE2 lacks. Returns a note on each. */
export function dropRefused(schema: Values, options: SchemaOptions): string[] {
  const notes: string[] = [];
  for (let hasDropped = true; hasDropped;) {
    hasDropped = false;
    for (const { path, message } of checkStructuralSchema(schema, options)) {
      const depth = depthOfOwner(path);
      const owner = mapAt(schema, ...path.slice(0, depth));
      const keyword = path[depth];
      if (owner === undefined || typeof keyword !== "string" || !Object.hasOwn(owner, keyword)) continue;
      delete owner[keyword];
      // A field without a type must say that it takes anything.
      if (keyword === "type" && owner[INT_OR_STRING] !== true) owner[PRESERVE_UNKNOWN] = true;
      notes.push(`${nameSchemaPath(path.slice(0, depth))}: ${keyword} is not kept (${message})`);
      hasDropped = true;
    }
  }
  return notes;
}

/** How many steps of a path lead to the schema of a field. The next step is one of its keywords. */
function depthOfOwner(path: Path): number {
  let depth = 0;
  for (;;) {
    let steps = 0;
    if (path[depth] === "properties") steps = 2;
    else if (path[depth] === "items" || path[depth] === "additionalProperties") steps = 1;
    if (steps === 0 || depth + steps >= path.length) return depth;
    depth += steps;
  }
}

export function nameSchemaPath(path: Path): string {
  return path.length === 0 ? "at the top" : formatPath(path);
}
