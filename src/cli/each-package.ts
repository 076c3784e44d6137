import { resolve } from "node:path";
import type { GeneratedFile } from "../authoring/files/generated-file.js";
import type { PackageSelection } from "../authoring/project/find-packages.js";
import { CozyschemaError } from "../errors/errors.js";
import { printable, printNotice } from "./output.js";

interface FilePlan {
  files: GeneratedFile[];
  /** The paths of the package's own files that need no change. */
  current?: string[];
  notes: string[];
}

interface PackagePlan extends FilePlan {
  dir: string;
}

interface PackageFailure {
  dir: string;
  error: CozyschemaError;
}

/** Refuses the flags that name a file of one package, when there are several. */
export function refuseForSeveral({ dirs }: PackageSelection, flags: Record<string, unknown>): void {
  const [flag] = Object.entries(flags).find(([, value]) => value !== undefined) ?? [];
  if (dirs.length > 1 && flag !== undefined) throw new CozyschemaError("usage", `--${flag} is for one package`);
}

/** Plans each package side by side, and joins the plans. If any fails, it names each fault, and throws. */
export async function planEach(
  { dirs, isSeveral }: PackageSelection,
  plan: (dir: string) => Promise<FilePlan>,
): Promise<FilePlan> {
  if (!isSeveral && dirs[0] !== undefined) return plan(dirs[0]);
  const results = await Promise.allSettled(dirs.map(plan));
  const plans: PackagePlan[] = [];
  const failures: PackageFailure[] = [];
  for (const [index, result] of results.entries()) {
    const dir = dirs[index] ?? "";
    if (result.status === "fulfilled") {
      plans.push({ ...result.value, dir });
    } else if (result.reason instanceof CozyschemaError) {
      failures.push({ dir, error: result.reason });
    } else {
      printFailures(failures);
      throw result.reason;
    }
  }
  if (failures.length > 0) {
    printFailures(failures);
    const detail = `${failures.length} of ${dirs.length} packages failed, so no file was changed`;
    throw new CozyschemaError("invalid-package", detail);
  }

  // These guard every kind of file, whatever made two packages meet in it, but only among the packages of this run.
  const files = plans.flatMap((each) => each.files);
  assertNoneChangedTwice(files);
  assertCurrentFilesStay(files, plans);
  return { files, notes: plans.flatMap(({ dir, notes }) => notes.map((note) => withFolder(dir, note))) };
}

/** The text, starting with the package's folder. */
function withFolder(dir: string, text: string): string {
  return text.startsWith(dir) ? text : `${dir}: ${text}`;
}

/** A fault in a file that some packages share, such as cozyschema.yaml, is none of theirs, and is printed once. */
function printFailures(failures: readonly PackageFailure[]): void {
  const messages = failures.map(({ error }) => error.message);
  for (const [index, { dir, error }] of failures.entries()) {
    const { message, location } = error;
    const first = messages.indexOf(message);
    const isShared = location?.file !== undefined && first !== messages.lastIndexOf(message);
    if (!isShared) printNotice(`error: ${printable(withFolder(dir, message))}`);
    else if (index === first) printNotice(`error: ${printable(message)}`);
  }
}

/** Each plan starts from the file as it is, so of two edits to one file the second would undo the first. */
function assertNoneChangedTwice(files: readonly GeneratedFile[]): void {
  const paths = files.map(({ path }) => resolve(path));
  const shared = files.find((_, index) => paths.indexOf(paths[index] ?? "") < index);
  if (shared === undefined) return;
  const detail =
    "more than one package changes it, so no file was changed; give each its own file or, if each has its own part of it, name them one at a time";
  throw new CozyschemaError("file", detail, { location: { file: shared.path } });
}

/** A file that is up to date for one package is in no list of changes, and would be stale after another's. */
function assertCurrentFilesStay(files: readonly GeneratedFile[], plans: readonly PackagePlan[]): void {
  const owners = new Map<string, string>();
  for (const { dir, current = [] } of plans) {
    for (const path of current) owners.set(resolve(path), dir);
  }
  for (const { path } of files) {
    const owner = owners.get(resolve(path));
    if (owner === undefined) continue;
    const detail = `is generated for ${owner}, and another package would overwrite it, so no file was changed`;
    throw new CozyschemaError("file", detail, { location: { file: path } });
  }
}
