import type { Values } from "../../values/value.js";
import { fail } from "../errors.js";
import { Instance, type Datum } from "../runtime/value.js";
import { BOOL, opaque, STRING, type Type } from "../types.js";
import { method, type Overload } from "./overload.js";

// https://kubernetes.io/docs/reference/using-api/cel/#kubernetes-authorizer-library

const AUTHORIZER = opaque<AuthorizationCheck>("kubernetes.authorization.Authorizer");
const PATH_CHECK = opaque<AuthorizationCheck>("kubernetes.authorization.PathCheck");
const GROUP_CHECK = opaque<AuthorizationCheck>("kubernetes.authorization.GroupCheck");
const RESOURCE_CHECK = opaque<AuthorizationCheck>("kubernetes.authorization.ResourceCheck");
const DECISION = opaque<Decision>("kubernetes.authorization.Decision");

/** Kubernetes's price, which lets one expression make two checks. */
const CHECK_COST = 350_000;

export interface AuthorizationResult {
  allowed: boolean;
  reason: string;
  /** Empty unless the authorizer failed. */
  error: string;
}

/** Answers the `spec` of a SubjectAccessReview. */
export type Authorize = (review: Values) => AuthorizationResult;

/** A question to the authorizer, as far as it has been put together. */
class AuthorizationCheck extends Instance {
  constructor(
    readonly typeName: string,
    readonly authorize: Authorize,
    readonly user: Values,
    readonly attributes: Values,
  ) {
    super();
  }

  with(type: Type, attributes: Values): AuthorizationCheck {
    return new AuthorizationCheck(type.name, this.authorize, this.user, { ...this.attributes, ...attributes });
  }

  equals(other: Datum): boolean {
    return other === this;
  }
}

class Decision extends Instance {
  readonly typeName = DECISION.name;

  constructor(readonly verdict: AuthorizationResult) {
    super();
  }

  equals(other: Datum): boolean {
    return other === this;
  }
}

/** The values of `authorizer` and `authorizer.requestResource`. The user has the fields of a SubjectAccessReview. */
export function authorizerValues(
  authorize: Authorize,
  { user, resource }: { user: Values; resource: Values },
): { authorizer: Datum; requestResource: Datum } {
  const authorizer = new AuthorizationCheck(AUTHORIZER.name, authorize, user, {});
  return { authorizer, requestResource: authorizer.with(RESOURCE_CHECK, resource) };
}

function asServiceAccount({ authorize }: AuthorizationCheck, namespace: string, name: string): AuthorizationCheck {
  const user = {
    user: `system:serviceaccount:${namespace}:${name}`,
    groups: ["system:serviceaccounts", `system:serviceaccounts:${namespace}`],
  };
  return new AuthorizationCheck(AUTHORIZER.name, authorize, user, {});
}

function decide(field: string): (check: AuthorizationCheck, verb: string) => Decision {
  return ({ authorize, user, attributes }, verb) =>
    new Decision(authorize({ ...user, [field]: { ...attributes, verb } }));
}

function required(what: string, text: string): string {
  return text.trim() === "" ? fail(`${what} must not be empty`) : text;
}

export function authorization(): Overload[] {
  const checking = { cost: () => CHECK_COST };
  const narrowing = ["subresource", "namespace", "name"].map((field) =>
    method(field, [[RESOURCE_CHECK, STRING], RESOURCE_CHECK], (check, text) =>
      check.with(RESOURCE_CHECK, { [field]: text }),
    ),
  );
  const selecting = ["fieldSelector", "labelSelector"].map((field) =>
    method(field, [[RESOURCE_CHECK, STRING], RESOURCE_CHECK], (check, rawSelector) =>
      check.with(RESOURCE_CHECK, { [field]: { rawSelector } }),
    ),
  );
  return [
    method("path", [[AUTHORIZER, STRING], PATH_CHECK], (check, path) =>
      check.with(PATH_CHECK, { path: required("path", path) }),
    ),
    method("group", [[AUTHORIZER, STRING], GROUP_CHECK], (check, group) => check.with(GROUP_CHECK, { group })),
    method("serviceAccount", [[AUTHORIZER, STRING, STRING], AUTHORIZER], asServiceAccount),
    method("resource", [[GROUP_CHECK, STRING], RESOURCE_CHECK], (check, resource) =>
      check.with(RESOURCE_CHECK, { resource: required("resource", resource) }),
    ),
    ...narrowing,
    ...selecting,
    method("check", [[PATH_CHECK, STRING], DECISION], decide("nonResourceAttributes"), checking),
    method("check", [[RESOURCE_CHECK, STRING], DECISION], decide("resourceAttributes"), checking),
    method("allowed", [[DECISION], BOOL], ({ verdict }) => verdict.allowed),
    method("reason", [[DECISION], STRING], ({ verdict }) => verdict.reason),
    method("errored", [[DECISION], BOOL], ({ verdict }) => verdict.error !== ""),
    method("error", [[DECISION], STRING], ({ verdict }) => verdict.error),
  ];
}
