import { badRequest } from "../../kube/errors.js";
import { CozyschemaError } from "../../errors/errors.js";
import { parseJson } from "../../values/json.js";
import { formatPath } from "../../values/path.js";
import type { Value } from "../../values/value.js";
import { parseYamlDocuments } from "../../values/yaml/index.js";
import { tooLarge } from "../http/body.js";
import { JSON_TYPE, parseMediaType, unsupportedMediaType, YAML_TYPE } from "../http/media.js";
import type { Call } from "../types.js";

const MAX_DUPLICATES = 100;
const MAX_SMALL_BODY_BYTES = 64 * 1024;
/** Three bytes make an empty map, and the main thread has to receive each value that a worker has read. */
const MAX_VALUES = 300_000;

export interface Decoded {
  value: Value;
  /** What `fieldValidation` objects to in the text itself. */
  strictErrors: string[];
}

export function contentTypeOf({ headers }: Call): string {
  return parseMediaType(headers["content-type"] || JSON_TYPE).type;
}

/** The syntax of a body that is a whole object. */
export function syntaxOf(contentType: string): "json" | "yaml" {
  if (contentType !== JSON_TYPE && contentType !== YAML_TYPE) throw unsupportedMediaType([JSON_TYPE, YAML_TYPE]);
  return contentType === YAML_TYPE ? "yaml" : "json";
}

/** Reads a body that is a small object, such as options, on the main thread. */
export function decodeBody(call: Call, bytes: Buffer): Decoded {
  if (bytes.length > MAX_SMALL_BODY_BYTES) throw tooLarge(`limit is ${MAX_SMALL_BODY_BYTES}`);
  return decodeAs(syntaxOf(contentTypeOf(call)), bytes.toString());
}

export function decodeAs(syntax: "json" | "yaml", text: string): Decoded {
  const value = decodeValue(syntax, text);
  if (countValues(value) > MAX_VALUES) throw tooLarge(`a request may hold at most ${MAX_VALUES} values`);
  const duplicates = syntax === "json" ? duplicateKeys(text) : [];
  return { value, strictErrors: duplicates.map((path) => `duplicate field ${JSON.stringify(path)}`) };
}

function countValues(value: Value): number {
  if (typeof value !== "object" || value === null) return 1;
  return Object.values(value).reduce<number>((count, part) => count + countValues(part), 1);
}

function decodeValue(syntax: "json" | "yaml", text: string): Value {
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
