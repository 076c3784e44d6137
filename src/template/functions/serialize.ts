import { CozyschemaError } from "../../errors/errors.js";
import { parseJson } from "../../values/json.js";
import { getOwn, type Value } from "../../values/value.js";
import { parseFirstYamlDocument, writeYaml } from "../../values/yaml/index.js";
import { fail, TemplateFailure } from "../failure.js";
import { joinBytes, toUnicode } from "../go/bytes.js";
import { deepCopy, toPlain } from "../go/copy.js";
import { writeGoJson } from "../go/json.js";
import { isGoMap, kindOf, NIL_LIST, NIL_MAP, Text, textOf, typeOf, type GoValue } from "../go/value.js";
import { ERROR_COST } from "../limits.js";
import type { TemplateRun } from "../run/run.js";
import { isAbsent, standInMap } from "../typed/absence.js";
import { assemble, MalformedOutput } from "../typed/assemble.js";
import { isStringDatum, leavesOf, OwnText, Slot, type SlotForm } from "../typed/fragment.js";
import { define, type Builtin, type Builtins } from "./builtin.js";

/** In a conversion, the value is kept as it is, and is written only if something needs the characters. */
function serializer(form: SlotForm, write: (value: Value) => string, { isStrict = false } = {}): Builtin {
  return define(["any"], (value, run) => {
    run.spend(6);
    const serialize = (datum: GoValue): string => {
      const text = write(isAbsent(datum) ? null : toPlain(datum, form === "json" ? joinBytes : toUnicode, run));
      run.spendOnText(text.length);
      run.spend(text.length >> 2);
      return text;
    };
    if (run.isTyped) return new Slot(form, run.snapshot(value), run.site.offset, serialize).madeIn(run);
    try {
      return serialize(value);
    } catch (error) {
      if (isStrict || !(error instanceof TemplateFailure) || error.code === "limit-exceeded") throw error;
      run.spend(ERROR_COST);
      return "";
    }
  });
}

const withoutFinalBreak = (text: string): string => (text.endsWith("\n") ? text.slice(0, -1) : text);
const yaml = (value: Value): string => withoutFinalBreak(writeYaml(value, { bareMergeKey: true }));
const json = (value: Value): string => writeGoJson(value, { isIndented: false, escapesHtml: true });
const prettyJson = (value: Value): string => writeGoJson(value, { isIndented: true, escapesHtml: true });
const rawJson = (value: Value): string => writeGoJson(value, { isIndented: false, escapesHtml: false });

const JSON_KINDS = { map: "object", slice: "array", string: "string", bool: "bool" };

type ParseResult = { value: GoValue } | { error: string };

/** Data in the template's own text stays data. A string that is data alone is parsed, which is what was asked for. */
function read(source: string | Text, parse: (text: string) => Value, run: TemplateRun): ParseResult {
  try {
    if (source instanceof Text) {
      const leaves = leavesOf(source, run).filter((leaf) => !(leaf instanceof OwnText) || leaf.text.trim() !== "");
      const isOneString =
        leaves.every((leaf) => leaf instanceof OwnText) ||
        (leaves.every((leaf) => leaf instanceof Slot && leaf.form === "datum") && leaves.some(isStringDatum));
      if (!isOneString) return { value: assemble([source], undefined, run) };
    }
    if (parse === parseJson && textOf(source).trim() === "") return { error: "unexpected end of JSON input" };
    run.spend(20 + textOf(source).length);
    const value = parse(textOf(source));
    // Aliases make more of a text than its length shows.
    return { value: deepCopy(value, run) };
  } catch (error) {
    run.spend(ERROR_COST);
    if (error instanceof MalformedOutput) return { error: error.message };
    if (error instanceof CozyschemaError && error.code === "syntax") return { error: error.message };
    throw error;
  }
}

function mismatch(value: GoValue, kind: "map" | "list", isJson: boolean): string {
  const found = getOwn(JSON_KINDS, kindOf(value)) ?? "number";
  const message = `json: cannot unmarshal ${found} into Go value of type ${typeOf(kind === "map" ? {} : [])}`;
  return isJson ? message : `error unmarshaling JSON: while decoding JSON: ${message}`;
}

/**
 * Helm returns an error as a value: `{Error: message}` in place of a map, and `[message]` in place of a list. See
 * `fromYAML` in https://github.com/helm/helm/blob/v4.1.1/pkg/engine/funcs.go.
 */
function parser(kind: "map" | "list", parse: (text: string) => Value): Builtin {
  const isJson = parse === parseJson;
  return define(["text"], (source, run) => {
    const reading = run.isTyped && isAbsent(source) ? { value: undefined } : read(source, parse, run);
    if ("value" in reading) {
      const { value } = reading;
      if (value === undefined) return kind === "map" ? standInMap() : undefined;
      if (value === null && isJson && run.isTyped) return null;
      if (value === null && isJson) return kind === "map" ? NIL_MAP : NIL_LIST;
      if (value === null) return kind === "map" ? {} : [];
      if (kind === "map" ? isGoMap(value) : Array.isArray(value)) return value;
    }
    const error = "error" in reading ? reading.error : mismatch(reading.value, kind, isJson);
    return kind === "map" ? { Error: error } : [error];
  });
}

export const serialization: Builtins = {
  toYaml: serializer("yaml", yaml),
  mustToYaml: serializer("yaml", yaml, { isStrict: true }),
  toYamlPretty: serializer("yaml", (value) =>
    withoutFinalBreak(writeYaml(value, { pretty: true, bareMergeKey: true })),
  ),
  toJson: serializer("json", json),
  mustToJson: serializer("json", json, { isStrict: true }),
  toPrettyJson: serializer("json", prettyJson),
  mustToPrettyJson: serializer("json", prettyJson, { isStrict: true }),
  toRawJson: serializer("json", rawJson, { isStrict: true }),
  mustToRawJson: serializer("json", rawJson, { isStrict: true }),
  fromYaml: parser("map", parseFirstYamlDocument),
  fromYamlArray: parser("list", parseFirstYamlDocument),
  fromJson: parser("map", parseJson),
  fromJsonArray: parser("list", parseJson),
  mustFromJson: define(["text"], (source, run) => {
    if (run.isTyped && isAbsent(source)) return undefined;
    const reading = read(source, parseJson, run);
    return "value" in reading ? reading.value : fail(reading.error);
  }),
};
