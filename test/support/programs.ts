import { spawnSync } from "node:child_process";
import { accessSync, constants, existsSync, mkdirSync, mkdtempSync, renameSync, rmSync } from "node:fs";
import { homedir } from "node:os";
import { delimiter, dirname, join } from "node:path";
import { describe } from "vitest";

export type Program = "etcd" | "kube-apiserver" | "kube-controller-manager" | "kubectl" | "helm";

const PACKAGES = ["kubernetes-server=1.34", "kubernetes-client=1.34", "etcd", "kubernetes-helm=4.2"];
const cache = join(process.env.XDG_CACHE_HOME || join(homedir(), ".cache"), "cozyschema");
const tools = join(cache, "cluster-tools");
const pathFolders = (process.env.PATH ?? "").split(delimiter);
let hasTriedInstalling = false;

function findIn(folders: (string | undefined)[], name: string) {
  for (const folder of folders) {
    if (!folder) continue;
    try {
      accessSync(join(folder, name), constants.X_OK);
      return join(folder, name);
    } catch {
      continue;
    }
  }
  return undefined;
}

/** Another project's program, which the tests use if it is there and never install. */
export function findOnPath(name: string) {
  return findIn(pathFolders, name);
}

function findInstalled(name: Program) {
  const folders = [process.env.KUBEBUILDER_ASSETS, ...pathFolders, join(tools, "bin")];
  // What sits beside the API server is of its version, unlike a kubectl that happens to be on PATH.
  const apiServer = name === "kubectl" ? findProgram("kube-apiserver") : findIn(folders, "kube-apiserver");
  return findIn([apiServer && dirname(apiServer), ...folders], name);
}

/**
 * Installs beside the final place and then renames, so that no test sees half an installation. Test files that run
 * at once share micromamba's downloads, and the first to finish wins. The programs do not depend on where they are.
 */
function install() {
  const micromamba = findIn(pathFolders, "micromamba");
  if (hasTriedInstalling || micromamba === undefined || existsSync(tools)) return;
  hasTriedInstalling = true;
  console.warn(`Installing ${PACKAGES.join(" ")} from conda-forge into ${tools}`);
  mkdirSync(cache, { recursive: true });
  const staging = mkdtempSync(join(cache, "installing-"));
  const prefix = join(staging, "tools");
  try {
    const args = ["create", "--yes", "--quiet", "--prefix", prefix, "--override-channels", "-c", "conda-forge"];
    const { status, stderr } = spawnSync(micromamba, [...args, ...PACKAGES], { encoding: "utf8" });
    if (status === 0) renameSync(prefix, tools);
    else console.warn(`micromamba failed:\n${stderr}`);
  } catch (error) {
    if (!existsSync(tools)) throw error;
  } finally {
    rmSync(staging, { recursive: true, force: true });
  }
}

/** Looks in KUBEBUILDER_ASSETS, on PATH and in our cache, and installs into the cache if micromamba is there. */
export function findProgram(name: Program): string | undefined {
  if (process.env.COZYSCHEMA_UNIT_TESTS) throw new Error(`This needs ${name}: exclude it in vitest.unit.config.js`);
  if (findInstalled(name) === undefined) install();
  return findInstalled(name);
}

/** The path of a program, for tests inside `describeWith`. */
export function programPath(name: Program) {
  const path = findProgram(name);
  if (path === undefined) throw new Error(missing([name]));
  return path;
}

function missing(names: Program[]) {
  return `${names.join(", ")} not found: put them on PATH or in KUBEBUILDER_ASSETS, or install micromamba`;
}

/** `describe` for tests that need real programs. Without them it skips and says so, and with CI=true it fails. */
export function describeWith(programs: Program[], name: string, body: () => void) {
  const absent = programs.filter((program) => findProgram(program) === undefined);
  if (absent.length === 0) return describe(name, body);
  if (process.env.CI === "true") throw new Error(`"${name}" cannot run: ${missing(absent)}`);
  console.warn(`SKIPPED "${name}": ${missing(absent)}`);
  return describe.skip(name, body);
}
