import type { ReleaseStore } from "../../releases/store.js";
import type { Values } from "../../values/value.js";
import { hasLaterStamp, hasPreservedData } from "./stored-releases.js";

/** What must be true before a release is stored that Cozystack's server would damage. Each check fails with 503. */
export interface Safeguards {
  /** Before a later stamp or preserved data: the fence is in force. */
  assertFenced(): Promise<void>;
  /** Before a later stamp: someone answers who can read it. */
  assertReadable(): Promise<void>;
}

/** A store through which no release gets ahead of its safeguards. */
export function fencedStore(store: ReleaseStore, safeguards: Safeguards): ReleaseStore {
  async function check(release: Values, options: { dryRun?: boolean } | undefined): Promise<void> {
    if (options?.dryRun) return;
    if (hasLaterStamp(release)) await safeguards.assertReadable();
    if (hasLaterStamp(release) || hasPreservedData(release)) await safeguards.assertFenced();
  }
  return {
    ...store,
    create: (release, options) => check(release, options).then(() => store.create(release, options)),
    update: (release, options) => check(release, options).then(() => store.update(release, options)),
  };
}
