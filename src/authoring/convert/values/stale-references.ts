import { formatPattern, holds, isWithin } from "../../../values/path-pattern.js";
import { formatPath } from "../../../values/path.js";
import type { Values } from "../../../values/value.js";
import type { ValueProblem } from "../../value-faults.js";
import { valuesReferences } from "../../values-references.js";
import { leafValuesOf } from "../paths.js";
import type { ValuesConversion } from "./migrate-values.js";
import { signsOf } from "./version-signs.js";

/**
 * Many charts run a value through `tpl`, so a text such as `{{ .Values.ports.web.port }}` may read a field that moves.
 * The text is the user's and is never changed, so this finds those that they must edit.
 */
export function* staleReferences(values: Values, conversion: ValuesConversion): Generator<ValueProblem> {
  for (const { path, value } of leafValuesOf(values)) {
    if (typeof value !== "string" || !value.includes("{{")) continue;
    for (const field of valuesReferences(value)) {
      const change = describeChange(field, conversion);
      if (change === undefined) continue;
      const reference = [".Values", ...field].join(".");
      yield { path, detail: `not converted: the text of ${formatPath(path)} reads ${reference}, ${change}` };
    }
  }
}

function describeChange(field: readonly string[], conversion: ValuesConversion): string | undefined {
  const { converter, from, to } = conversion;
  const leaving = signsOf(converter, conversion);
  if (leaving.some(({ pattern }) => isWithin(field, pattern))) {
    const [moved] = converter.mapping(conversion).fields(field);
    return `which ${moved ? `is ${formatPattern(moved)}` : "is not"} in ${to}; edit it`;
  }
  // As in `with .Values.server` or `toYaml .Values.server`, where the text does not show which fields are read.
  const inner = [...leaving, ...signsOf(converter, { from: to, to: from })].find(({ pattern }) =>
    holds(field, pattern),
  );
  return inner && `whose fields change in ${to}, such as ${formatPattern(inner.pattern)}; edit it if it uses them`;
}
