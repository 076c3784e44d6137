import { textOfBytes } from "../../host/index.js";
import { goQuote, hex, isPrintable } from "../../go/quote.js";
import { toBytes } from "../go/bytes.js";
import type { Directive } from "../go/format-scalar.js";
import { format, sprint } from "../go/format.js";
import { scanFormat } from "../go/printf.js";
import { Float, floatOf, integerOf, isNil, isString, Text, textOf, type GoValue } from "../go/value.js";
import type { TemplateRun } from "../run/run.js";
import { isAbsent, NO_VALUE } from "../typed/absence.js";
import { Fragment, isNullText, isOwnText, NOTHING, OwnText, ownText, Slot } from "../typed/fragment.js";
import { define, variadic, type Builtins } from "./builtin.js";

/** Joins texts. In a conversion the result still knows its parts. */
function concatenate(parts: Text[], run: TemplateRun): string | Text {
  const fragment = new Fragment(parts, run);
  fragment.isComputed = true;
  return run.isTyped ? fragment : fragment.text;
}

export function interleave(parts: Text[], separator: Text): Text[] {
  return parts.flatMap((part, i) => (i === 0 ? [part] : [separator, part]));
}

const own = (text: string, run: TemplateRun): Text => new OwnText(text, run.site.offset);

const printed = (value: GoValue, run: TemplateRun): Text => run.toText(run.isTyped ? value : sprint(value, run));

/** Go puts a space between two operands if neither is a string. */
function print(values: GoValue[], run: TemplateRun): Text[] {
  const isSpaced = (value: GoValue): boolean => !isString(value) && !(run.isTyped && isNil(value));
  return values.flatMap((value, i) => {
    const text = printed(value, run);
    return i > 0 && isSpaced(value) && isSpaced(values[i - 1]) ? [own(" ", run), text] : [text];
  });
}

function quoted(value: GoValue, run: TemplateRun, write = goQuote): Text {
  run.spend(10);
  const isNull = value === null || isNullText(value);
  let datum: string | null | undefined;
  if (isNull) datum = null;
  else if (!isAbsent(value)) datum = sprint(value, run);
  return new Slot("quoted", datum, run.site.offset, () => {
    run.spend(datum?.length ?? 0);
    return isNil(value) ? "" : write(datum ?? "");
  }).madeIn(run);
}

/** A directive that prints its argument unchanged leaves it the datum that it is. */
function formatted(value: GoValue, directive: Directive, run: TemplateRun): Text {
  const { verb, flags, width, precision } = directive;
  if (verb !== "T" && isAbsent(value)) return verb === "q" ? quoted(value, run) : run.toText(value);
  if (verb === "q" && isString(value) && precision === undefined) {
    return quoted(value, run, (text) => format(text, directive, run));
  }
  const isInteger = integerOf(value) !== undefined;
  const suits = verb === "v" || verb === plainVerbOf(value);
  if (suits && flags === "" && (width ?? precision) === undefined) return run.toText(value);
  // A number field may hold an integer, which Helm would have read as a float.
  const isFloatVerb = "eEfFgG".includes(verb) && (isInteger || floatOf(value) !== undefined);
  const text = format(isFloatVerb && isInteger ? new Float(Number(integerOf(value))) : value, directive, run);
  // Digits cannot add structure, and YAML has to see them to make a number of `2.50`.
  return isOwnText(value) || (isFloatVerb && !text.includes(" ")) ? ownText(text, run.site.offset) : run.toText(text);
}

/** The verb that prints a value as `print` does. */
function plainVerbOf(value: GoValue): string {
  if (isString(value)) return "s";
  if (integerOf(value) !== undefined) return "d";
  return typeof value === "boolean" ? "t" : "v";
}

/** A format that the template wrote may be YAML, as in `printf "size: %s" .size`. One from the data is only a string. */
function printf(layout: string | Text, args: GoValue[], run: TemplateRun): string | Text {
  const parts: Text[] = [];
  const isStructure = isOwnText(layout);
  run.spendOnText(textOf(layout).length);
  const literal = (text: string): void => {
    if (text !== "") parts.push(isStructure ? own(text, run) : run.toText(text));
  };
  const argument = (value: GoValue, directive: Directive): void => {
    parts.push(run.isTyped ? formatted(value, directive, run) : run.toText(format(value, directive, run)));
  };
  scanFormat(textOf(layout), args, { literal, argument }, run);
  const result = concatenate(parts, run);
  return isStructure ? result : textOf(result);
}

function escaper(escape: (text: string) => string): Builtins[string] {
  return variadic([], "any", (values, run) => {
    if (run.isTyped && values.every(isAbsent)) return NOTHING;
    const { text } = new Fragment(print(run.isTyped ? values : values.map((value) => value ?? NO_VALUE), run), run);
    run.spend(6 * text.length);
    return escape(text);
  });
}

const HTML_ESCAPES: Record<string, string> = { '"': "&#34;", "'": "&#39;", "&": "&amp;", "<": "&lt;", ">": "&gt;" };

function escapeJs(char: string): string {
  if (`\\'"`.includes(char)) return `\\${char}`;
  return char >= "\x7f" && (char === "\x7f" || isPrintable(char))
    ? char
    : `\\u${hex(char.codePointAt(0) ?? 0, 4).toUpperCase()}`;
}

export const percentEncode = (text: string): string =>
  textOfBytes(toBytes(text), "hex").toUpperCase().replace(/../g, "%$&");

/** Gives each argument that is not nil a text, with spaces between them. */
function spaced(toText: (value: GoValue, run: TemplateRun) => Text): Builtins[string] {
  return variadic([], "any", (values, run) => {
    const [first] = values;
    if (run.isTyped && values.length === 1) return isAbsent(first) ? quoted(first, run) : toText(first, run);
    const parts = values.filter((value) => !isNil(value)).map((value) => toText(value, run));
    if (run.isTyped && parts.length === 0) return NOTHING;
    return concatenate(interleave(parts, own(" ", run)), run);
  });
}

export const printing: Builtins = {
  print: variadic([], "any", (values, run) => concatenate(print(values, run), run)),
  println: variadic([], "any", (values, run) => {
    const parts = values.map((value) => printed(value, run));
    return concatenate([...interleave(parts, own(" ", run)), own("\n", run)], run);
  }),
  printf: variadic(["text"], "any", printf),
  cat: spaced(printed),
  quote: spaced((value, run) => quoted(value, run)),
  squote: spaced((value, run) => new Fragment([own("'", run), printed(value, run), own("'", run)], run)),
  toString: define(["any"], (value, run) => {
    if (value instanceof Text) return value;
    // Charts test for nil by comparing with this text.
    return run.isTyped && isAbsent(value)
      ? new Slot("datum", value, run.site.offset, () => "<nil>")
      : sprint(value, run);
  }),
  html: escaper((text) => text.replace(/["'&<>\0]/g, (char) => HTML_ESCAPES[char] ?? "\ufffd")),
  js: escaper((text) => text.replace(/[\\'"<>&=]|[^ -~]/gu, escapeJs)),
  urlquery: escaper((text) => text.replace(/[^\w.~ -]+/g, percentEncode).replaceAll(" ", "+")),
};
