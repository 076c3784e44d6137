import type { Path } from "./path.js";
import { narrowInteger, type Value } from "./value.js";

// The syntax of `helm --set`, which Flux's `targetPath` and Argo CD's `parameters` share:
// https://github.com/helm/helm/blob/v4.0.0/pkg/strvals/parser.go

const STEP = /\[(\d{1,4})\]|(?:^|\.)((?:[^\\.[]|\\.)+)/gsy;

/** Reads `a.b[0].c\.d`. Gives nothing for a text that is no such path. */
export function parseSetPath(text: string): Path | undefined {
  const matches = [...text.matchAll(STEP)];
  if (matches.map(([whole]) => whole).join("") !== text || matches[0]?.[2] === undefined) return undefined;
  return matches.map(([, index, key]) => (key === undefined ? Number(index) : key.replace(/\\(.)/gs, "$1")));
}

export function formatSetPath(path: Path): string {
  const steps = path.map((step) => (typeof step === "number" ? `[${step}]` : `.${step.replace(/[\\.[,=]/g, "\\$&")}`));
  return steps.join("").slice(1);
}

/** What `--set` makes of a text: `true` is a boolean, `7` a number, `{a,b}` a list, and `07` or `1.5` a string. */
export function parseSetValue(text: string): Value {
  const items = /^\{(.*)\}$/s.exec(text)?.[1];
  if (items !== undefined) return items.split(",").map(parseSetValue);
  if (/^(?:true|false)$/i.test(text)) return text.toLowerCase() === "true";
  if (/^null$/i.test(text)) return null;
  return /^(?:0|[1-9]\d{0,17}|[-+]\d{1,18})$/.test(text) ? narrowInteger(BigInt(text)) : text;
}
