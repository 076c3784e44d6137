import { chmodSync, cpSync, mkdirSync, realpathSync } from "node:fs";
import { dirname, join } from "node:path";
import { describe } from "vitest";
import { write } from "../authoring/packages.js";
import { freePort, startProcess } from "../support/process.js";
import { findOnPath } from "../support/programs.js";
import { succeed } from "./checkout.js";

export type Engine = Awaited<ReturnType<typeof startEngine>>;

/** `describe` for tests that call `startEngine`. Without what it needs they skip and say so, in CI too. */
export function describeWithEngine(name: string, body: () => void) {
  const canRun = process.getuid?.() === 0 && ["podman", "runc", "docker-registry"].every(findOnPath);
  if (!canRun) console.warn(`SKIPPED "${name}": it needs root, and podman, runc and docker-registry on PATH`);
  describe.runIf(canRun)(name, body);
}

/**
 * Gives a `docker` command that is Podman with its storage in `folder`, and a registry on loopback. Call `stop`.
 * Nothing is pulled and no container has a network: `baseImage` is made from this machine's Node, and npm takes the
 * dependencies from its cache, where `npm ci` has put them.
 */
export async function startEngine(folder: string, baseImage: string) {
  const registry = `127.0.0.1:${await freePort()}`;
  const npmCache = join((await succeed(folder, "npm", "config", "get", "cache")).trim(), "_cacache");
  const storage = { filesystem: { rootdirectory: join(folder, "registry") } };
  write(folder, {
    "registry.json": JSON.stringify({ version: "0.1", storage, http: { addr: registry } }),
    "registries.conf": `[[registry]]\nlocation = "${registry}"\ninsecure = true\n`,
    "bin/docker": `#!/bin/sh
export CONTAINERS_REGISTRIES_CONF="${folder}/registries.conf"
command=$1
shift
case $command in
build) set -- --pull=never --network=none --layers=false -v "${npmCache}:/root/.npm/_cacache" "$@" ;;
# By default Podman raises these limits, which not every machine allows.
run) set -- --pull=never --network=none --ulimit nofile=1024:1024 --ulimit nproc=1024:1024 "$@" ;;
esac
exec podman --root "${folder}/storage" --runroot "${folder}/run" --tmpdir "${folder}/tmp" --storage-driver vfs \\
  --runtime runc --events-backend none --cgroup-manager cgroupfs "$command" "$@"
`,
  });
  const docker = join(folder, "bin/docker");
  chmodSync(docker, 0o755);

  await succeed(folder, "tar", "-cf", join(folder, "base.tar"), "-C", await writeNodeSystem(join(folder, "base")), ".");
  const settings = [
    `PATH=/usr/bin:/bin:${dirname(process.execPath)}`,
    "HOME=/root",
    "npm_config_offline=true",
    "npm_config_audit=false",
  ];
  const changes = settings.map((setting) => `--change=ENV ${setting}`);
  await succeed(folder, docker, "import", ...changes, join(folder, "base.tar"), baseImage);

  const server = startProcess("docker-registry", ["serve", join(folder, "registry.json")]);
  await server.waitFor("the registry", async () => (await fetch(`http://${registry}/v2/`)).ok);
  return { docker, registry, stop: () => server.stop("SIGKILL") };
}

/** The least file system in which npm runs scripts: Node, npm, a shell and their libraries. */
async function writeNodeSystem(root: string) {
  // Each keeps its path, since a program may look for its libraries beside itself.
  for (const program of [process.execPath, "/usr/bin/env", "/bin/sh"]) {
    const libraries = (await succeed("/", "ldd", program)).match(/\/\S+/g);
    for (const file of [program, ...libraries]) cpSync(realpathSync(file), join(root, file));
  }
  cpSync(dirname(dirname(realpathSync(findOnPath("npm")))), join(root, "usr/lib/npm"), { recursive: true });
  write(root, { "usr/bin/npm": '#!/bin/sh\nexec node /usr/lib/npm/bin/npm-cli.js "$@"\n' });
  chmodSync(join(root, "usr/bin/npm"), 0o755);
  mkdirSync(join(root, "tmp"));
  return root;
}
