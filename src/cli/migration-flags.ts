import type { Command } from "commander";
import { DEFAULT_MIGRATION_LIMITS, type MigrationLimits } from "../migration/limits.js";
import { wholeNumber } from "./flags.js";

export interface MigrationFlags {
  migrationConcurrency: number;
  migrationRate: number;
  migrationMaxFailures: number;
  migrationWindow?: number;
}

export function addMigrationFlags(command: Command): Command {
  const { concurrency, rate, maxFailures } = DEFAULT_MIGRATION_LIMITS;
  return command
    .option("--migration-concurrency <n>", "releases of a kind to write at once", wholeNumber(1, 64), concurrency)
    .option("--migration-rate <n>", "releases to write a second, or 0 for no limit", wholeNumber(0, 100_000), rate)
    .option(
      "--migration-max-failures <n>",
      "pause a kind when this many migrated releases fail to upgrade, or 0 for never",
      wholeNumber(0, 100_000),
      maxFailures,
    )
    .option(
      "--migration-window <n>",
      "the most releases of a kind that may await Flux's verdict, or 0 for no limit (default: 10, or a quarter of the successes)",
      wholeNumber(0, 100_000),
    );
}

export function migrationLimits(flags: MigrationFlags): MigrationLimits {
  return {
    concurrency: flags.migrationConcurrency,
    rate: flags.migrationRate,
    maxFailures: flags.migrationMaxFailures,
    window: flags.migrationWindow,
  };
}
