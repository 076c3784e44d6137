import type { Definition } from "../definitions/types.js";
import type { Values } from "../values/value.js";
import type { Move } from "./move.js";
import type { Standing } from "./summary.js";

/** Told what happens during a migration. No method may throw. */
export interface MigrationObserver {
  /** We have written a release. */
  migrated(definition: Definition, release: Values, move: Move): void;
  /** A tenant's edit has stored a release in another version. */
  migratedByEdit(definition: Definition, release: Values, route: { from: string; to: string }): void;
  /** A release has become blocked, held or contested, or is so for another reason than before. */
  stuck(definition: Definition, release: Values, standing: Standing): void;
  upgradesFail(definition: Definition, releases: string[]): void;
  /** Something failed that will be tried again. `release` is absent when the list or the watch failed. */
  failed(definition: Definition, error: unknown, release?: string): void;
}
