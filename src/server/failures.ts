import { kubeError, KubeError } from "../kube/errors.js";
import { CozyschemaError, type FieldError } from "../errors/errors.js";
import type { Values } from "../values/value.js";
import type { Attributes, WorkScope, User } from "./types.js";

// The wording is kube-apiserver's own, because scripts and clients match on it:
// https://github.com/kubernetes/apimachinery/blob/v0.35.0/pkg/api/errors/errors.go

function resourceOf({ backend, definition }: WorkScope): string {
  return `${definition.plural}.${backend.group}`;
}

/** Such as `postgreses.apps.cozystack.io "db"`. */
export function describeObject(scope: WorkScope, name: string): string {
  return `${resourceOf(scope)} ${JSON.stringify(name)}`;
}

export function detailsOf({ backend, definition }: WorkScope, name: string): Values {
  return { name, group: backend.group, kind: definition.plural };
}

export function notFound(scope: WorkScope, name: string): KubeError {
  const message = `${describeObject(scope, name)} not found`;
  return kubeError({ code: 404, reason: "NotFound", message, details: detailsOf(scope, name) });
}

export function alreadyExists(scope: WorkScope, name: string, hint = ""): KubeError {
  const message = `${describeObject(scope, name)} already exists${hint}`;
  return kubeError({ code: 409, reason: "AlreadyExists", message, details: detailsOf(scope, name) });
}

export function conflict(scope: WorkScope, name: string, why: string, cause?: KubeError): KubeError {
  const message = `Operation cannot be fulfilled on ${describeObject(scope, name)}: ${why}`;
  return kubeError({ code: 409, reason: "Conflict", message, details: detailsOf(scope, name) }, cause);
}

export function forbidden(scope: WorkScope, name: string, why: string, details: Values = {}): KubeError {
  const message = `${describeObject(scope, name)} is forbidden: ${why}`;
  return kubeError({ code: 403, reason: "Forbidden", message, details: { ...detailsOf(scope, name), ...details } });
}

/** 200 KB of wrong list items would otherwise get an answer of 27 MB. */
const MAX_CAUSES = 100;
const MAX_CAUSE_LENGTH = 8192;

function cutShort(text: string): string {
  return text.length > MAX_CAUSE_LENGTH ? `${text.slice(0, MAX_CAUSE_LENGTH)}...` : text;
}

export function invalidObject(
  subject: { group: string; kind: string; name: string },
  errors: readonly FieldError[],
): KubeError {
  const { group, kind, name } = subject;
  const shown = errors.slice(0, MAX_CAUSES);
  const causes = shown.map(({ field, reason, message }) => ({
    reason,
    message: cutShort(message),
    field: cutShort(field),
  }));
  const lines = [...new Set(causes.map(({ field, message }) => `${field}: ${message}`))];
  if (errors.length > shown.length) lines.push(`and ${errors.length - shown.length} more`);
  const summary = lines.length === 1 ? lines.join("") : `[${lines.join(", ")}]`;
  return kubeError({
    code: 422,
    reason: "Invalid",
    message: `${kind}${group && `.${group}`} ${JSON.stringify(name)} is invalid: ${summary}`,
    details: { ...(name && { name }), ...(group && { group }), ...(kind && { kind }), causes },
  });
}

export function invalidApplication(scope: WorkScope, name: string, errors: readonly FieldError[]): KubeError {
  return invalidObject({ group: scope.backend.group, kind: scope.definition.kind, name }, errors);
}

export function invalidValue(field: string, value: string, why: string): FieldError {
  return { field, reason: "FieldValueInvalid", message: `Invalid value: ${JSON.stringify(value)}: ${why}` };
}

export function unsupportedValue(
  field: string,
  value: string | readonly string[],
  supported: readonly string[],
): FieldError {
  const choices = supported.map((choice) => JSON.stringify(choice)).join(", ");
  const message = `Unsupported value: ${JSON.stringify(value)}: supported values: ${choices}`;
  return { field, reason: "FieldValueNotSupported", message };
}

export function forbiddenField(field: string, why: string): FieldError {
  return { field, reason: "FieldValueForbidden", message: `Forbidden: ${why}` };
}

export function unknownPath(): KubeError {
  const message = "the server could not find the requested resource";
  return kubeError({ code: 404, reason: "NotFound", message, details: {} });
}

export function methodNotAllowed(): KubeError {
  const message = "the server does not allow this method on the requested resource";
  return kubeError({ code: 405, reason: "MethodNotAllowed", message, details: {} });
}

export function unavailable(message: string, cause?: unknown): KubeError {
  return kubeError({ code: 503, reason: "ServiceUnavailable", message }, cause);
}

export function internalError(why: string, cause?: unknown): KubeError {
  const message = `Internal error occurred: ${why}`;
  return kubeError({ code: 500, reason: "InternalError", message, details: { causes: [{ message: why }] } }, cause);
}

export function unauthorized(): KubeError {
  return kubeError({ code: 401, reason: "Unauthorized", message: "Unauthorized" });
}

export function accessDenied(user: User, attributes: Attributes): KubeError {
  const cannot = `User ${JSON.stringify(user.name)} cannot ${attributes.verb}`;
  if ("path" in attributes) {
    const message = `forbidden: ${cannot} path ${JSON.stringify(attributes.path)}`;
    return kubeError({ code: 403, reason: "Forbidden", message, details: {} });
  }
  const { group, resource, namespace, name } = attributes;
  const subject = `${resource}.${group}${name === undefined ? "" : ` ${JSON.stringify(name)}`}`;
  const where = namespace === undefined ? "at the cluster scope" : `in the namespace ${JSON.stringify(namespace)}`;
  const message = `${subject} is forbidden: ${cannot} resource "${resource}" in API group "${group}" ${where}`;
  return kubeError({
    code: 403,
    reason: "Forbidden",
    message,
    details: { ...(name && { name }), group, kind: resource },
  });
}

/** The answer for anything that was thrown. The message of a bug could hold anything, so it is not sent. */
export function toFailure(error: unknown): KubeError {
  if (error instanceof KubeError) return error;
  const why = error instanceof CozyschemaError ? error.message : "see the server's log";
  return kubeError({ code: 500, reason: "InternalError", message: `Internal error occurred: ${why}` }, error);
}
