import { ValueGenerator } from "../../authoring/check/generate/generator.js";
import { hintsFor } from "../../authoring/check/generate/hints.js";
import { Random } from "../../authoring/check/generate/random.js";
import { unlessRefused } from "../../errors/errors.js";
import { isWithin } from "../../values/path-pattern.js";
import { pathsIn, valueAt } from "../../values/path.js";
import type { Values } from "../../values/value.js";
import { invalidFieldProblems, type ParsedInput, readInput, unknownFieldProblems } from "./input.js";
import { collecting, openTexts } from "./open.js";
import { compareLines, YamlOutline, sortedYamlOf, yamlOf } from "./texts.js";
import {
  type ConvertAnswer,
  type ConvertRequest,
  type Files,
  INPUT,
  type TextProblem,
  type Range,
  RESULT,
} from "./types.js";

/** Converts an input, and converts the result back. Nothing is preserved, so the way back shows what the rules lose. */
export function convert(request: ConvertRequest): ConvertAnswer {
  const problems: TextProblem[] = [];
  const output = collecting(problems, () => convertBothWays(request, problems));
  const statedVersion = output
    ? undefined
    : unlessRefused(() => readInput(request.input, INPUT, openTexts(request.files)).statedVersion);
  return { problems, statedVersion, ...(output && { output }) };
}

function convertBothWays(
  { files, from, to, input: text }: ConvertRequest,
  problems: TextProblem[],
): ConvertAnswer["output"] {
  const pkg = openTexts(files);
  const { converter } = pkg;
  const source = converter.version(from);
  const target = converter.version(to);
  const input = readInput(text, INPUT, pkg);
  if ((input.statedVersion ?? from) !== from) {
    const message = `this says that it is in ${input.statedVersion}, and is being converted from ${from}`;
    problems.push(input.problemAt(["_version"], "error", message));
    return undefined;
  }
  const { errors } = source.compiled.admit(input.spec);
  problems.push(...unknownFieldProblems(input, source, pkg), ...invalidFieldProblems(input, source, errors));
  if (errors.length > 0) return undefined;

  const before = converter.project(input.spec, { from, to: from });
  if (pkg.crdFile === undefined) problems.push(...replacedNulls(input, before));
  const converted = converter.project(before, { from, to });
  const result = yamlOf(converted);
  problems.push(...invalidFieldProblems(readInput(result, RESULT, pkg), target, target.compiled.validate(converted)));
  const after = converter.project(converted, { from: to, to: from });
  return { result, wayBack: compareLines(sortedYamlOf(before), sortedYamlOf(after)) };
}

/** To an API a null means "use the default", and to Helm "delete it". The result shows only the first. */
function replacedNulls(input: ParsedInput, withDefaults: Values): TextProblem[] {
  const message = "an API client reads the default here; a migration keeps this null, as the Release tab shows";
  return [...pathsIn(input.spec)]
    .filter(([path, value]) => value === null && (valueAt(withDefaults, ...path) ?? null) !== null)
    .map(([path]) => input.problemAt(path, "warning", message));
}

export interface CursorRequest extends ConvertRequest {
  result: string;
  side: typeof INPUT | typeof RESULT;
  offset: number;
}

/** The field at a cursor in the input or the result, and the places on the other side that it goes to or comes from. */
export function counterpartRanges(selection: CursorRequest): Record<CursorRequest["side"], Range[]> {
  return unlessRefused(() => findCounterparts(selection)) ?? { input: [], result: [] };
}

function findCounterparts(selection: CursorRequest): Record<CursorRequest["side"], Range[]> | undefined {
  const { files, from, to, side, offset } = selection;
  const pkg = openTexts(files);
  const source = {
    version: from,
    outline: new YamlOutline(selection.input),
    ...readInput(selection.input, INPUT, pkg),
  };
  const converted = {
    version: to,
    outline: new YamlOutline(selection.result),
    ...readInput(selection.result, RESULT, pkg),
  };
  const [here, there] = side === INPUT ? [source, converted] : [converted, source];

  const path = here.outline.pathAt(offset);
  const isInValues = path.length > here.base.length && isWithin(path, here.base);
  if (!isInValues) return undefined;

  const placesOf = pkg.converter.mapping({ from: here.version, to: there.version }).places(here.spec);
  const paths = placesOf(path.slice(here.base.length));
  const range = here.outline.rangeOf(path);
  const own = range ? [range] : [];
  const other = paths.flatMap((moved) => there.outline.rangeOf([...there.base, ...moved]) ?? []);
  return side === INPUT ? { input: own, result: other } : { input: other, result: own };
}

/** Values of a version as `check` would generate them. */
export function generate({ files, version, seed }: { files: Files; version: string; seed: number }): string {
  const { compiled } = openTexts(files).converter.version(version);
  const generator = new ValueGenerator(compiled, hintsFor([], compiled.root, compiled.root), new Random(seed));
  const values = generator.next();
  return values ? yamlOf(values) : "# The schema's rules refused every value that was tried.\n";
}
