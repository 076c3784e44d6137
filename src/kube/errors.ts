import { CozyschemaError } from "../errors/errors.js";
import { stringAt, valueAt } from "../values/path.js";
import type { Values } from "../values/value.js";

/** A Kubernetes failure `Status`. A server that could not be reached counts as 503. */
export class KubeError extends CozyschemaError {
  override readonly name: string = "KubeError";
  readonly status: Values;
  readonly statusCode: number;
  /** Such as `NotFound` or `Conflict`. */
  readonly reason: string;

  constructor(status: Values, cause?: unknown) {
    super("cluster", stringAt(status, "message") ?? "the API server gave no reason", { cause });
    const code = valueAt(status, "code");
    this.status = status;
    this.statusCode = typeof code === "number" ? code : 500;
    this.reason = stringAt(status, "reason") ?? "";
  }
}

/** The cause of a conflict, in the words of Kubernetes. */
export const STALE_OBJECT =
  "the object has been modified; please apply your changes to the latest version and try again";

export interface Failure {
  code: number;
  reason: string;
  message: string;
  details?: Values;
}

export function kubeError(failure: Failure, cause?: unknown): KubeError {
  return new KubeError({ kind: "Status", apiVersion: "v1", metadata: {}, status: "Failure", ...failure }, cause);
}

export function hasStatus(error: unknown, ...codes: number[]): error is KubeError {
  return error instanceof KubeError && codes.includes(error.statusCode);
}

export function badRequest(message: string): KubeError {
  return kubeError({ code: 400, reason: "BadRequest", message });
}

/** The answer to a request, or nothing if that is 404. */
export async function unlessNotFound<T>(request: Promise<T>): Promise<T | undefined> {
  try {
    return await request;
  } catch (error) {
    if (hasStatus(error, 404)) return undefined;
    throw error;
  }
}

const MAX_CONFLICTS = 20;

/** Runs a read and a write again whenever another writer came between the two. */
export async function repeatOnConflict<T>(readAndWrite: () => Promise<T>): Promise<T> {
  for (let conflicts = 0; ; conflicts++) {
    try {
      return await readAndWrite();
    } catch (error) {
      if (!hasStatus(error, 409) || conflicts === MAX_CONFLICTS) throw error;
    }
  }
}
