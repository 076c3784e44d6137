import { type Command, Option } from "commander";
import { chooseVersions, conversionTargetOf } from "../../authoring/diff/choose-versions.js";
import { compareSchemas, type SchemaChange } from "../../authoring/diff/compare-schemas.js";
import { suggestRules, suggestTemplates, type Suggestion } from "../../authoring/diff/suggest.js";
import { upgradeNotes } from "../../authoring/diff/upgrade-notes.js";
import { formatSuggestion, writeSuggestion } from "../../authoring/diff/write-suggestion.js";
import { compileVersion } from "../../conversion/version-tree.js";
import { compilePackage, readPackage, schemaOptionsOf } from "../../definitions/package.js";
import { CozyschemaError } from "../../errors/errors.js";
import type { Values } from "../../values/value.js";
import { addExamples, outputFlag } from "../flags.js";
import { print, printable, printJson, printNotice, printTable } from "../output.js";

interface DiffFlags {
  from?: string;
  to?: string;
  suggest?: boolean;
  templates?: boolean;
  write?: boolean;
  markdown?: boolean;
  output: string;
}

export function configure(command: Command): void {
  command
    .argument("<dir>", "the package")
    .option("--from <version>", "the earlier version (default: the latest that converts to --to)")
    .option("--to <version>", "the later version (default: the target of --from, or the storage version)")
    .option("--suggest", "draft the conversion: rules, and templates for the rest")
    .option("--templates", "with --suggest, draft templates and no rules")
    .option("--write", "with --suggest, put the draft into the earlier version's file")
    .addOption(new Option("--markdown", "write upgrade notes for the package's users").conflicts(["suggest", "output"]))
    .addOption(outputFlag("text", "json"))
    .action(diff);
  addExamples(
    command,
    "cozyschema diff postgres",
    "cozyschema diff postgres --suggest --write",
    "cozyschema diff postgres --markdown",
  );
}

async function diff(dir: string, flags: DiffFlags): Promise<void> {
  const stray = flags.suggest ? undefined : (["write", "templates"] as const).find((flag) => flags[flag]);
  if (stray) throw new CozyschemaError("usage", `--${stray} needs --suggest`);
  // Only the notes compile the conversion, so that one that is half written does not get in the way.
  const pkg = await readPackage(dir);
  const { from, to } = chooseVersions(pkg, flags);
  if (flags.markdown) return print(printable(upgradeNotes(compilePackage(pkg), { from: from.name, to: to.name })));
  if (flags.write && conversionTargetOf(from, pkg.versions) !== to.name) {
    throw new CozyschemaError("usage", `--write needs --to to be the version that ${from.name} converts to`);
  }
  const before = compileVersion(from, schemaOptionsOf(pkg)).root;
  const after = compileVersion(to, schemaOptionsOf(pkg)).root;
  const changes = compareSchemas(before, after);
  const suggest = flags.templates ? suggestTemplates : suggestRules;
  const suggestion = flags.suggest ? suggest(before, after) : undefined;
  if (suggestion && flags.write) await writeSuggestion(from, suggestion);

  if (flags.output === "json") {
    printJson({
      from: from.name,
      to: to.name,
      changes: changes.map(({ field, kind, breaking, message }) => ({ field, kind, breaking, message })),
      ...(flags.suggest && { suggestion: suggestion ? suggestionAsJson(suggestion) : null }),
    });
  } else if (!flags.suggest) {
    printChanges(changes, `${from.name} and ${to.name}`);
  } else if (!suggestion) {
    print(`# ${from.name} needs no conversion: every field is carried over to ${to.name}.`);
  } else if (flags.write) {
    print(printable(`wrote ${from.file}`));
    for (const { field, message } of suggestion.questions) printNotice(printable(`TODO: ${field} ${message}`));
  } else {
    print(printable(`  # A draft for the spec in ${from.file}\n${formatSuggestion(suggestion)}`));
  }
}

function printChanges(changes: readonly SchemaChange[], versions: string): void {
  if (changes.length === 0) return print(`${versions} have the same fields and rules.`);
  const rows = changes.map(({ field, breaking, message }) => [field || "(root)", breaking ? "yes" : "no", message]);
  printTable([["FIELD", "BREAKING", "CHANGE"], ...rows]);
}

function suggestionAsJson({ rules, templates, questions }: Suggestion): Values {
  return {
    ...(rules && { rules }),
    ...templates,
    questions: questions.map(({ field, message }) => ({ field, message })),
  };
}
