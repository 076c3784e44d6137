import type { SchemaNode } from "../../schema/types.js";
import type { Values } from "../../values/value.js";
import { inRuleOrder, rulesOfLink } from "./draft-rules.js";
import { draftTemplate } from "./draft-template.js";
import { type FieldLink, reverseLink } from "./mapping.js";
import { planMapping } from "./plan-mapping.js";
import type { Question } from "./questions.js";

export interface Suggestion {
  /** Absent in a draft of templates alone. */
  rules?: Values[];
  /** Absent if rules do it all. */
  templates?: { to: string; from: string };
  /** Each becomes a TODO comment: above the rules, or else at the top of `to`. */
  questions: Question[];
}

const NOTHING_TO_STATE = "{{- /* Every field that stays is carried over. */}}";

/** Drafts rules, and templates for what rules cannot do. Gives nothing when carry-over alone will do. */
export function suggestRules(source: SchemaNode, target: SchemaNode): Suggestion | undefined {
  const { links, questions } = planMapping(source, target, { isForRules: true });
  const { ordered, rest } = inRuleOrder(links);
  const rules = ordered.flatMap((link) => rulesOfLink(link));
  const templates = templatesOf(rest, []);
  if (rules.length + questions.length === 0 && !templates) return undefined;
  return { rules, ...(templates && { templates }), questions };
}

/** Drafts both templates of a conversion, and no rules. Gives nothing when carry-over alone will do. */
export function suggestTemplates(source: SchemaNode, target: SchemaNode): Suggestion | undefined {
  const { links, questions } = planMapping(source, target, { isForRules: false });
  const todos = questions.map((question) => `{{- /* ${todoOf(question).replaceAll("*/", "* /")} */}}`);
  const templates = templatesOf(links, todos);
  return templates && { templates, questions };
}

function templatesOf(links: readonly FieldLink[], comments: string[]): Suggestion["templates"] {
  const to = [...comments, ...draftTemplate(links)].join("\n");
  const from = draftTemplate(links.map(reverseLink)).join("\n");
  return to === "" ? undefined : { to: `${to}\n`, from: `${from || NOTHING_TO_STATE}\n` };
}

/** A question as one line that a comment can hold. */
export function todoOf({ field, message }: Question): string {
  return `TODO: ${field} ${message}.`.replace(/[\p{Cc}\u2028\u2029\ufeff\ufffe\uffff]/gu, " ");
}
