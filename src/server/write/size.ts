import { stringifyJson } from "../../values/json.js";
import type { Value } from "../../values/value.js";
import { tooLarge } from "../http/body.js";

/** What etcd takes in one request unless it is told otherwise: https://etcd.io/docs/v3.5/dev-guide/limit/ */
const MAX_SPEC_BYTES = 1.5 * 1024 * 1024;

/** Fails with 413 for a spec that the cluster could not hold. One that is too large already may still shrink. */
export function assertStorable(spec: Value | undefined, previous: Value | undefined): void {
  const bytes = jsonBytesOf(spec);
  if (bytes <= MAX_SPEC_BYTES || bytes <= jsonBytesOf(previous)) return;
  throw tooLarge(`the spec would take ${bytes} bytes, and the limit is ${MAX_SPEC_BYTES}`);
}

function jsonBytesOf(value: Value | undefined): number {
  return Buffer.byteLength(stringifyJson(value ?? null));
}
