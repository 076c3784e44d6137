export interface MigrationLimits {
  /** Writes under way at once, for each kind. */
  concurrency: number;
  /** Writes a second, over all kinds. 0 is no limit. */
  rate: number;
  /** How many recent failures to upgrade pause a kind. 0 is never. */
  maxFailures: number;
}

export const DEFAULT_LIMITS: MigrationLimits = { concurrency: 8, rate: 20, maxFailures: 3 };
