import { badRequest } from "../../kube/errors.js";
import { CozyschemaError } from "../../values/errors.js";
import { parseJson } from "../../values/json.js";
import { formatPath } from "../../values/path.js";
import type { Value } from "../../values/value.js";
import { parseYamlDocuments } from "../../values/yaml/index.js";
import { JSON_TYPE, parseMediaType, unsupportedMediaType, YAML_TYPE } from "../http/media.js";
import type { Call } from "../types.js";

const MAX_DUPLICATES = 100;

export interface Decoded {
  value: Value;
  /** What `fieldValidation` objects to in the text itself. */
  complaints: string[];
}

export function contentTypeOf({ headers }: Call): string {
  return parseMediaType(headers["content-type"] || JSON_TYPE).type;
}

/** Reads a body that is an object, in JSON or YAML. */
export function decodeBody(call: Call, bytes: Buffer): Decoded {
  const type = contentTypeOf(call);
  if (type !== JSON_TYPE && type !== YAML_TYPE) throw unsupportedMediaType([JSON_TYPE, YAML_TYPE]);
  return decodeAs(type === YAML_TYPE ? "yaml" : "json", bytes);
}

export function decodeAs(syntax: "json" | "yaml", bytes: Buffer): Decoded {
  const text = bytes.toString();
  const value = decodeValue(syntax, text);
  const duplicates = syntax === "json" ? duplicateKeys(text) : [];
  return { value, complaints: duplicates.map((path) => `duplicate field ${JSON.stringify(path)}`) };
}

export function decodeValue(syntax: "json" | "yaml", text: string): Value {
  try {
    return syntax === "json" ? parseJson(text) : (parseYamlDocuments(text)[0] ?? null);
  } catch (error) {
    throw error instanceof CozyschemaError ? badRequest(`the request body cannot be read: ${error.message}`) : error;
  }
}

/** The paths of the keys that an object repeats, in text that is known to be valid JSON. */
function duplicateKeys(text: string): string[] {
  const duplicates = new Set<string>();
  const open: { keys: Set<string>; step: string | number }[] = [];
  let lastString = "";
  for (let offset = 0; offset < text.length && duplicates.size < MAX_DUPLICATES; offset++) {
    const character = text[offset];
    const inner = open.at(-1);
    if (character === '"') {
      const start = offset++;
      while (text[offset] !== '"') offset += text[offset] === "\\" ? 2 : 1;
      lastString = text.slice(start, offset + 1);
    } else if (character === "{" || character === "[") {
      open.push({ keys: new Set(), step: character === "[" ? 0 : "" });
    } else if (character === "}" || character === "]") {
      open.pop();
    } else if (character === "," && typeof inner?.step === "number") {
      inner.step++;
    } else if (character === ":" && inner !== undefined) {
      inner.step = String(JSON.parse(lastString));
      if (inner.keys.has(inner.step)) duplicates.add(formatPath(open.map(({ step }) => step)));
      inner.keys.add(inner.step);
    }
  }
  return [...duplicates];
}
