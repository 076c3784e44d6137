import type { Command } from "commander";
import { chooseVersions, targetOf } from "../../authoring/diff/choose-versions.js";
import { compareSchemas, type SchemaChange } from "../../authoring/diff/compare-schemas.js";
import { suggestConversion, type Suggestion } from "../../authoring/diff/suggest.js";
import { writeSuggestion } from "../../authoring/diff/write-suggestion.js";
import { compileVersion } from "../../conversion/version-tree.js";
import { readPackage, schemaOptionsOf } from "../../definitions/package.js";
import { CozyschemaError } from "../../values/errors.js";
import { addExamples, outputFlag } from "../flags.js";
import { print, printable, printJson, printNotice, printTable } from "../output.js";

interface Flags {
  from?: string;
  to?: string;
  suggest?: boolean;
  write?: boolean;
  output: string;
}

export function configure(command: Command): void {
  command
    .argument("<dir>", "the package")
    .option("--from <version>", "the earlier version (default: the latest that converts to --to)")
    .option("--to <version>", "the later version (default: the target of --from, or the storage version)")
    .option("--suggest", "draft the conversion's templates")
    .option("--write", "with --suggest, put the draft into the earlier version's file")
    .addOption(outputFlag("text", "json"))
    .action(diff);
  addExamples(command, "cozyschema diff postgres", "cozyschema diff postgres --suggest --write");
}

async function diff(dir: string, flags: Flags): Promise<void> {
  if (flags.write && !flags.suggest) throw new CozyschemaError("usage", "--write needs --suggest");
  // The templates are not compiled, so that a conversion that is half written does not get in the way.
  const pkg = await readPackage(dir);
  const { from, to } = chooseVersions(pkg, flags);
  if (flags.write && targetOf(from, pkg.versions) !== to.name) {
    throw new CozyschemaError("usage", `--write needs --to to be the version that ${from.name} converts to`);
  }
  const before = compileVersion(from, schemaOptionsOf(pkg)).root;
  const after = compileVersion(to, schemaOptionsOf(pkg)).root;
  const changes = compareSchemas(before, after);
  const suggestion = flags.suggest ? suggestConversion(before, after) : undefined;
  if (suggestion && flags.write) await writeSuggestion(from, suggestion);

  if (flags.output === "json") {
    printJson({
      from: from.name,
      to: to.name,
      changes: changes.map(({ field, kind, breaking, message }) => ({ field, kind, breaking, message })),
      ...(flags.suggest && {
        suggestion: suggestion ? { ...suggestion, questions: suggestion.questions.map((each) => ({ ...each })) } : null,
      }),
    });
  } else if (!flags.suggest) {
    printChanges(changes, `${from.name} and ${to.name}`);
  } else if (!suggestion) {
    print(`# ${from.name} needs no templates: every field is carried over to ${to.name}.`);
  } else if (flags.write) {
    print(printable(`wrote ${from.file}`));
    for (const { field, message } of suggestion.questions) printNotice(printable(`TODO: ${field} ${message}`));
  } else {
    printSuggestion(suggestion, from.file);
  }
}

function printChanges(changes: readonly SchemaChange[], versions: string): void {
  if (changes.length === 0) return print(`${versions} have the same fields and rules.`);
  const rows = changes.map(({ field, breaking, message }) => [field || "(root)", breaking ? "yes" : "no", message]);
  printTable([["FIELD", "BREAKING", "CHANGE"], ...rows]);
}

/** Indented as it goes under `spec`. */
function printSuggestion({ to, from }: Suggestion, file: string): void {
  const block = (template: string): string => template.replace(/^(?=.)/gm, "      ");
  print(
    printable(`  # A draft for the spec in ${file}\n  conversion:\n    to: |\n${block(to)}    from: |\n${block(from)}`),
  );
}
