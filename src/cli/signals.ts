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
