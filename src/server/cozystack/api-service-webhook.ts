import { badRequest } from "../../kube/errors.js";
import type { ServiceAddress, ServiceName } from "../../kube/services.js";
import type { KubeClient } from "../../kube/types.js";
import { unlessRefused } from "../../errors/errors.js";
import { parseJson, stringifyJson } from "../../values/json.js";
import { mapAt, stringAt } from "../../values/path.js";
import { filterKeys, type Values } from "../../values/value.js";
import { API_SERVICES, isInjectionAnnotation, leadsTo } from "../cluster/api-service.js";
import { ensureObject, OWN_LABELS } from "../cluster/objects.js";
import type { Withdrawal } from "../cluster/withdrawal.js";
import { readBody } from "../http/body.js";
import type { Handler } from "../http/listener.js";
import { sendReply } from "../http/reply.js";
import { APPS_API_SERVICE } from "./api-service.js";

/*
 * Every upgrade of Cozystack points the APIService at its own server. To take it back takes a moment, in which a
 * client can read `users: {}` for a list, and save that once we are back; the fence never sees such a write. So while we
 * are running, a mutating webhook lets the upgrade succeed with the APIService still leading to us.
 */

export const WEBHOOK_CONFIGURATION = {
  group: "admissionregistration.k8s.io",
  version: "v1",
  plural: "mutatingwebhookconfigurations",
  name: "cozyschema-api-service",
};
export const API_SERVICE_WEBHOOK_PATH = "/keep-api-service";

const MAX_REVIEW_BYTES = 256 * 1024;

/** Registers the webhook. `owner` is what it goes with. */
export async function syncApiServiceWebhook(
  client: KubeClient,
  { service, caBundle, owner }: { service: ServiceAddress; caBundle: string; owner: Values | undefined },
): Promise<void> {
  const isRerouted = "object.spec.?service.?name != oldObject.spec.?service.?name";
  // With the defaults that kube-apiserver would add, so that an unchanged webhook compares as equal.
  const webhook = {
    name: "api-service.cozyschema.cozystack.io",
    clientConfig: {
      service: { ...service, path: API_SERVICE_WEBHOOK_PATH },
      caBundle: Buffer.from(caBundle).toString("base64"),
    },
    rules: [
      {
        apiGroups: [API_SERVICES.group],
        apiVersions: [API_SERVICES.version],
        resources: [API_SERVICES.plural],
        operations: ["UPDATE"],
        scope: "Cluster",
      },
    ],
    matchConditions: [{ name: "rerouted", expression: `request.name == '${APPS_API_SERVICE}' && ${isRerouted}` }],
    // The platform must be upgradable while we are down. Then the fence protects the releases.
    failurePolicy: "Ignore",
    timeoutSeconds: 3,
    sideEffects: "None",
    admissionReviewVersions: ["v1"],
    matchPolicy: "Equivalent",
    reinvocationPolicy: "Never",
    namespaceSelector: {},
    objectSelector: {},
  };
  const { group, version, name } = WEBHOOK_CONFIGURATION;
  await ensureObject(client, WEBHOOK_CONFIGURATION, (current) => {
    const metadata = {
      labels: OWN_LABELS,
      ...mapAt(current, "metadata"),
      name,
      ...(owner && { ownerReferences: [owner] }),
    };
    return { apiVersion: `${group}/${version}`, kind: "MutatingWebhookConfiguration", metadata, webhooks: [webhook] };
  });
}

/** Answers its AdmissionReviews. It never refuses anything, and tells a caller nothing that they did not send. */
export function apiServiceWebhook(options: {
  own: ServiceName;
  cozystackService: ServiceName;
  withdrawal: Withdrawal;
}): Handler {
  return async (request, response) => {
    const text = (await readBody(request, MAX_REVIEW_BYTES)).toString();
    const review = mapAt(
      unlessRefused(() => parseJson(text)),
      "request",
    );
    const uid = stringAt(review, "uid");
    const before = mapAt(review, "oldObject");
    const after = mapAt(review, "object");
    if (uid === undefined || before === undefined || after === undefined)
      throw badRequest("not an AdmissionReview of an update");

    const isTakenBack = leadsTo(before, options.own) && leadsTo(after, options.cozystackService);
    const isUndone = isTakenBack && !(await options.withdrawal.check());
    const answer = { uid, allowed: true, ...(isUndone && keepRouting(before, after)) };
    const object = { apiVersion: "admission.k8s.io/v1", kind: "AdmissionReview", response: answer };
    sendReply(response, { kind: "object", code: 200, object });
  };
}

function keepRouting(before: Values, after: Values): Values {
  const annotations = filterKeys(mapAt(after, "metadata", "annotations"), (key) => !isInjectionAnnotation(key));
  const patch = [
    { op: "add", path: "/spec", value: before.spec ?? {} },
    { op: "add", path: "/metadata/annotations", value: annotations },
  ];
  return { patchType: "JSONPatch", patch: Buffer.from(stringifyJson(patch)).toString("base64") };
}
