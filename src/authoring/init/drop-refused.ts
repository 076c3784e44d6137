import { checkSchema } from "../../schema/index.js";
import { INT_OR_STRING, PRESERVE_UNKNOWN } from "../../schema/keywords.js";
import type { SchemaOptions } from "../../schema/types.js";
import { formatPath, mapAt, type Path } from "../../values/path.js";
import type { Values } from "../../values/value.js";

/** Takes out of a schema what `check` objects to, such as a pattern that RE2 lacks. Returns a note on each. */
export function dropRefused(schema: Values, options: SchemaOptions): string[] {
  const notes: string[] = [];
  for (let hasDropped = true; hasDropped;) {
    hasDropped = false;
    for (const { path, message } of checkSchema(schema, options)) {
      const depth = depthOfOwner(path);
      const [owner, keyword] = [mapAt(schema, ...path.slice(0, depth)), path[depth]];
      if (owner === undefined || typeof keyword !== "string" || !Object.hasOwn(owner, keyword)) continue;
      delete owner[keyword];
      // A field without a type must say that it takes anything.
      if (keyword === "type" && owner[INT_OR_STRING] !== true) owner[PRESERVE_UNKNOWN] = true;
      notes.push(`${placeOf(path.slice(0, depth))}: ${keyword} is not kept (${message})`);
      hasDropped = true;
    }
  }
  return notes;
}

/** How many steps of a path lead to the schema of a field. The next step is one of its keywords. */
function depthOfOwner(path: Path): number {
  let depth = 0;
  for (;;) {
    const steps =
      path[depth] === "properties" ? 2 : path[depth] === "items" || path[depth] === "additionalProperties" ? 1 : 0;
    if (steps === 0 || depth + steps >= path.length) return depth;
    depth += steps;
  }
}

export function placeOf(path: Path): string {
  return path.length === 0 ? "at the top" : formatPath(path);
}
