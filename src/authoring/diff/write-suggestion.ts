import type { PackageVersion } from "../../definitions/application-schema.js";
import { CozyschemaError } from "../../errors/errors.js";
import { mapAt } from "../../values/path.js";
import type { Value, Values } from "../../values/value.js";
import { editSpecs } from "../files/edit-specs.js";
import { formatYaml } from "../files/format-yaml.js";
import { editedFile } from "../files/generated-file.js";
import { writeFiles } from "../files/write-files.js";
import { type Suggestion, todoOf } from "./suggest.js";

/** Stands in for the rules while the file is edited as values, which have no comments and no layout. */
const PLACEHOLDER = "cozyschema-drafted-rules";
const PLACEHOLDER_LINE = new RegExp(`^( *)rules: ${PLACEHOLDER}(?=(\\r?)$)`, "m");

/** A draft as YAML, indented as it goes under `spec`. */
export function formatSuggestion(suggestion: Suggestion): string {
  const lines = suggestion.rules ? ruleLines(suggestion) : [];
  for (const [key, template] of Object.entries(suggestion.templates ?? {})) {
    lines.push(`${key}: |`, ...template.split("\n").flatMap((line) => (line === "" ? [] : `  ${line}`)));
  }
  return ["  conversion:", ...lines.map((line) => `    ${line}`)].join("\n");
}

/** Puts a draft into a version's file. Rules and templates that are there already are never replaced. */
export async function writeSuggestion(version: PackageVersion, suggestion: Suggestion): Promise<void> {
  const { name, file, conversion } = version;
  const present = conversion.rules.length > 0 ? "rules" : (conversion.to ?? conversion.from) && "templates";
  if (present) {
    const detail = `${name} has ${present} already; remove them, or leave out --write to see the draft`;
    throw new CozyschemaError("invalid-package", detail, { location: version.locate(["conversion"]) });
  }
  const withRules = (text: string, rules: Value | undefined): string => {
    const draft = { ...(rules !== undefined && { rules }), ...suggestion.templates };
    const edit = (spec: Values): Values =>
      spec.version === name ? { ...spec, conversion: { ...mapAt(spec, "conversion"), ...draft } } : spec;
    return editSpecs(text, file, edit);
  };
  const edit = (text = ""): string => {
    const marked = withRules(text, suggestion.rules && PLACEHOLDER);
    const [, indent, carriageReturn] = PLACEHOLDER_LINE.exec(marked) ?? [];
    // JSON and flow style have no room for comments. The command prints the questions too.
    if (indent === undefined) return withRules(text, suggestion.rules);
    const lines = ruleLines(suggestion).map((line) => indent + line);
    return marked.replace(PLACEHOLDER_LINE, () => lines.join(`${carriageReturn}\n`));
  };
  await writeFiles([await editedFile(file, edit)]);
}

/** A `drop` is only offered, as a comment: it declares a loss, and that is for the author to decide. */
function ruleLines({ rules = [], questions }: Suggestion): string[] {
  const item = (rule: Values): string => `- { ${formatYaml(rule, { flow: true }).trimEnd().slice(1, -1)} }`;
  const comments = questions.flatMap((question) => [
    todoOf(question),
    ...(question.isLeftOver ? [item({ drop: question.field, reason: "WHY" })] : []),
  ]);
  return ["rules:", ...comments.map((comment) => `  # ${comment}`), ...rules.map((rule) => `  ${item(rule)}`)];
}
