import { spawn } from "node:child_process";
import { join } from "node:path";
import { repository } from "./files.js";

export const cozyschemaBin = join(repository, "bin/cozyschema.js");

interface RunOptions {
  cwd?: string;
  input?: string | Uint8Array;
  env?: Record<string, string>;
}

/** The environment of every program that a test starts: it can never fall back on the user's own cluster. */
export function isolatedEnvironment(extra: Record<string, string> = {}) {
  const environment = { ...process.env, KUBECONFIG: join(repository, "no-such-kubeconfig"), NO_PROXY: "*", ...extra };
  delete environment.KUBERNETES_SERVICE_HOST;
  return environment;
}

/** Runs a program to its end. A failure is a result too: look at `code`. */
export function run(program: string, args: string[], { cwd, input, env }: RunOptions = {}) {
  return new Promise<{ code: number | null; stdout: string; stderr: string }>((resolve, reject) => {
    const child = spawn(program, args, { cwd, env: isolatedEnvironment(env) });
    let stdout = "";
    let stderr = "";
    child.stdout.setEncoding("utf8").on("data", (chunk) => (stdout += chunk));
    child.stderr.setEncoding("utf8").on("data", (chunk) => (stderr += chunk));
    child.on("error", reject).on("close", (code) => resolve({ code, stdout, stderr }));
    // A program may end without reading its input.
    child.stdin.on("error", () => {}).end(input);
  });
}

/** Runs the built command line. */
export function cozyschema(args: string[], options?: RunOptions) {
  return run(process.execPath, [cozyschemaBin, ...args], options);
}
