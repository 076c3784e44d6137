import { valueAt } from "../../values/path.js";
import { getOwn, isMap, type Value, type Values } from "../../values/value.js";

/** What a `$ref` names in its own document: by a JSON pointer, or by an `$id` or an `$anchor`. */
export function resolveReference(document: Values, reference: string): Value | undefined {
  const [address = "", fragment = ""] = reference.split("#");
  const base = address === "" ? document : findSchema(document, ({ $id }) => $id === address);
  if (fragment !== "" && !fragment.startsWith("/")) {
    return findSchema(base, ({ $id, $anchor }) => $anchor === fragment || $id === `#${fragment}`);
  }
  let target: Value | undefined = base;
  for (const escaped of fragment.split("/").slice(1)) {
    const step = percentDecoded(escaped).replaceAll("~1", "/").replaceAll("~0", "~");
    target = isMap(target) ? getOwn(target, step) : valueAt(target, Number(step));
  }
  return target;
}

function findSchema(value: Value | undefined, isWanted: (schema: Values) => boolean): Values | undefined {
  if (typeof value !== "object" || value === null) return undefined;
  if (isMap(value) && isWanted(value)) return value;
  for (const child of Object.values(value)) {
    const found = findSchema(child, isWanted);
    if (found) return found;
  }
  return undefined;
}

function percentDecoded(text: string): string {
  try {
    return decodeURIComponent(text);
  } catch {
    return text;
  }
}
