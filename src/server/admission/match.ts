// https://kubernetes.io/docs/reference/access-authn-authz/extensible-admission-controllers/#matching-requests-rules
import { labelSelectorOf, matchesLabels } from "../../kube/selectors.js";
import { listAt, mapAt, stringAt, stringMapAt } from "../../values/path.js";
import type { Value, Values } from "../../values/value.js";
import type { AdmissionRequest } from "./request.js";

type RequestToMatch = Pick<AdmissionRequest, "scope" | "operation" | "name">;

/**
 * The version in which a webhook, or a policy's `matchConstraints`, wants to see a request. Nothing if it does not
 * apply. A binding's `matchResources` may have no rules, and then only its selectors count.
 */
export async function matchedVersion(
  request: AdmissionRequest,
  criteria: Values | undefined,
): Promise<string | undefined> {
  const version = versionByRules(request, criteria);
  if (version === undefined) return undefined;

  const objectSelector = labelSelectorOf(mapAt(criteria, "objectSelector"));
  const isSelected =
    objectSelector.length === 0 ||
    [request.object, request.oldObject].some(
      (object) => object !== undefined && matchesLabels(objectSelector, stringMapAt(object.metadata(), "labels")),
    );
  if (!isSelected) return undefined;

  const namespaceSelector = labelSelectorOf(mapAt(criteria, "namespaceSelector"));
  if (namespaceSelector.length === 0) return version;
  const namespace = await request.scope.backend.admission?.namespace(request.scope.namespace);
  return matchesLabels(namespaceSelector, stringMapAt(namespace, "metadata", "labels")) ? version : undefined;
}

/** As `matchedVersion`, by the rules alone. */
export function versionByRules(subject: RequestToMatch, criteria: Values | undefined): string | undefined {
  const isExact = stringAt(criteria, "matchPolicy") === "Exact";
  if (firstMatch(subject, listAt(criteria, "excludeResourceRules"), isExact) !== undefined) return undefined;
  const isWebhook = criteria?.clientConfig !== undefined;
  const rules = listAt(criteria, isWebhook ? "rules" : "resourceRules");
  return rules.length === 0 && !isWebhook ? subject.scope.version.name : firstMatch(subject, rules, isExact);
}

/** The caller's version if any rule names it, and otherwise the first of the kind's versions that a rule names. */
function firstMatch(subject: RequestToMatch, rules: Value[], isExact: boolean): string | undefined {
  const { version, definition } = subject.scope;
  const applicable = rules.filter((rule) => coversKind(subject, rule));
  if (applicable.some((rule) => ruleNames(rule, "apiVersions", version.name))) return version.name;
  if (isExact) return undefined;
  const names = definition.converter.versions.map(({ name }) => name);
  return applicable.flatMap((rule) => names.filter((name) => ruleNames(rule, "apiVersions", name)))[0];
}

function coversKind({ scope, operation, name }: RequestToMatch, rule: Value): boolean {
  const { plural } = scope.definition;
  const resources = listAt(rule, "resources");
  const names = listAt(rule, "resourceNames");
  return (
    ruleNames(rule, "apiGroups", scope.backend.group) &&
    ruleNames(rule, "operations", operation) &&
    // A subresource of `*` also matches the resource itself.
    [plural, `${plural}/*`, "*", "*/*"].some((pattern) => resources.includes(pattern)) &&
    stringAt(rule, "scope") !== "Cluster" &&
    (names.length === 0 || names.includes(name))
  );
}

function ruleNames(rule: Value, field: string, wanted: string): boolean {
  return listAt(rule, field).some((item) => item === wanted || item === "*");
}
