import { INT_OR_STRING } from "../../schema/keywords.js";
import { CozyschemaError } from "../../errors/errors.js";
import { listAt, mapAt, valueAt } from "../../values/path.js";
import { getOwn, isEqual, isMap, setOwn, type Value, type Values } from "../../values/value.js";
import { References } from "./references.js";

/** Definitions that use each other many times over grow exponentially when they are written out. */
const MAX_REFERENCES = 50_000;
const DESCRIPTIVE = ["description", "title", "default", "examples", "$comment", "$id", "$anchor", "$schema"];

/** A schema, with the references that were followed to reach it. */
interface Reached {
  schema: Values;
  trail: readonly Value[];
}

/** Writes out `$ref` and merges `allOf`, one level at a time. A structural schema has neither. */
export class Flattener {
  readonly #references: References;
  readonly #ignoresBesideRef: boolean;
  #followed = 0;

  constructor(document: Values, { ignoresBesideRef }: { ignoresBesideRef: boolean }) {
    this.#ignoresBesideRef = ignoresBesideRef;
    this.#references = new References(document);
  }

  flatten(written: Value | undefined, trail: readonly Value[], note: (text: string) => void): Reached {
    if (!isMap(written)) return { schema: {}, trail };
    const { $ref, ...schema } = written;
    for (const keyword of this.#ignoresBesideRef && $ref !== undefined ? Object.keys(schema) : []) {
      if ([...DESCRIPTIVE, "definitions", "$defs"].includes(keyword)) continue;
      note(`${keyword} is not kept, since Helm ignores it beside $ref`);
      delete schema[keyword];
    }
    // Kubernetes has a form of int-or-string that uses allOf.
    const parts = schema[INT_OR_STRING] === true ? [] : [...listAt(schema, "allOf")];
    if (parts.length > 0) delete schema.allOf;
    if (typeof $ref === "string") {
      const target = this.#references.resolve(written, $ref);
      if (++this.#followed > MAX_REFERENCES) {
        throw new CozyschemaError("limit-exceeded", `the schema follows more than ${MAX_REFERENCES} references`);
      }
      if (target === undefined) note(`$ref ${JSON.stringify($ref)} is not in this file, so anything is accepted`);
      else if (trail.includes(target))
        note(`$ref ${JSON.stringify($ref)} is recursive, so anything is accepted from here`);
      else parts.unshift(target);
    }
    let followed = trail;
    for (const part of parts) {
      const reached = this.flatten(part, [...trail, part], note);
      merge(schema, reached.schema, note);
      followed = [...followed, ...reached.trail.slice(trail.length)];
    }
    return { schema, trail: followed };
  }
}

/** Whether a closed object refuses a key that another part of the same schema names. */
function refusesKeyOf(closed: Values, other: Values): boolean {
  const isRefused = (key: string): boolean => valueAt(closed, "properties", key) === undefined;
  return closed.additionalProperties === false && Object.keys(mapAt(other, "properties") ?? {}).some(isRefused);
}

function merge(schema: Values, part: Values, note: (text: string) => void): void {
  if (refusesKeyOf(schema, part) || refusesKeyOf(part, schema)) {
    note("one part of it forbids keys that another names, and those are now accepted");
  }
  for (const [keyword, value] of Object.entries(part)) {
    const own = getOwn(schema, keyword);
    if (own === undefined) setOwn(schema, keyword, value);
    else if (isEqual(own, value) || DESCRIPTIVE.includes(keyword)) continue;
    else if (keyword === "properties") schema.properties = mergeProperties(mapAt(own) ?? {}, mapAt(value) ?? {});
    else if (keyword === "items") schema.items = { allOf: [own, value] };
    else if (keyword === "required") schema.required = [...new Set([...listAt(own), ...listAt(value)])];
    else if (/^m(in|ax)/.test(keyword) && typeof own === "number" && typeof value === "number") {
      schema[keyword] = keyword.startsWith("min") ? Math.max(own, value) : Math.min(own, value);
    } else note(`${keyword} is given twice, and only the first is kept`);
  }
}

function mergeProperties(own: Values, others: Values): Values {
  const merged = { ...own };
  for (const [name, schema] of Object.entries(others)) {
    const first = getOwn(own, name);
    setOwn(merged, name, first === undefined ? schema : { allOf: [first, schema] });
  }
  return merged;
}
