import { hasStatus } from "../../kube/errors.js";
import { withSpec } from "../../releases/application.js";
import type { Values } from "../../values/value.js";
import type { Scope } from "../types.js";
import { work } from "../work/work.js";
import { conversionFailure, readSpec, readSpecOnly, shellOf } from "./releases.js";

/** The same request, as if it had named another version. */
export function inVersion<S extends Scope>(scope: S, version: string): S {
  return { ...scope, version: scope.definition.converter.version(version) };
}

/** The spec in the caller's version. A release that cannot be converted, or not within the limits, fails with 410 or 500. */
export async function specOf(scope: Scope, release: Values): Promise<Values> {
  try {
    return await work(scope, scope.call.method === "GET" ? readSpecOnly : readSpec, release);
  } catch (error) {
    throw hasStatus(error, 422) ? conversionFailure(scope, release, error.cause) : error;
  }
}

/** The application, without a spec if its release cannot be converted. */
export async function readWholeOrShell(scope: Scope, release: Values): Promise<Values> {
  const shell = shellOf(scope, release);
  try {
    return withSpec(shell, await specOf(scope, release));
  } catch (error) {
    if (hasStatus(error, 410, 500)) return shell;
    throw error;
  }
}
