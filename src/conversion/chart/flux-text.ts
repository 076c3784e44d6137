// helm-controller parses the JSON of `spec.values` as YAML, and ignores the error. So one character that JSON allows and
// YAML does not makes it install the chart with no values at all, and report Ready. See `GetValues` in
// https://github.com/fluxcd/helm-controller/blob/v1.5.0/api/v2/helmrelease_types.go

import { formatPath, type Path, valueAt } from "../../values/path.js";
import { isMap, type Value } from "../../values/value.js";

/** JSON escapes the other control characters. U+0085 is read as a line break, and half a surrogate pair as U+FFFD. */
const MISREAD = /[\u007f-\u009f\ufffe\uffff\p{Surrogate}]/u;
/** YAML looks this many characters ahead for the colon after a key. */
const MAX_KEY_LENGTH = 1024;

/** The first field of a spec that Flux would read differently, and what is wrong with it. The value is not quoted. */
export function findMisreadByFlux(spec: Value): { field: string; problem: string } | undefined {
  const found = findIn(spec);
  return found && { field: formatPath(["spec", ...found.path]), problem: found.problem };
}

function findIn(value: Value | undefined): { path: Path; problem: string } | undefined {
  const problem = typeof value === "string" ? describeMisread(value) : undefined;
  if (problem !== undefined) return { path: [], problem: `has ${problem}` };
  for (const step of Array.isArray(value) ? value.keys() : isMap(value) ? Object.keys(value) : []) {
    const inKey = typeof step === "string" ? (describeMisread(step) ?? describeLongKey(step)) : undefined;
    if (inKey !== undefined) return { path: [], problem: `has a key with ${inKey}` };
    const found = findIn(valueAt(value, step));
    if (found) return { ...found, path: [step, ...found.path] };
  }
  return undefined;
}

function describeMisread(text: string): string | undefined {
  const code = MISREAD.exec(text)?.[0].charCodeAt(0);
  if (code === undefined) return undefined;
  return `the character U+${code.toString(16).toUpperCase().padStart(4, "0")}, which Flux cannot read`;
}

function describeLongKey(key: string): string | undefined {
  // Go writes these as six characters, such as \u003c.
  const asJson = (): string => JSON.stringify(key).replace(/[<>&\u2028\u2029]/g, "\\u0000");
  const isTooLong = key.length * 6 + 2 > MAX_KEY_LENGTH && [...asJson()].length > MAX_KEY_LENGTH;
  return isTooLong ? `more than ${MAX_KEY_LENGTH} characters as JSON, which Flux cannot read` : undefined;
}
