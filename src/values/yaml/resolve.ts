import { bytesOf, textOfBytes } from "../../host/index.js";
import type { ScalarNode, YamlNode } from "./node.js";
import { formatFloatKey, readFloat, readInteger } from "./numbers.js";
import { errorAt, type YamlSource } from "./source.js";
import { isTimestamp } from "./timestamp.js";

type Scalar = null | boolean | number | bigint | string;

const WORDS = new Map<string, boolean | null>([
  ..."y Y yes Yes YES true True TRUE on On ON".split(" ").map((word) => [word, true] as const),
  ..."n N no No NO false False FALSE off Off OFF".split(" ").map((word) => [word, false] as const),
  ...["", "~", "null", "Null", "NULL"].map((word) => [word, null] as const),
]);
const NUMBER_LIKE = /^[-+.\d][-+.\w]*$/;
const BASE64 = /^[A-Za-z\d+/]*={0,2}$/;

/** What an unquoted text with no tag means. The result may be a number that is not finite. */
export function resolvePlain(text: string): Scalar {
  if (text.length <= 5) {
    const word = WORDS.get(text);
    if (word !== undefined) return word;
  }
  if (text.charCodeAt(0) > 0x39 || !NUMBER_LIKE.test(text)) return text;
  return readInteger(text) ?? readFloat(text) ?? text;
}

/**
 * The value of a scalar, by the rules of YAML 1.1 as Helm has them. With `source`, an error has a place.
 * https://github.com/yaml/go-yaml/blob/v2.4.3/resolve.go
 */
export function resolveScalar(node: ScalarNode, source?: YamlSource): Scalar {
  const value = resolve(node, source);
  if (typeof value === "number" && !Number.isFinite(value)) {
    throw errorAt(source, node.offset, "JSON has no infinity and no NaN; quote this if it is text");
  }
  return value;
}

/** The name that a node has as a key: `on` is "true", and `0x10` is "16". */
export function resolveKey(node: YamlNode, source?: YamlSource): string {
  if (node.kind !== "scalar") throw errorAt(source, node.offset, `a ${node.kind} cannot be a key`);
  const key = resolve(node, source);
  if (typeof key === "string") return key;
  if (key === null) throw errorAt(source, node.offset, "a key cannot be null; quote it if it is text");
  if (typeof key === "bigint" && key >= 2n ** 63n) throw errorAt(source, node.offset, "quote a key this large");
  const isFloat = typeof key === "number" && (node.tag === "!!float" || readInteger(node.text) === undefined);
  return isFloat ? formatFloatKey(key) : String(key);
}

/** Whether a key is the `<<` that merges other maps into its own. */
export function isMergeKey(node: YamlNode): boolean {
  if (node.kind !== "scalar" || node.text !== "<<") return false;
  return node.tag === undefined ? node.style === "plain" : node.tag === "!!merge" || node.tag === "!";
}

function resolve(node: ScalarNode, source: YamlSource | undefined): Scalar {
  if (node.tag === undefined) return node.style === "plain" ? resolvePlain(node.text) : node.text;
  const value = resolveTagged(node.tag, node.text);
  if (value === undefined) throw errorAt(source, node.offset, `this value is not a valid ${node.tag}`);
  return value;
}

function resolveTagged(tag: string, text: string): Scalar | undefined {
  const value = resolvePlain(text);
  switch (tag) {
    case "!!null":
      return value === null ? null : undefined;
    case "!!bool":
      return typeof value === "boolean" ? value : undefined;
    case "!!int":
      return readInteger(text);
    case "!!float":
      return typeof value === "number" || (typeof value === "bigint" && value < 2n ** 63n) ? Number(value) : undefined;
    case "!!timestamp":
      return isTimestamp(text) ? text : undefined;
    case "!!binary":
      return decodeBase64(text.replace(/[\r\n]/g, ""));
    default:
      return text;
  }
}

function decodeBase64(text: string): string | undefined {
  return text.length % 4 === 0 && BASE64.test(text) ? textOfBytes(bytesOf(text, "base64")) : undefined;
}
