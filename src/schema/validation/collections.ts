import { stringsAt } from "../../values/path.js";
import type { Value, Values } from "../../values/value.js";
import { numberAt } from "../keywords.js";
import type { SchemaNode } from "../types.js";
import { allChecks, type Check, checkInside, fault, invalidInBody, requiredField, showValue } from "./fault.js";

type Compile = (node: SchemaNode) => Check;

export function compileListChecks(node: SchemaNode, compile: Compile): Check<Value[]> | undefined {
  const checkItem = node.items && compile(node.items);
  return allChecks<Value[]>([
    checkItem &&
      ((list, faults) => {
        for (let i = 0; i < list.length; i++) checkInside(i, checkItem, list[i] ?? null, faults);
      }),
    compileSize(node.source, "Items", (list) => list.length),
  ]);
}

export function compileMapChecks(node: SchemaNode, compile: Compile): Check<Values> | undefined {
  const names = stringsAt(node.source, "required");
  return allChecks<Values>([
    compileSize(node.source, "Properties", (map) => Object.keys(map).length),
    node.source.additionalProperties === false && node.properties.size === 0 ? refuseKeys : undefined,
    compileFields(node, compile),
    names.length === 0
      ? undefined
      : (map, faults) => {
          for (const name of names) if (!Object.hasOwn(map, name)) faults.push(requiredField(name));
        },
  ]);
}

function compileFields(node: SchemaNode, compile: Compile): Check<Values> | undefined {
  if (node.properties.size === 0 && !node.additional) return undefined;
  const fields = new Map([...node.properties].map(([key, child]) => [key, compile(child)]));
  const checkOther = node.additional && compile(node.additional);
  return (map, faults) => {
    for (const key in map) {
      const check = fields.get(key) ?? checkOther;
      if (check) checkInside(key, check, map[key] ?? null, faults);
    }
  };
}

const refuseKeys: Check<Values> = (map, faults) => {
  for (const key in map) {
    const describe = (field: string): string =>
      `Invalid value: ${showValue(key)}: ${field}.${key} in body is a forbidden property`;
    faults.push(fault("FieldValueInvalid", describe));
  }
};

function compileSize<T>(
  source: Values,
  of: "Items" | "Properties",
  sizeOf: (value: T) => number,
): Check<T> | undefined {
  const min = numberAt(source, `min${of}`);
  const max = numberAt(source, `max${of}`);
  if (min === undefined && max === undefined) return undefined;
  return (value, faults) => {
    const size = sizeOf(value);
    if (min !== undefined && size < min) {
      faults.push(invalidInBody(size, `should have at least ${min} ${of.toLowerCase()}`));
    }
    if (max !== undefined && size > max) {
      const message = `Too many: ${size}: must have at most ${max} item${max === 1 ? "" : "s"}`;
      faults.push(fault("FieldValueTooMany", () => message));
    }
  };
}
