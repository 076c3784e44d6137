import { rmSync } from "node:fs";
import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";

const SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP"] as const;

/** Puts off Ctrl-C and its like until the work is done. They then end the process as they would have. */
export async function withoutInterruption<T>(work: () => Promise<T>): Promise<T> {
  let received: NodeJS.Signals | undefined;
  const release = intercept((signal) => (received = signal));
  try {
    return await work();
  } finally {
    release();
    if (received !== undefined) process.kill(process.pid, received);
  }
}

/** Lends a temporary folder, which goes when the work ends or is interrupted. It may have held users' values. */
export async function withScratchFolder<T>(prefix: string, work: (folder: string) => Promise<T>): Promise<T> {
  const removal = { recursive: true, force: true, maxRetries: 3 };
  const folder = await mkdtemp(join(tmpdir(), prefix));
  const release = intercept((signal) => {
    release();
    try {
      rmSync(folder, removal);
    } finally {
      process.kill(process.pid, signal);
    }
  });
  try {
    return await work(folder);
  } finally {
    await rm(folder, removal).finally(release);
  }
}

function intercept(listener: (signal: NodeJS.Signals) => void): () => void {
  for (const signal of SIGNALS) process.on(signal, listener);
  return () => SIGNALS.forEach((signal) => process.off(signal, listener));
}
