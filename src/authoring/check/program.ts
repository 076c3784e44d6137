import { spawn } from "node:child_process";
import { availableParallelism } from "node:os";
import pLimit from "p-limit";
import { CozyschemaError } from "../../errors/errors.js";

const TIME_LIMIT_MS = 120_000;

interface ProgramResult {
  succeeded: boolean;
  stdout: string;
  stderr: string;
}

interface ProgramOptions {
  cwd?: string;
  input?: string;
  env?: Record<string, string>;
}

const onAFreeCore = pLimit(availableParallelism());

/**
 * Runs a program from PATH, with no shell, once fewer are running than there are cores. Throws `program` only if it
 * cannot be started or does not end.
 */
export function runProgram(
  name: string,
  args: readonly string[],
  options: ProgramOptions = {},
): Promise<ProgramResult> {
  return onAFreeCore(() => start(name, args, options));
}

function start(name: string, args: readonly string[], options: ProgramOptions): Promise<ProgramResult> {
  return new Promise((resolve, reject) => {
    const child = spawn(name, args, { cwd: options.cwd, env: { ...process.env, ...options.env } });
    const timer = setTimeout(() => child.kill("SIGKILL"), TIME_LIMIT_MS).unref();
    const output = { stdout: "", stderr: "" };
    child.stdout.setEncoding("utf8").on("data", (chunk: string) => (output.stdout += chunk));
    child.stderr.setEncoding("utf8").on("data", (chunk: string) => (output.stderr += chunk));
    child.on("error", (cause: NodeJS.ErrnoException) => {
      const reason = cause.code === "ENOENT" ? "is not on PATH" : `cannot be started (${cause.code})`;
      reject(new CozyschemaError("program", `${name} ${reason}`, { cause }));
    });
    child.on("close", (code, signal) => {
      clearTimeout(timer);
      if (signal === null) resolve({ succeeded: code === 0, ...output });
      else reject(new CozyschemaError("program", `${name} did not finish (${signal})`));
    });
    // A program may fail before it reads its input, and then says why itself.
    child.stdin.on("error", () => undefined).end(options.input);
  });
}
