import { constants } from "node:os";

/** Resolves at the first SIGINT or SIGTERM, or once stdout turns out to be closed. A second signal ends the process at once. */
export function untilStopped(): Promise<void> {
  return new Promise((resolve) => {
    const stop = (): void => {
      process.off("SIGINT", stop).off("SIGTERM", stop);
      resolve();
    };
    process.on("SIGINT", stop).on("SIGTERM", stop);
    process.stdout.once("error", stop);
  });
}

/**
 * The kernel drops a signal that the first process of a container has no handler for, so such a process would run until
 * it is killed. This ends it as any other would end: https://man7.org/linux/man-pages/man7/pid_namespaces.7.html
 */
export function obeySignalsAsFirstProcess(): void {
  if (process.pid !== 1) return;
  for (const signal of ["SIGINT", "SIGTERM"] as const) {
    process.on(signal, () => {
      if (process.listenerCount(signal) === 1) process.exit(128 + constants.signals[signal]);
    });
  }
}
