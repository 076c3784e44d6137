import { existsSync } from "node:fs";
import { readdir, realpath } from "node:fs/promises";
import { isAbsolute, join, relative } from "node:path";
import { definitionPath } from "../../../definitions/definition-file.js";
import { readPackage } from "../../../definitions/package.js";
import { CozyschemaError } from "../../../errors/errors.js";
import { runProgram } from "../program.js";

/**
 * Whether a package is just as it was at a git revision: its folder, what its links lead to, its definition or CRD, and
 * some other files that it is checked with. Where that cannot be told it counts as changed, and the check says why.
 */
export async function isPackageUnchanged(dir: string, ref: string, otherFiles: readonly string[]): Promise<boolean> {
  const git = async (...args: string[]): Promise<string | undefined> => {
    const { succeeded, stdout } = await runProgram("git", ["--literal-pathspecs", ...args], { cwd: dir });
    return succeeded ? stdout : undefined;
  };
  try {
    const source = await readPackage(dir);
    const top = (await git("rev-parse", "--show-toplevel"))?.trimEnd();
    if (top === undefined) return false;
    const places = await withLinkTargets([dir, source.crdFile ?? definitionPath(source), ...otherFiles]);
    const paths = places.filter((path) => isInside(top, path));
    const edited = await git("diff", "--name-only", "--end-of-options", ref, "--", ...paths);
    const added = await git("ls-files", "--others", "--exclude-standard", "--", ...paths);
    return edited === "" && added === "";
  } catch (error) {
    if (error instanceof CozyschemaError) return false;
    throw error;
  }
}

function isInside(folder: string, path: string): boolean {
  const way = relative(folder, path);
  return !/^\.\.($|[/\\])/.test(way) && !isAbsolute(way);
}

async function withLinkTargets(paths: readonly string[]): Promise<string[]> {
  const real = (list: readonly string[]): Promise<string[]> =>
    Promise.all(list.filter((path) => existsSync(path)).map((path) => realpath(path)));
  const found = new Set(await real(paths));
  for (const place of found) {
    const entries = await readdir(place, { recursive: true, withFileTypes: true }).catch(() => []);
    const links = entries
      .filter((entry) => entry.isSymbolicLink())
      .map(({ parentPath, name }) => join(parentPath, name));
    for (const target of await real(links)) found.add(target);
  }
  return [...found];
}
