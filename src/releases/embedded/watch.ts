import type { WatchEvent } from "../../kube/types.js";
import { clone } from "../../values/value.js";
import { HELM_RELEASES } from "../identity.js";
import type { ReleaseSelection } from "../store.js";
import { revisionTooLarge } from "./failures.js";
import { atRevision, type LedgerEntry, type Ledger } from "./ledger.js";
import { matcherOf, numberOf, type Matcher } from "./query.js";

const BOOKMARK_INTERVAL_MS = 60_000;
const BOOKMARK = { apiVersion: `${HELM_RELEASES.group}/${HELM_RELEASES.version}`, kind: "HelmRelease" };

/** A watch has no buffer: it reads the ledger's history at its own pace, and ends in 410 if it falls too far behind. */
export function watchLedger(ledger: Ledger, selection: ReleaseSelection): AsyncIterable<WatchEvent> {
  const { signal, query } = selection;
  const matches = matcherOf(selection);
  const from = numberOf(selection, "resourceVersion");
  const deadline = Date.now() + (numberOf(selection, "timeoutSeconds") * 1000 || Infinity);
  const existing = from === 0 ? ledger.snapshot(ledger.revision) : [];
  let position = from || ledger.revision;

  async function* events(): AsyncGenerator<WatchEvent> {
    if (position > ledger.revision) throw revisionTooLarge(position, ledger.revision);
    for (const [, release] of existing) if (matches(release)) yield { type: "ADDED", object: clone(release) };
    let bookmarkAt = Math.min(deadline, Date.now() + BOOKMARK_INTERVAL_MS);
    while (!signal?.aborted && !ledger.isClosed) {
      for (const change of ledger.changesSince(position)) {
        position = change.revision;
        const event = eventOf(change, matches);
        if (event !== undefined) yield event;
      }
      if (Date.now() >= bookmarkAt) {
        if (query.allowWatchBookmarks === "true") yield { type: "BOOKMARK", object: atRevision(BOOKMARK, position) };
        if (bookmarkAt === deadline) return;
        bookmarkAt = Math.min(deadline, Date.now() + BOOKMARK_INTERVAL_MS);
      }
      if (position === ledger.revision) await nextChange(ledger, bookmarkAt - Date.now(), signal);
    }
  }
  return events();
}

/** A release that enters or leaves the selection is added or deleted, as far as the watcher can tell. */
function eventOf({ before, after, revision }: LedgerEntry, matches: Matcher): WatchEvent | undefined {
  if (matches(after)) return { type: matches(before) ? "MODIFIED" : "ADDED", object: clone(after) };
  return matches(before) ? { type: "DELETED", object: clone(atRevision(before, revision)) } : undefined;
}

function nextChange(ledger: Ledger, timeoutMs: number, signal: AbortSignal | undefined): Promise<void> {
  return new Promise((resolve) => {
    if (signal?.aborted || ledger.isClosed) return resolve();
    const wake = (): void => {
      clearTimeout(timer);
      ledger.events.off("change", wake);
      signal?.removeEventListener("abort", wake);
      resolve();
    };
    const timer = setTimeout(wake, timeoutMs);
    ledger.events.on("change", wake);
    signal?.addEventListener("abort", wake);
  });
}
