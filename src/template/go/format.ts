import { checkTextLength, type Budget } from "../limits.js";
import { formatFloatVerb, formatInteger, formatString, pad, type Directive } from "./format-scalar.js";
import { floatOf, Int, integerOf, isGoMap, isNil, isNilList, isString, sortedKeys, Struct, Text } from "./value.js";
import { textOf, typeOf, type GoValue } from "./value.js";

const PLAIN: Directive = { verb: "v", flags: "" };

/** A value as `print` writes it. */
export function sprint(value: GoValue, budget: Budget): string {
  if (typeof value === "string") return value;
  if (value instanceof Text) return value.text;
  if (value instanceof Int && value.name !== undefined) return value.name;
  return integerOf(value)?.toString() ?? format(value, PLAIN, budget);
}

/**
 * A value as one directive of `printf` writes it. Where the verb does not suit, Go's complaint is in the text, as in
 * `%!d(string=a)`: https://pkg.go.dev/fmt#hdr-Format_errors
 */
export function format(value: GoValue, directive: Directive, budget: Budget, depth = 0): string {
  const { verb, flags, width = 0, precision = 0 } = directive;
  budget.spend(4 + ((width + precision) >> 2));
  if (verb === "T" && !isNil(value)) return formatString(typeOf(value), { ...directive, verb: "s" }) ?? "";
  const isSource = verb === "v" && flags.includes("#");
  if (isNil(value)) {
    if (depth > 0) return isSource ? "interface {}(nil)" : "<nil>";
    return verb === "v" || verb === "T" ? pad("<nil>", directive) : `%!${verb}(<nil>)`;
  }
  if (!Array.isArray(value) && !isGoMap(value)) {
    const text = formatScalar(value, directive, budget);
    if (text !== undefined) return text;
    const usualText = formatScalar(value, { ...directive, verb: usualVerbOf(value) }, budget);
    return `%!${verb}(${typeOf(value)}=${usualText})`;
  }
  if (isSource && isNilList(value)) return `${typeOf(value)}(nil)`;
  budget.descend(depth, 0);
  let length = 0;
  const inner = (item: GoValue): string => {
    const text = format(item, directive, budget, depth + 1);
    length += text.length;
    checkTextLength(length);
    return text;
  };
  const items = Array.isArray(value)
    ? value.map(inner)
    : sortedKeys(value).map((key) => `${inner(key)}:${inner(value[key])}`);
  budget.spendOnText(length);
  if (isSource) return `${typeOf(value)}{${items.join(", ")}}`;
  return `${Array.isArray(value) ? "" : "map"}[${items.join(" ")}]`;
}

function usualVerbOf(value: GoValue): string {
  if (typeof value === "boolean") return "t";
  if (floatOf(value) !== undefined) return "g";
  return integerOf(value) === undefined ? "s" : "d";
}

function formatScalar(value: GoValue, directive: Directive, budget: Budget): string | undefined {
  if (isString(value) || value instanceof Struct) {
    const text = value instanceof Struct ? value.toString() : textOf(value);
    budget.spend(directive.flags === "" && "sv".includes(directive.verb) ? 0 : 3 * text.length);
    return formatString(text, directive);
  }
  if (typeof value === "boolean") return "tv".includes(directive.verb) ? pad(String(value), directive) : undefined;
  if (value instanceof Int && value.name !== undefined && "svq".includes(directive.verb))
    return formatString(value.name, directive);
  const integer = integerOf(value);
  if (integer !== undefined) return formatInteger(integer, directive);
  budget.spend(directive.verb === "v" && directive.precision === undefined ? 8 : 100);
  return formatFloatVerb(floatOf(value) ?? NaN, directive);
}
