import { existsSync } from "node:fs";
import { cp, mkdir, readlink } from "node:fs/promises";
import { join, posix } from "node:path";
import { CozyschemaError } from "../../../errors/errors.js";
import { runProgram } from "../program.js";

const LINK_MODE = "120000";

/**
 * Writes a package as it was at a git revision into a scratch folder, along with what its links led to then, and
 * gives its folder there. Gives nothing if it did not exist yet. The repository and its index are left alone.
 * `only` is a path from the package's folder to write instead of that folder.
 */
export async function checkOutPackage(
  dir: string,
  ref: string,
  scratch: string,
  only = ".",
): Promise<string | undefined> {
  const env = { GIT_INDEX_FILE: join(scratch, "index") };
  const git = async (cwd: string, args: string[], input = ""): Promise<string> => {
    const { succeeded, stdout, stderr } = await runProgram("git", args, { cwd, env, input });
    if (succeeded) return stdout;
    // With --quiet, git has nothing to say about a revision that it lacks.
    const reason = stderr.trim() || "there is no such revision; a shallow clone has to fetch it first";
    throw new CozyschemaError("program", `git cannot read ${JSON.stringify(ref)}: ${reason}`);
  };
  const [top = "", prefix = ""] = (await git(dir, ["rev-parse", "--show-toplevel", "--show-prefix"])).split("\n");
  const tree = (await git(top, ["rev-parse", "--verify", "--quiet", "--end-of-options", `${ref}^{tree}`])).trim();
  await git(top, ["read-tree", "--no-sparse-checkout", tree]);
  const entries = (await git(top, ["ls-files", "--stage", "-z"]))
    .split("\0")
    .map((line) => ({ isLink: line.startsWith(LINK_MODE), path: line.slice(line.indexOf("\t") + 1) }))
    .filter(({ path }) => path !== "");

  const root = join(scratch, "old");
  await mkdir(root);
  // The set grows while it is walked: each link that is written adds its target.
  const wanted = new Set([posix.join(prefix, only).replace(/^\.$|\/$/, "")]);
  const written = new Set<string>();
  for (const place of wanted) {
    const inside = entries.filter(({ path }) => place === "" || path === place || path.startsWith(`${place}/`));
    const fresh = inside.filter(({ path }) => !written.has(path));
    await git(
      top,
      ["checkout-index", `--prefix=${root}/`, "-z", "--stdin"],
      fresh.map(({ path }) => `${path}\0`).join(""),
    );
    for (const { isLink, path } of fresh) {
      written.add(path);
      if (isLink) wanted.add(posix.join(posix.dirname(path), await readlink(join(root, path))).replace(/\/$/, ""));
    }
  }
  return written.size > 0 ? join(root, prefix) : undefined;
}

/** Dependencies that Helm downloads are seldom in git. The old chart then renders with the present ones. */
export async function copyMissingDependencies(from: string, to: string): Promise<void> {
  const present = join(from, "charts");
  const old = join(to, "charts");
  if (existsSync(present) && !existsSync(old)) await cp(present, old, { recursive: true });
}
