import { type Command, Option } from "commander";
import { documentsOf } from "../../authoring/convert/documents.js";
import type { InputFile } from "../../authoring/convert/input.js";
import { type ConvertedFile, toYamlStream } from "../../authoring/convert/output.js";
import { STDIN } from "../../authoring/convert/read-inputs.js";
import { rewrittenText } from "../../authoring/convert/rewrite.js";
import { writeFiles } from "../../authoring/files/write-files.js";
import { parseObjectName } from "../../relations/kind-names.js";
import { labelInCluster } from "../../relations/label-cluster.js";
import { labelManifests } from "../../relations/label-manifests.js";
import { type Assignment, isAlreadyLabelled, type LabelRequest } from "../../relations/label-plan.js";
import { describeMember } from "../../relations/member.js";
import { CozyschemaError } from "../../errors/errors.js";
import { clone, isMap } from "../../values/value.js";
import { addClusterFlags, type ClusterFlags, connect, parseNamespace } from "../cluster.js";
import { addExamples } from "../flags.js";
import { manifestsFlag, readManifestFiles } from "../manifests.js";
import { print, printable, printNotice, printWarnings } from "../output.js";

interface LabelFlags extends ClusterFlags {
  parent?: string;
  parentNamespace?: string;
  fromOwners?: boolean;
  overwrite?: boolean;
  filename?: string[];
  inPlace?: boolean;
  dryRun?: boolean;
}

type LabelCommand = LabelFlags & LabelRequest;

export function configure(command: Command): void {
  const fromOwners = new Option(
    "--from-owners",
    "make owners the parents, for the objects and all that belongs to them",
  );
  command
    .argument("[kind/name...]", "the objects (default: all in the manifests, or with --from-owners in the namespace)")
    .option("--parent <kind/name>", "the parent")
    .option("--parent-namespace <name>", "the parent's namespace, if it is another", parseNamespace)
    .addOption(fromOwners.conflicts(["parent", "parentNamespace"]))
    .option("--overwrite", "with --from-owners, replace labels that name another parent")
    .addOption(manifestsFlag())
    .option("--in-place", "rewrite the manifests instead of printing them")
    .option("--dry-run", "only say what would change");
  addClusterFlags(command).action((objects: string[], flags: LabelFlags) => label({ ...flags, objects }));
  addExamples(
    command,
    "cozyschema label cm/settings --parent deploy/web -n blog",
    "cozyschema label --from-owners -n blog",
    "cozyschema label --from-owners -f backup/ --in-place",
  );
}

async function label(request: LabelCommand): Promise<void> {
  const { objects, parent, fromOwners, filename, inPlace } = request;
  const refuse = (detail: string): never => {
    throw new CozyschemaError("usage", detail);
  };
  if (parent === undefined && !fromOwners) refuse("give --parent KIND/NAME or --from-owners");
  if (parent !== undefined && objects.length === 0 && filename === undefined)
    refuse("name the objects to label, as KIND/NAME");
  if (inPlace && (filename === undefined || filename.includes(STDIN))) refuse("--in-place needs files, given with -f");
  // A name that is not KIND/NAME is refused before anything is read.
  for (const object of objects) parseObjectName(object);
  if (parent !== undefined) parseObjectName(parent);
  await (filename === undefined ? labelLive(request) : labelFiles(filename, request));
}

async function labelLive(request: LabelCommand): Promise<void> {
  const { client, namespace } = connect(request);
  const { outcomes, warnings } = await labelInCluster(client, { ...request, namespace });
  printWarnings(warnings);
  const failures = outcomes.filter(({ error }) => error !== undefined);
  for (const { child, error } of failures) printNotice(printable(`error: ${describeMember(child)}: ${error}`));
  if (failures.length > 0) process.exitCode = 1;
  else if (outcomes.length === 0) printNotice("Found nothing to label.");
  const successes = outcomes.filter(({ error }) => error === undefined);
  printAssignments(successes, request);
}

async function labelFiles(paths: string[], request: LabelCommand): Promise<void> {
  const files = await readManifestFiles(paths);
  const values = files.flatMap(({ documents }) => documents.map(({ value }) => value));
  const { assignments, warnings, edit } = labelManifests(values, request);
  printWarnings(warnings);
  if (assignments.length === 0) printNotice("Found nothing to label.");
  const edited = files.map(({ input, documents }) => {
    const labelled = documents.map((document) => {
      const { value, locate } = document;
      return { ...document, result: isMap(value) ? edit(clone(value), locate) : undefined };
    });
    return { ...input, text: rewrittenText({ input, documents: labelled }).text };
  });
  const changed = edited.filter(({ text }, index) => text !== files[index]?.input.text);
  if (request.inPlace && !request.dryRun) {
    await writeFiles(changed.map(({ path, text, encode }) => ({ path, content: encode(text) })));
  }
  if (request.inPlace || request.dryRun) return printAssignments(assignments, request);

  const [only] = edited.length === 1 ? edited : [];
  const asWritten = (input: InputFile): ConvertedFile => ({
    input,
    documents: documentsOf(input).map((document) => ({ ...document, result: undefined })),
  });
  print(only?.text ?? toYamlStream(edited.map(asWritten)));
}

function printAssignments(assignments: readonly Assignment[], { dryRun }: LabelCommand): void {
  const verbOfChange = dryRun ? "would get" : "now has";
  for (const assignment of assignments) {
    const verb = isAlreadyLabelled(assignment) ? "already has" : verbOfChange;
    print(printable(`${describeMember(assignment.child)} ${verb} the parent ${describeMember(assignment.parent)}`));
  }
}
