import { CozyschemaError, redactedMessage } from "../errors/errors.js";
import { hasStatus } from "./errors.js";

/** What may be logged of a failure. The message of a refusal or of a bug may quote values, and is left out. */
export function loggable(error: unknown): string {
  // A 403 comes from RBAC, which names only the user and the resource, or from an admission rule, which may say anything.
  const isDenial = hasStatus(error, 403) && !/User "[^"]+" cannot /.test(error.message);
  if (isDenial || hasStatus(error, 400, 422)) return `${error.statusCode} ${error.reason}`;
  if (error instanceof CozyschemaError) return redactedMessage(error);
  if (!(error instanceof Error)) return "unknown failure";
  const frames = (error.stack ?? "").slice(String(error).length).trim();
  return `${error.name}${"code" in error ? ` ${String(error.code)}` : ""} ${frames}`;
}
