import { setTimeout as delay } from "node:timers/promises";
import { FIRST_VERSION } from "../../definitions/definition.js";
import { hasStatus, KubeError } from "../../kube/errors.js";
import { resourcePath } from "../../kube/paths.js";
import type { KubeClient } from "../../kube/types.js";
import { HELM_RELEASES } from "../../releases/identity.js";
import { PRESERVED_ANNOTATION } from "../../releases/stored.js";
import { CozyschemaError } from "../../errors/errors.js";
import { mapAt, stringAt, stringMapAt } from "../../values/path.js";
import type { Values } from "../../values/value.js";
import { ensureObject, OWN_LABELS, removeObject } from "../cluster/objects.js";

/**
 * The fence is an admission policy and its binding, both of this name. While an upgrade of the platform has given the
 * API back to Cozystack's server, it keeps that server from writing a release that it would damage. It has no owner,
 * so it outlives us.
 */
export const FENCE = "cozyschema-fence";

const ADMISSION = { group: "admissionregistration.k8s.io", version: "v1" };
const POLICIES = { ...ADMISSION, plural: "validatingadmissionpolicies" };
const BINDINGS = { ...ADMISSION, plural: "validatingadmissionpolicybindings" };
export const FENCE_RESOURCES = [POLICIES, BINDINGS];

const FORMAT_ANNOTATION = "cozystack.io/fence-format";
const FORMAT = 1;
const COZYSTACK_ACCOUNT = "system:serviceaccount:cozy-system:cozystack-api";
const PROBE_NAME = "cozyschema-fence-probe";
const PROBE_PAUSE_MS = 100;
/** kube-apiserver compiles new policies once a second. */
const PROBE_TIMEOUT_MS = 15_000;

const IS_COZYSTACKS_UPDATE = `request.operation == 'UPDATE' && request.userInfo.username == '${COZYSTACK_ACCOUNT}'`;
const IS_PROBE = `request.operation == 'CREATE' && request.dryRun && object.metadata.name == '${PROBE_NAME}'`;
const STAMP = "oldObject.spec.values._version";
const IS_READABLE = `(!oldObject.spec.?values.?_version.hasValue() || ${STAMP} == null || ${STAMP} == '${FIRST_VERSION}')`;
const HAS_PRESERVED_DATA = `oldObject.metadata.?annotations[?'${PRESERVED_ANNOTATION}'].hasValue()`;

/** With the defaults that kube-apiserver would add, so that an unchanged policy compares as equal. */
const POLICY = {
  failurePolicy: "Fail",
  matchConstraints: {
    matchPolicy: "Equivalent",
    namespaceSelector: {},
    objectSelector: {},
    resourceRules: [
      {
        apiGroups: [HELM_RELEASES.group],
        apiVersions: ["*"],
        operations: ["CREATE", "UPDATE"],
        resources: [HELM_RELEASES.plural],
        scope: "*",
      },
    ],
  },
  matchConditions: [{ name: "cozystack-or-probe", expression: `(${IS_COZYSTACKS_UPDATE}) || (${IS_PROBE})` }],
  validations: [
    {
      expression: `request.operation == 'UPDATE' && ${IS_READABLE} && !${HAS_PRESERVED_DATA}`,
      reason: "Forbidden",
      // A tenant reads this, in the answer of Cozystack's server.
      message:
        "This application cannot be changed at the moment, because the platform is being upgraded. Nothing was " +
        "saved. Load it again in a minute and repeat your change; if this lasts, tell your operator that " +
        "cozyschema is not serving the application API.",
    },
  ],
};
const BINDING = { policyName: FENCE, validationActions: ["Deny"] };

/** Creates or mends the fence, and resolves once kube-apiserver enforces it. */
export async function raiseFence(client: KubeClient): Promise<void> {
  await ensureObject(client, { ...POLICIES, name: FENCE }, (current) =>
    fenceObject(current, "ValidatingAdmissionPolicy", POLICY),
  );
  await ensureObject(client, { ...BINDINGS, name: FENCE }, (current) =>
    fenceObject(current, "ValidatingAdmissionPolicyBinding", BINDING),
  );
  const deadline = performance.now() + PROBE_TIMEOUT_MS;
  while (!(await isFenceEnforced(client))) {
    if (performance.now() > deadline) {
      const detail = `kube-apiserver does not enforce the ValidatingAdmissionPolicy ${FENCE}; is that admission plugin off?`;
      throw new CozyschemaError("cluster", detail);
    }
    await delay(PROBE_PAUSE_MS);
  }
}

/** Tells whether there was one. */
export async function removeFence(client: KubeClient): Promise<boolean> {
  const hadBinding = await removeObject(client, { ...BINDINGS, name: FENCE });
  return (await removeObject(client, { ...POLICIES, name: FENCE })) || hadBinding;
}

/** That a policy exists does not mean that it is in force yet. So ours refuses one dry run, which anyone can try. */
export async function isFenceEnforced(client: KubeClient): Promise<boolean> {
  const body = {
    apiVersion: `${HELM_RELEASES.group}/${HELM_RELEASES.version}`,
    kind: "HelmRelease",
    metadata: { name: PROBE_NAME },
    spec: { interval: "1h", chartRef: { kind: "HelmChart", name: PROBE_NAME } },
  };
  // No cluster is without this namespace.
  const path = resourcePath({ ...HELM_RELEASES, namespace: "default" });
  try {
    await client.request({ method: "POST", path, query: { dryRun: "All" }, body });
    return false;
  } catch (error) {
    if (error instanceof KubeError && error.message.includes(`'${FENCE}'`)) return true;
    // Admission comes before the name is found to be taken.
    if (hasStatus(error, 409)) return false;
    throw error;
  }
}

function fenceObject(current: Values | undefined, kind: string, spec: Values): Values {
  // During an upgrade of cozyschema, the older replicas must not undo what the newer ones wrote.
  if (current && Number(stringAt(current, "metadata", "annotations", FORMAT_ANNOTATION)) > FORMAT) return current;
  const metadata = {
    ...mapAt(current, "metadata"),
    name: FENCE,
    labels: { ...stringMapAt(current, "metadata", "labels"), ...OWN_LABELS },
    annotations: { ...stringMapAt(current, "metadata", "annotations"), [FORMAT_ANNOTATION]: String(FORMAT) },
  };
  return { ...current, apiVersion: `${ADMISSION.group}/${ADMISSION.version}`, kind, metadata, spec };
}
