import { kubeError, type KubeError } from "../../kube/errors.js";
import type { FieldError } from "../../errors/errors.js";
import { HELM_RELEASES } from "../identity.js";

const { group, plural } = HELM_RELEASES;
const resource = `${plural}.${group}`;

export function releaseNotFound(name: string): KubeError {
  const message = `${resource} "${name}" not found`;
  return kubeError({ code: 404, reason: "NotFound", message, details: { name, group, kind: plural } });
}

export function releaseAlreadyExists(name: string, isBeingDeleted: boolean): KubeError {
  const message = `${isBeingDeleted ? "object is being deleted: " : ""}${resource} "${name}" already exists`;
  return kubeError({ code: 409, reason: "AlreadyExists", message, details: { name, group, kind: plural } });
}

export function releaseConflict(name: string, cause: string): KubeError {
  const message = `Operation cannot be fulfilled on ${resource} "${name}": ${cause}`;
  return kubeError({ code: 409, reason: "Conflict", message, details: { name, group, kind: plural } });
}

export function invalidRelease(name: string, errors: readonly FieldError[]): KubeError {
  const texts = errors.map(({ field, message }) => `${field}: ${message}`);
  const summary = texts.length === 1 ? texts.join("") : `[${texts.join(", ")}]`;
  const details = { name, group, kind: "HelmRelease", causes: errors.map((error) => ({ ...error })) };
  const message = `HelmRelease.${group} "${name}" is invalid: ${summary}`;
  return kubeError({ code: 422, reason: "Invalid", message, details });
}

export function revisionTooLarge(revision: number, current: number): KubeError {
  const causes = [{ reason: "ResourceVersionTooLarge", message: "Too large resource version" }];
  const message = `Timeout: Too large resource version: ${revision}, current: ${current}`;
  return kubeError({ code: 504, reason: "Timeout", message, details: { causes, retryAfterSeconds: 1 } });
}
