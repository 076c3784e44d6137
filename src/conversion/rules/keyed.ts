// `key: name`: a map of entries on one side, and a list of items that each hold their key on the other.

import { collectIds, idsOf, listFrom, withIds } from "../../values/item-ids.js";
import { valueAt } from "../../values/path.js";
import { ANY_ITEM, ANY_KEY } from "../../values/path-pattern.js";
import { compareStrings, filterKeys, getOwn, isMap, setOwn, type Value, type Values } from "../../values/value.js";
import { ANY_FIELD, type Field, fieldOfType, withField, withoutField } from "./field.js";

import { type Codec, InexactValue } from "./rule.js";

export interface KeyOptions {
  key: string;
  /** The field of an item that holds the entry, where entries are not objects. */
  value: string | undefined;
}

/** What the entries of a map look like. An object whose entries are all named has no such schema, so one stands in. */
export function entryOf(map: Field): Field {
  const named = [...map.properties.values()];
  if (map.additional !== undefined || named[0] === undefined) return map.additional ?? ANY_FIELD;
  return { ...named[0], properties: new Map(named.flatMap(({ properties }) => [...properties])) };
}

/** To Helm, an entry that is null is one that has been deleted. */
function sortedKeysOfEntries(map: Values): string[] {
  return Object.keys(map)
    .filter((key) => map[key] !== null)
    .sort(compareStrings);
}

export function mapToList({ key, value: valueField }: KeyOptions): Codec {
  const itemOf = (name: string, entry: Value): Values => {
    const item: Values = {};
    setOwn(item, key, name);
    if (valueField !== undefined) setOwn(item, valueField, entry);
    else if (!isMap(entry)) throw new InexactValue("is not a map, so it cannot hold its own key", name);
    else if ((getOwn(entry, key) ?? name) !== name) throw new InexactValue("differs from its entry's key", name, key);
    else for (const field in entry) if (field !== key) setOwn(item, field, entry[field] ?? null);
    return item;
  };
  const indexes = new WeakMap<Values, Map<string, number>>();
  const indexOf = (map: Values, name: string): number | undefined => {
    if (!indexes.has(map)) indexes.set(map, new Map(sortedKeysOfEntries(map).map((each, index) => [each, index])));
    return indexes.get(map)?.get(name);
  };
  return {
    convert(map) {
      if (!isMap(map)) throw new InexactValue("is not a map");
      const items = sortedKeysOfEntries(map).map((name) => ({ value: itemOf(name, map[name] ?? null), from: name }));
      return listFrom(map, items);
    },
    reshape(map, writtenBy) {
      const entry = entryOf(map);
      const item = valueField === undefined ? entry : withField(undefined, [valueField], { ...entry, writtenBy });
      return fieldOfType("array", { items: withField(item, [key], fieldOfType("string", { writtenBy })) });
    },
    followInside([name, ...rest], map) {
      const index = isMap(map) && typeof name === "string" ? indexOf(map, name) : ANY_ITEM;
      if (index === undefined) return undefined;
      return valueField === undefined ? [index, ...rest] : [index, valueField, ...rest];
    },
  };
}

/**
 * An item without the field that `value` names makes no entry. On the way back it is only hidden, and stays in storage.
 * On the way forward the chart would lose it, so it is refused.
 */
export function listToMap({ key, value: valueField }: KeyOptions, { isBack }: { isBack: boolean }): Codec {
  const nameOf = (item: Value | undefined): string | undefined => {
    const name = valueAt(item, key);
    return name === undefined || typeof name === "object" ? undefined : String(name);
  };
  return {
    convert(list) {
      if (!Array.isArray(list)) throw new InexactValue("is not a list");
      const map: Values = {};
      for (const [index, item] of list.entries()) {
        const name = nameOf(item);
        if (name === undefined || !isMap(item)) throw new InexactValue("is needed as a map's key", index, key);
        if (Object.hasOwn(map, name)) throw new InexactValue("is the same as in an earlier item", index, key);
        const entry = valueField === undefined ? filterKeys(item, (field) => field !== key) : getOwn(item, valueField);
        if (entry !== undefined) setOwn(map, name, entry);
        else if (!isBack) throw new InexactValue("is needed as the value of a map's entry", index, valueField ?? "");
      }
      const ids = idsOf(list);
      return withIds(map, ids && collectIds(list.map((item, index) => [nameOf(item) ?? "", ids.get(index)])));
    },
    reshape({ items = ANY_FIELD }) {
      const entry = valueField === undefined ? withoutField(items, [key]) : items.properties.get(valueField);
      return fieldOfType("object", { additional: entry ?? ANY_FIELD });
    },
    followInside([index, field, ...rest], list) {
      const name = (typeof index === "number" ? nameOf(valueAt(list, index)) : undefined) ?? ANY_KEY;
      if (field === undefined || field === key) return [name];
      if (valueField === undefined) return [name, field, ...rest];
      return field === valueField ? [name, ...rest] : undefined;
    },
  };
}
