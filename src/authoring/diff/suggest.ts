import type { SchemaNode } from "../../schema/types.js";
import { draftTemplate } from "./draft-template.js";
import { reverse } from "./mapping.js";
import { planMapping, type Question } from "./plan-mapping.js";

export interface Suggestion {
  to: string;
  from: string;
  /** Each is also a TODO comment in `to`. */
  questions: Question[];
}

const NOTHING_TO_STATE = "{{- /* Every field that stays is carried over. */}}";

/** Drafts both templates of a conversion. Gives nothing when carry-over alone will do. */
export function suggestConversion(source: SchemaNode, target: SchemaNode): Suggestion | undefined {
  const { mapping, questions } = planMapping(source, target);
  const todos = questions.map(({ field, message }) => `{{- /* ${asComment(`TODO: ${field} ${message}.`)} */}}`);
  const [to, from] = [[...todos, ...draftTemplate(mapping)], draftTemplate(reverse(mapping))];
  if (to.length === 0) return undefined;
  return { to: `${to.join("\n")}\n`, from: `${from.join("\n") || NOTHING_TO_STATE}\n`, questions };
}

function asComment(text: string): string {
  return text.replaceAll("*/", "* /").replace(/[\p{Cc}\u2028\u2029]/gu, " ");
}
