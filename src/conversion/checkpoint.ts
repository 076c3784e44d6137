let current: (() => void) | undefined;

/** Runs synchronous work, and calls `check` before each conversion step in it. To end the work, `check` throws. */
export function withCheckpoints<T>(check: () => void, work: () => T): T {
  const outer = current;
  current = check;
  try {
    return work();
  } finally {
    current = outer;
  }
}

/** A place at which long work can be given up, because nothing that outlives the work is half changed here. */
export function checkpoint(): void {
  current?.();
}
