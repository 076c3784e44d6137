import { badRequest } from "../../kube/errors.js";
import { clone, type Values } from "../../values/value.js";
import type { ReleaseKey, ReleaseList, ReleaseSelection, ReleaseStore } from "../store.js";
import { releaseNotFound, revisionTooLarge } from "./failures.js";
import type { Ledger } from "./ledger.js";
import { formatPosition, matcherOf, numberOf, parsePosition, type Position } from "./query.js";
import { watchLedger } from "./watch.js";

export function createReads(ledger: Ledger): Pick<ReleaseStore, "get" | "list" | "watch"> {
  return {
    get: (key) => runAtomically(() => clone(findRelease(ledger, key))),
    list: (selection) => runAtomically(() => listLedger(ledger, selection)),
    watch: (selection) => runAtomically(() => watchLedger(ledger, selection)),
  };
}

/** Runs a whole verb in one turn, so that no other can come between its check and its write. */
export function runAtomically<T>(verb: () => T): Promise<T> {
  return new Promise((resolve) => resolve(verb()));
}

export function findRelease(ledger: Ledger, { namespace, name }: ReleaseKey): Values {
  const release = ledger.get(`${namespace}/${name}`);
  if (release === undefined) throw releaseNotFound(name);
  return release;
}

function listLedger(ledger: Ledger, selection: ReleaseSelection): ReleaseList {
  const matches = matcherOf(selection);
  const { revision, after } = startOf(ledger, selection);
  const found = ledger.snapshot(revision).filter(([key, release]) => key > after && matches(release));
  const page = found.slice(0, numberOf(selection, "limit") || found.length);
  const metadata: Values = { resourceVersion: String(revision) };
  if (page.length < found.length) metadata.continue = formatPosition({ revision, after: page.at(-1)?.[0] ?? "" });
  return { items: page.map(([, release]) => clone(release)), metadata };
}

function startOf(ledger: Ledger, selection: ReleaseSelection): Position {
  const { continue: token, resourceVersionMatch } = selection.query;
  const wanted = numberOf(selection, "resourceVersion");
  if (token && wanted > 0) throw badRequest("specifying resource version is not allowed when using continue");
  if (token) return parsePosition(token);
  if (wanted > ledger.revision) throw revisionTooLarge(wanted, ledger.revision);
  const isExact = resourceVersionMatch ? resourceVersionMatch === "Exact" : numberOf(selection, "limit") > 0;
  return { revision: isExact && wanted > 0 ? wanted : ledger.revision, after: "" };
}
