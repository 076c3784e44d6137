import { childSchemas, PRESERVE_UNKNOWN } from "../../schema/keywords.js";
import { clone, type Values } from "../../values/value.js";

/**
 * In JSON Schema an object takes keys that it does not name, unless `additionalProperties` forbids them. A structural
 * schema drops such keys unless it is marked. This gives a copy with that mark on each object that is open.
 */
export function withOpenObjects(schema: Values): Values {
  return changeObjects(clone(schema), (object) => {
    if (object.additionalProperties === undefined) object[PRESERVE_UNKNOWN] = true;
  });
}

/** A copy without those marks, which says the same to Helm. */
export function withoutOpenMarks(schema: Values): Values {
  return changeObjects(clone(schema), (object) => delete object[PRESERVE_UNKNOWN]);
}

function changeObjects(schema: Values, change: (object: Values) => void): Values {
  if (schema.properties !== undefined) change(schema);
  for (const child of childSchemas(schema)) changeObjects(child.schema, change);
  return schema;
}
