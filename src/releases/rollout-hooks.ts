import type { Definition } from "../definitions/types.js";
import type { Values } from "../values/value.js";

/** A tenant's write that is about to be stored. */
export interface TenantWrite {
  definition: Definition;
  /** The version that the tenant wrote in. */
  version: string;
  /** The release as it is stored. Absent on create. */
  before: Values | undefined;
  after: Values;
}

/** What the API server needs from migration. */
export interface RolloutHooks {
  /** The release to store, with its migration record brought up to date, and warnings for the tenant. */
  noteWrite(
    write: TenantWrite,
    fitsMainThread: (data: Values) => boolean,
  ): Promise<{ release: Values; warnings: string[] }>;
  /**
   * The application's `Migrated` condition. It has one only while something stands in its way. `fitsMainThread` tells
   * whether the release may be converted on this thread, without which the condition says less.
   */
  conditionOf(
    definition: Definition,
    release: Values,
    fitsMainThread: (data: Values) => boolean,
  ): Promise<Values | undefined>;
}
