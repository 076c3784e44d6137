import type { Files, PackageInfo, TextProblem } from "../engine/types.js";
import { sampleVersionOf } from "../files.js";
import type { PageWorkspace } from "./workspace.js";

/** The last form of the package that compiled. The tabs go on with it while the author is between two good ones. */
export interface CompiledPackage {
  info: PackageInfo;
  files: Files;
}

/** What every tab works on. */
export interface Project {
  workspace: PageWorkspace;
  /** Absent if the package has not compiled since the page was opened. */
  compiled: CompiledPackage | undefined;
  /** Whether the files as they are now do not compile. */
  isBroken: boolean;
  /** In the package's files, as found at once. */
  problems: TextProblem[];
}

export interface SampleFile {
  path: string;
  version: string;
  /** Its path within its version's folder. */
  name: string;
  text: string;
}

/** The samples, the longest first, since that one shows the most. */
export function samplesIn({ info, files }: CompiledPackage): SampleFile[] {
  const samples = [...files].flatMap(([path, text]) => {
    const version = info.versions.find(({ name }) => name === sampleVersionOf(path))?.name;
    return version === undefined ? [] : [{ path, text, version, name: path.split("/").slice(3).join("/") }];
  });
  return samples.sort((left, right) => right.text.length - left.text.length);
}

/** The version before storage, whose conversion is the one that an author is most likely working on. */
export function outgoingVersion({ versions, storageVersion }: PackageInfo): string {
  return versions.findLast(({ target }) => target === storageVersion)?.name ?? storageVersion;
}

/** The version that was chosen, unless it has been removed or renamed since. */
export function existingVersion({ versions }: PackageInfo, chosen: string | undefined): string | undefined {
  return versions.find(({ name }) => name === chosen)?.name;
}
