import { once } from "node:events";
import { cpSync, existsSync, readFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { expect, onTestFinished } from "vitest";
import { repository } from "../support/files.js";
import { run } from "../support/run.js";

// The real npm runs offline. It takes the dependencies from its cache, where `npm ci` has put them.
export const env = {
  npm_config_offline: "true",
  npm_config_audit: "false",
  npm_config_update_notifier: "false",
  COZYSCHEMA_WITHOUT_SHARED: "1",
};

/** An install from git installs the development tools and compiles everything. */
export const INSTALL_MS = 600_000;

export async function succeed(cwd: string, program: string, ...args: string[]) {
  const { code, stdout, stderr } = await run(program, args, { cwd, env });
  expect(code, stdout + stderr).toBe(0);
  return stdout;
}

export const shell = (cwd: string, line: string) => succeed(cwd, "bash", "-ec", line);

/** Makes `checkout` a repository whose one commit is this working tree, with the changes that are not committed here. */
export async function commitWorkingTree(checkout: string) {
  const listed = await succeed(repository, "git", "ls-files", "-z", "--cached", "--others", "--exclude-standard");
  for (const file of listed.split("\0").filter((name) => name !== "" && existsSync(join(repository, name)))) {
    cpSync(join(repository, file), join(checkout, file));
  }
  await succeed(checkout, "git", "init");
  await succeed(checkout, "git", "add", ".");
  const settings = ["user.name=test", "user.email=test@example.org", "commit.gpgsign=false"];
  await succeed(checkout, "git", ...settings.flatMap((setting) => ["-c", setting]), "commit", "-qm", "Start");
}

/**
 * A registry on loopback that lists the lockfile's packages, for an install that has no lockfile. It has no tarballs,
 * since npm finds those in its cache by their digests. It stops with the test.
 */
export async function startRegistry() {
  const { packages } = JSON.parse(readFileSync(join(repository, "package-lock.json"), "utf8"));
  const server = createServer((request, response) => {
    const name = decodeURIComponent(request.url.slice(1));
    const entries = Object.entries(packages).filter(([path]) => path.endsWith(`node_modules/${name}`));
    const versions = entries.map(([, { integrity, ...entry }]) => {
      const dist = { integrity, tarball: `${url}/${name}/-/${entry.version}.tgz` };
      return [entry.version, { ...entry, name, dist }];
    });
    response.writeHead(versions.length > 0 ? 200 : 404, { "cache-control": "no-store" });
    response.end(JSON.stringify({ name, versions: Object.fromEntries(versions), "dist-tags": {} }));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close());
  const url = `http://127.0.0.1:${server.address().port}`;
  return url;
}
