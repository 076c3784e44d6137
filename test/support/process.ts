import { spawn } from "node:child_process";
import { randomInt } from "node:crypto";
import { createSocket } from "node:dgram";
import { createServer } from "node:net";
import { setTimeout as delay } from "node:timers/promises";
import { cozyschemaBin, isolatedEnvironment } from "./run.js";

const WAIT_MS = 90_000;

type Truthy<T> = Exclude<T, false | null | undefined>;

/** Asks until the answer is truthy, and gives it. A throw counts as "not yet", so the check may use `expect`. */
export async function waitFor<T>(what: string, check: () => T | Promise<T>, timeoutMs = WAIT_MS): Promise<Truthy<T>> {
  const deadline = Date.now() + timeoutMs;
  for (let pause = 10; ; pause = Math.min(pause * 2, 200)) {
    let cause: unknown;
    try {
      const answer = await check();
      if (answer) return answer as Truthy<T>;
    } catch (error) {
      cause = error;
    }
    if (Date.now() > deadline) throw new Error(`gave up waiting for ${what}`, { cause });
    await delay(pause);
  }
}

/**
 * Claims a port's number until this process ends, by holding the UDP port of that number. Its TCP port stays free for a
 * program that takes seconds to start, and no other test process is given it meanwhile.
 */
function claim(port: number) {
  const socket = createSocket("udp4").unref();
  return new Promise<boolean>((resolve) => {
    socket.on("error", () => socket.close(() => resolve(false))).bind(port, "127.0.0.1", () => resolve(true));
  });
}

/** A free loopback port. It is below the range for outgoing connections, so none of those takes it meanwhile. */
export async function freePort() {
  for (;;) {
    const port = randomInt(17_000, 32_000);
    if (!(await claim(port))) continue;
    const probe = createServer();
    const isFree = await new Promise((resolve) => {
      probe.on("error", () => resolve(false)).listen(port, "127.0.0.1", () => probe.close(() => resolve(true)));
    });
    if (isFree) return port;
  }
}

interface StartOptions {
  cwd?: string;
  env?: Record<string, string>;
}

export type Running = ReturnType<typeof startProcess>;

/** Starts a long-running program. Call `stop`; it is also killed if the test process dies first. */
export function startProcess(program: string, args: string[], { cwd, env }: StartOptions = {}) {
  const child = spawn(program, args, { cwd, env: isolatedEnvironment(env), stdio: ["ignore", "pipe", "pipe"] });
  // The read returns only when this process is gone, even after SIGKILL.
  const watchdog = spawn("sh", ["-c", `read _; kill -9 ${child.pid}`], { stdio: ["pipe", "ignore", "ignore"] });
  const text = { stdout: "", stderr: "" };
  child.stdout.setEncoding("utf8").on("data", (chunk) => (text.stdout += chunk));
  child.stderr.setEncoding("utf8").on("data", (chunk) => (text.stderr += chunk));
  child.on("error", (error) => (text.stderr += error.message));
  let hasEnded = false;
  const ended = new Promise<{ code: number | null; signal: NodeJS.Signals | null }>((resolve) => {
    child.on("close", (code, signal) => {
      hasEnded = true;
      watchdog.kill("SIGKILL");
      resolve({ code, signal });
    });
  });
  const output = () => text.stdout + text.stderr;

  return {
    pid: child.pid,
    ended,
    stdout: () => text.stdout,
    stderr: () => text.stderr,
    output,
    /** As `waitFor`, but fails at once if the program ends, and shows the end of its output. */
    async waitFor<T>(what: string, check: () => T | Promise<T>, timeoutMs?: number) {
      const failure = (why: string, cause?: unknown) => new Error(`${why}:\n${output().slice(-4000)}`, { cause });
      const checkOrEnd = async () => {
        const hadEnded = hasEnded;
        try {
          const answer = await check();
          return (answer || hadEnded) && { answer };
        } catch (error) {
          if (hadEnded) return { answer: undefined };
          throw error;
        }
      };
      const { answer } = await waitFor(what, checkOrEnd, timeoutMs).catch((error) => {
        throw failure(error.message, error.cause);
      });
      if (!answer) throw failure(`${program} ended while waiting for ${what}`);
      return answer as Truthy<T>;
    },
    /** Sends a signal that need not end the program, such as SIGSTOP. */
    signal: (signal: NodeJS.Signals) => child.kill(signal),
    /** Sends the signal and waits for the end. Harmless after the end. */
    stop(signal: NodeJS.Signals = "SIGTERM") {
      child.kill(signal);
      return ended;
    },
  };
}

/** Starts a long-running command of the built command line, such as `serve`. */
export function startCozyschema(args: string[], options?: StartOptions) {
  return startProcess(process.execPath, [cozyschemaBin, ...args], options);
}
