import { compileTemplate } from "../../src/template/index.js";
import { CozyschemaError } from "../../src/errors/errors.js";

/** A shape from a sketch: a type's name, `[item]` for a list, or a map of properties in which `*` is any other key. */
export function shapeOf(sketch) {
  const shape = { type: sketch, nullable: false, properties: new Map(), additional: undefined, items: undefined };
  if (Array.isArray(sketch)) return { ...shape, type: "array", items: shapeOf(sketch[0]) };
  if (typeof sketch !== "object") return shape;
  const properties = new Map(Object.entries(sketch).map(([key, inner]) => [key, shapeOf(inner)]));
  return { ...shape, type: "object", properties, additional: properties.get("*") };
}

export const convert = (source, data = {}, sketch = {}) => compileTemplate(source).renderValues(data, shapeOf(sketch));

/** What `work` throws, which must be one of our errors. */
export function failureOf(work) {
  try {
    work();
  } catch (error) {
    if (error instanceof CozyschemaError) return error;
    throw error;
  }
  throw new Error("it did not fail");
}
