import type { Definition } from "../definitions/types.js";
import { unlessNotFound } from "../kube/errors.js";
import { withAnnotation } from "../apimachinery/annotations.js";
import type { Values } from "../values/value.js";
import type { Pace } from "./limits.js";
import { readRecord, withRecord } from "./record/record.js";
import { type Fleet, releasesOf } from "./survey.js";
import { isStalled, REQUEST_ANNOTATION, RESET_ANNOTATION } from "./verdict.js";
import { changeRelease } from "./write.js";

/** Has Flux try again each release of a kind that it has given up on. Gives their number. */
export async function retryStalled(fleet: Fleet, definition: Definition, pace: Pace): Promise<number> {
  const { signal } = new AbortController();
  const stalled: Values[] = [];
  for await (const release of releasesOf(fleet, definition)) if (isStalled(release)) stalled.push(release);

  let count = 0;
  for (const known of stalled) {
    await pace(signal);
    const change = changeRelease(fleet.store, known, (release) => {
      return isStalled(release) ? { release: withReset(release) } : undefined;
    });
    if (await unlessNotFound(change)) count++;
  }
  return count;
}

function withReset(release: Values): Values {
  const now = new Date();
  const record = { ...readRecord(release) };
  // A migration that failed awaits a verdict again.
  if (record.upgrade?.verdict === "failed") {
    record.upgrade = { ...record.upgrade, at: now.getTime() };
    delete record.upgrade.verdict;
    delete record.upgrade.judgedAt;
  }
  const reset = withAnnotation(withRecord(release, record), RESET_ANNOTATION, now.toISOString());
  return withAnnotation(reset, REQUEST_ANNOTATION, now.toISOString());
}
