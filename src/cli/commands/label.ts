import { type Command, Option } from "commander";
import type { ConvertedFile } from "../../authoring/convert/convert-file.js";
import { documentsOf } from "../../authoring/convert/documents.js";
import { type Input, STDIN } from "../../authoring/convert/inputs.js";
import { toFileChanges, toYamlStream } from "../../authoring/convert/output.js";
import { writeFiles } from "../../authoring/files/write-files.js";
import { parseObjectName } from "../../relations/kind-names.js";
import { labelInCluster } from "../../relations/label-cluster.js";
import { labelManifests } from "../../relations/label-manifests.js";
import { type Assignment, isAlreadyLabelled, type LabelRequest } from "../../relations/label-plan.js";
import { describeObject } from "../../relations/member.js";
import { CozyschemaError } from "../../values/errors.js";
import { decodeText } from "../../values/text.js";
import { clone, isMap } from "../../values/value.js";
import { addClusterFlags, type ClusterFlags, connect, parseNamespace } from "../cluster.js";
import { addExamples } from "../flags.js";
import { manifestsFlag, readManifestFiles } from "../manifests.js";
import { print, printable, printNotice, printWarnings } from "../output.js";

interface Flags extends ClusterFlags {
  parent?: string;
  parentNamespace?: string;
  fromOwners?: boolean;
  overwrite?: boolean;
  filename?: string[];
  inPlace?: boolean;
  dryRun?: boolean;
}

type Request = Flags & LabelRequest;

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
  addClusterFlags(command).action((objects: string[], flags: Flags) => label({ ...flags, objects }));
  addExamples(
    command,
    "cozyschema label cm/settings --parent deploy/web -n blog",
    "cozyschema label --from-owners -n blog",
    "cozyschema label --from-owners -f backup/ --in-place",
  );
}

async function label(request: Request): Promise<void> {
  const { objects, parent, fromOwners, filename, inPlace } = request;
  const refuse = (detail: string): never => {
    throw new CozyschemaError("usage", detail);
  };
  if (parent === undefined && !fromOwners) refuse("give --parent KIND/NAME or --from-owners");
  if (parent !== undefined && objects.length === 0 && filename === undefined)
    refuse("name the objects to label, as KIND/NAME");
  if (inPlace && (filename === undefined || filename.includes(STDIN))) refuse("--in-place needs files, given with -f");
  for (const object of [...objects, parent ?? []].flat()) parseObjectName(object);
  await (filename === undefined ? labelLive(request) : labelFiles(filename, request));
}

async function labelLive(request: Request): Promise<void> {
  const { client, namespace } = connect(request);
  const { outcomes, warnings } = await labelInCluster(client, { ...request, namespace });
  printWarnings(warnings);
  const failures = outcomes.filter(({ error }) => error !== undefined);
  for (const { child, error } of failures) printNotice(printable(`error: ${describeObject(child)}: ${error}`));
  if (failures.length > 0) process.exitCode = 1;
  else if (outcomes.length === 0) printNotice("Found nothing to label.");
  report(
    outcomes.filter(({ error }) => error === undefined),
    request,
  );
}

async function labelFiles(paths: string[], request: Request): Promise<void> {
  const files = await readManifestFiles(paths);
  const values = files.flatMap(({ documents }) => documents.map(({ value }) => value));
  const { assignments, warnings, edit } = labelManifests(values, request);
  printWarnings(warnings);
  if (assignments.length === 0) printNotice("Found nothing to label.");
  const changes = await toFileChanges(
    files.map(({ input, documents }) => ({
      input,
      documents: documents.map((document) => {
        const { value, locate } = document;
        return { ...document, result: isMap(value) ? edit(clone(value), locate) : undefined };
      }),
    })),
  );
  if (request.inPlace && !request.dryRun) await writeFiles(changes);
  if (request.inPlace || request.dryRun) return report(assignments, request);

  const edited = files.map(({ input }) => {
    const content = changes.find(({ path }) => path === input.path)?.content ?? input.text;
    return { ...input, text: typeof content === "string" ? content : decodeText(content) };
  });
  const [only] = edited.length === 1 ? edited : [];
  const asWritten = (input: Input): ConvertedFile => ({
    input,
    documents: documentsOf(input).map((document) => ({ ...document, result: undefined })),
  });
  print(only?.text ?? toYamlStream(edited.map(asWritten)));
}

function report(assignments: readonly Assignment[], { dryRun }: Request): void {
  for (const assignment of assignments) {
    const verb = isAlreadyLabelled(assignment) ? "already has" : dryRun ? "would get" : "now has";
    print(printable(`${describeObject(assignment.child)} ${verb} the parent ${describeObject(assignment.parent)}`));
  }
}
