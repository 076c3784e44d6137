import { badRequest } from "../../kube/errors.js";
import type { Query } from "../../kube/types.js";
import type { FieldError } from "../../errors/errors.js";
import { forbiddenField, invalidObject, invalidValue, unsupportedValue } from "../failures.js";
import { isTrueParameter } from "../route.js";
import type { Call } from "../types.js";

export const MAX_MANAGER_LENGTH = 128;
const VALIDATION_MODES = ["", "Ignore", "Strict", "Warn"];

export interface WriteOptions {
  dryRun: boolean;
  /** Who writes: `fieldManager`, or else the name in `User-Agent`. */
  manager: string;
  fieldValidation: string;
  /** Whether an apply takes fields from their other owners. */
  force: boolean;
}

export function writeOptions(
  { query, headers }: Call,
  kind: "CreateOptions" | "UpdateOptions" | "PatchOptions",
  { isApply = false } = {},
): WriteOptions {
  const { dryRun, fieldManager, fieldValidation = "Warn" } = query;
  const errors = dryRunErrors(dryRun === undefined ? [] : [dryRun]);
  if (fieldManager !== undefined && Buffer.byteLength(fieldManager) > MAX_MANAGER_LENGTH) {
    const message = `Too long: may not be more than ${MAX_MANAGER_LENGTH} bytes`;
    errors.push({ field: "fieldManager", reason: "FieldValueTooLong", message });
  }
  if (fieldManager !== undefined && /\p{C}/u.test(fieldManager)) {
    errors.push(invalidValue("fieldManager", fieldManager, "must hold only printable characters"));
  }
  if (!VALIDATION_MODES.includes(fieldValidation))
    errors.push(unsupportedValue("fieldValidation", fieldValidation, VALIDATION_MODES));
  if (isApply && fieldManager === undefined) {
    const message = "Required value: is required for apply patch";
    errors.push({ field: "fieldManager", reason: "FieldValueRequired", message });
  }
  if (kind === "PatchOptions" && !isApply && query.force !== undefined) {
    errors.push(forbiddenField("force", "may not be specified for non-apply patch"));
  }
  refuseOptions(kind, errors);
  const agent = (headers["user-agent"] ?? "").split("/", 1).join("").slice(0, MAX_MANAGER_LENGTH);
  const manager = fieldManager ?? (agent || "unknown");
  return { dryRun: dryRun !== undefined, manager, fieldValidation, force: isTrueParameter(query.force) };
}

/**
 * Checks the parameters of a list or a watch. The store checks the rest.
 * https://github.com/kubernetes/apimachinery/blob/v0.35.0/pkg/apis/meta/internalversion/validation/validation.go
 */
export function checkListOptions(query: Query, isWatch: boolean): void {
  const { resourceVersion, resourceVersionMatch: match, sendInitialEvents, includeObject = "Metadata" } = query;
  for (const name of ["limit", "timeoutSeconds"]) {
    if (!/^-?\d{1,18}$/.test(query[name] ?? "0")) throw badRequest(`${name} must be a whole number`);
  }
  if (!["None", "Metadata", "Object"].includes(includeObject))
    throw badRequest("includeObject must be None, Metadata or Object");

  const errors: FieldError[] = [];
  const forbid = (field: string, why: string): number => errors.push(forbiddenField(field, why));
  const matches = isWatch ? ["NotOlderThan"] : ["Exact", "NotOlderThan", ""];
  if (isWatch && sendInitialEvents !== undefined && match !== "NotOlderThan") {
    forbid("resourceVersionMatch", "sendInitialEvents requires setting resourceVersionMatch to NotOlderThan");
  }
  if (isWatch && sendInitialEvents === undefined && match !== undefined) {
    forbid("resourceVersionMatch", "resourceVersionMatch is forbidden for watch unless sendInitialEvents is provided");
  }
  if (!isWatch && match !== undefined && resourceVersion === undefined) {
    forbid("resourceVersionMatch", "resourceVersionMatch is forbidden unless resourceVersion is provided");
  }
  if (match !== undefined && !matches.includes(match))
    errors.push(unsupportedValue("resourceVersionMatch", match, matches));
  if (!isWatch && sendInitialEvents !== undefined)
    forbid("sendInitialEvents", "sendInitialEvents is forbidden for list");
  refuseOptions("ListOptions", errors);
}

export function dryRunErrors(modes: readonly string[]): FieldError[] {
  return modes.every((mode) => mode === "All") ? [] : [unsupportedValue("dryRun", modes, ["All"])];
}

export function refuseOptions(kind: string, errors: readonly FieldError[]): void {
  if (errors.length > 0) throw invalidObject({ group: "meta.k8s.io", kind, name: "" }, errors);
}
