import { readFileSync } from "node:fs";
import { join } from "node:path";
import { parseJson } from "../../src/values/json.js";
import { readJsonLines, repository } from "../support/files.js";

// `RECORD=1 npx vitest run test/cel/record` asks a real kube-apiserver again and rewrites the answers in fixtures/.
// It takes a few minutes. A new row needs only its question, and `git diff` shows the answers that changed.
export const fixture = (name) => join(repository, "test/cel/fixtures", name);

/** A schema with a field of every kind, and a value for it: the `self` of the recorded expressions. */
export const subject = parseJson(readFileSync(fixture("subject.json"), "utf8"));

/**
 * Model-written expressions with the answers of kube-apiserver 1.34.3: `refused`, or the `result` or `error` of
 * `probe(expression)` and its estimated `cost`. `reworded` marks an error that we put differently.
 */
export const recorded = readJsonLines(fixture("expressions.jsonl"));

export const withRules = (schema, ...rules) => ({
  ...schema,
  "x-kubernetes-validations": rules.map((rule) => (typeof rule === "string" ? { rule } : rule)),
});

/** A rule that always fails, with a message that shows the value of an expression or its error. */
export const probe = (expression) => ({
  rule: `size([${expression}]) == 0`,
  message: "#",
  messageExpression: `'#%s'.format([[dyn(${expression})]])`,
});

export function readProbe([{ message }]) {
  const detail = message.replace('Invalid value: "object": ', "");
  if (detail.startsWith("#")) return { result: detail.slice(2, -1) };
  return { error: detail.replace(/ evaluating rule: #$/, "").replace(/^'(.*)': call arguments .*/, "$1") };
}
