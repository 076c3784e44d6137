import { badRequest } from "../../kube/errors.js";
import { matchesFields, matchesLabels, parseFieldSelector, parseLabelSelector } from "../../kube/selectors.js";
import { stringMapAt } from "../../values/path.js";
import type { Values } from "../../values/value.js";
import { keyOf } from "../identity.js";
import type { ReleaseSelection } from "../store.js";

/** Whether a release is in a selection. One that does not exist is in none. */
export type Matcher = (release: Values | undefined) => release is Values;

export function matcherOf({ namespace, query }: ReleaseSelection): Matcher {
  const labels = parseLabelSelector(query.labelSelector);
  const fields = parseFieldSelector(query.fieldSelector);
  for (const { field } of fields) {
    if (field !== "metadata.name" && field !== "metadata.namespace") {
      throw badRequest(`field label not supported: ${field}`);
    }
  }
  return (release): release is Values =>
    release !== undefined &&
    (namespace === undefined || keyOf(release).namespace === namespace) &&
    matchesLabels(labels, stringMapAt(release, "metadata", "labels")) &&
    matchesFields(fields, release);
}

/** A numeric parameter. As in Kubernetes, 0 and an absent one mean the same. */
export function numberOf({ query }: ReleaseSelection, parameter: string): number {
  const text = query[parameter] ?? "";
  if (!/^\d*$/.test(text)) throw badRequest(`invalid ${parameter}: ${JSON.stringify(text)} is not a whole number`);
  return Number(text);
}

/** Where a list goes on: in the snapshot of a revision, after a key. */
export interface Position {
  revision: number;
  after: string;
}

export function formatPosition({ revision, after }: Position): string {
  return Buffer.from(`${revision}:${after}`).toString("base64url");
}

export function parsePosition(token: string): Position {
  const [, revision, after] = /^(\d+):(.+)$/.exec(Buffer.from(token, "base64url").toString()) ?? [];
  if (after === undefined) throw badRequest("invalid continue token");
  return { revision: Number(revision), after };
}
