// https://kubernetes.io/docs/concepts/policy/resource-quotas/#object-count-quota
import { hasStatus, unlessNotFound } from "../../kube/errors.js";
import { resourcePath } from "../../kube/paths.js";
import { sleep } from "../../kube/time.js";
import { listAt, mapAt, stringAt, valueAt } from "../../values/path.js";
import { quantityToNumber } from "../../apimachinery/units.js";
import type { Values } from "../../values/value.js";
import { forbidden, unavailable } from "../failures.js";
import { QUOTAS } from "./cluster.js";
import { type AdmissionRequest, isDryRun } from "./request.js";
import type { Admission } from "./types.js";

const MAX_ATTEMPTS = 30;
const MAX_PAUSE_MS = 200;

/**
 * Counts a new application in its namespace's quotas, or refuses it. As in kube-apiserver, the count is written to the
 * quota's status before the object is stored, so two requests cannot both take the last place. The cluster's quota
 * controller lowers it again, when an application goes or was not created after all.
 */
export async function chargeQuotas(admission: Admission, request: AdmissionRequest): Promise<void> {
  const { backend, definition, namespace } = request.scope;
  const resource = `count/${definition.plural}.${backend.group}`;
  const paths = admission
    .quotasIn(namespace)
    .filter((quota) => hasLimitOn(quota, resource))
    .map((quota) => resourcePath({ ...QUOTAS, namespace, name: stringAt(quota, "metadata", "name") }));

  const { client } = admission;
  const charged = async (path: string): Promise<Values | undefined> => {
    const quota = await unlessNotFound(client.request({ method: "GET", path }));
    return quota && hasLimitOn(quota, resource) ? withOneMore(request, quota, resource) : undefined;
  };
  /** Writes a charged quota. If another request came between, the quota is read and charged again. */
  async function store(path: string, quota: Values | undefined): Promise<void> {
    for (let body = quota, attempts = 1; body !== undefined; attempts++) {
      try {
        await client.request({ method: "PUT", path: `${path}/status`, body });
        return;
      } catch (error) {
        if (!hasStatus(error, 409) || attempts === MAX_ATTEMPTS) throw error;
      }
      await sleep(Math.random() * Math.min(2 ** attempts, MAX_PAUSE_MS), request.scope.call.signal);
      body = await charged(path);
    }
  }

  try {
    // All must have room before any is charged.
    const quotas = await Promise.all(paths.map(charged));
    if (isDryRun(request)) return;
    for (const [index, path] of paths.entries()) await store(path, quotas[index]);
  } catch (error) {
    const isOurProblem = hasStatus(error, 409) || (hasStatus(error, 403) && /User ".*" cannot /.test(error.message));
    throw isOurProblem ? unavailable(`the namespace's quota cannot be updated: ${error.message}`, error) : error;
  }
}

/** A quota with scopes is about Pods or volume claims only. */
function hasLimitOn(quota: Values, resource: string): boolean {
  const scopes = [...listAt(quota, "spec", "scopes"), ...listAt(quota, "spec", "scopeSelector", "matchExpressions")];
  return scopes.length === 0 && valueAt(quota, "status", "hard", resource) !== undefined;
}

function withOneMore({ scope, name }: AdmissionRequest, quota: Values, resource: string): Values {
  const quotaName = stringAt(quota, "metadata", "name");
  const used = stringAt(quota, "status", "used", resource);
  const hard = stringAt(quota, "status", "hard", resource) ?? "0";
  if (used === undefined)
    throw forbidden(scope, name, `status unknown for quota: ${quotaName}, resources: ${resource}`);
  const count = Number(quantityToNumber(used)) + 1;
  if (!(count <= Number(quantityToNumber(hard)))) {
    const amounts = `requested: ${resource}=1, used: ${resource}=${used}, limited: ${resource}=${hard}`;
    throw forbidden(scope, name, `exceeded quota: ${quotaName}, ${amounts}`);
  }
  const usage = { ...mapAt(quota, "status", "used"), [resource]: String(count) };
  return { ...quota, status: { ...mapAt(quota, "status"), used: usage } };
}
