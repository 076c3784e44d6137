import { kubeError } from "../../kube/errors.js";
import type { User } from "../types.js";

/**
 * The headers with which a request made on our credentials counts as a user's.
 * See https://kubernetes.io/docs/reference/access-authn-authz/authentication/#user-impersonation.
 */
export function impersonationHeaders({ name, uid, groups, extra }: User): Record<string, string | string[]> {
  // With an empty name, the request would be our own.
  const headers: Record<string, string | string[]> = { "impersonate-user": headerValue(name) || refuseImpersonation() };
  if (uid) headers["impersonate-uid"] = headerValue(uid);
  if (groups.length > 0) headers["impersonate-group"] = groups.map(headerValue);
  for (const [key, values] of Object.entries(extra)) {
    if (values.length > 0) headers[`impersonate-extra-${escapeKey(key)}`] = values.map(headerValue);
  }
  return headers;
}

/** HTTP drops the spaces around a value, which would turn the user " admin" into another. */
function headerValue(text: string): string {
  if (/^[!-~]*$/.test(text)) return text;
  if (/^ | $|\p{Cc}/u.test(text)) refuseImpersonation();
  // Node writes each character of a header as one byte.
  return Buffer.from(text).toString("latin1");
}

/** The server reads a header's name in lower case, so capitals are escaped too. */
function escapeKey(key: string): string {
  return key.replace(/[^a-z0-9._-]+/gu, (run) => Buffer.from(run).toString("hex").replace(/../g, "%$&"));
}

function refuseImpersonation(): never {
  const message =
    "the request cannot be passed on to Cozystack's API server: your name, groups or extra fields have a control " +
    "character, or a space at one end, which an HTTP header cannot hold";
  throw kubeError({ code: 403, reason: "Forbidden", message });
}
