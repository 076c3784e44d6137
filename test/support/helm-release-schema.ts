// Flux's HelmRelease v2, for a checkout without ../shared. It has the fields that cozyschema and its tests use, with the
// constraints that helm-controller 1.5 puts on them. Any other field is pruned, so a misspelled one shows.

const string = { type: "string" };
const boolean = { type: "boolean" };
const integer = { type: "integer" };
const time = { type: "string", format: "date-time" };
const duration = { type: "string", pattern: String.raw`^(\d+(\.\d+)?(h|m|s|ms))+$` };
const anything = { "x-kubernetes-preserve-unknown-fields": true };
const stringMap = { type: "object", additionalProperties: string };

const text = (maxLength: number) => ({ type: "string", minLength: 1, maxLength });
const choice = (...members: string[]) => ({ type: "string", enum: members });
const list = (items: object) => ({ type: "array", items });
const each = (schema: object, ...names: string[]) => Object.fromEntries(names.map((name) => [name, schema]));
const rule = (rule: string, message: string) => ({ "x-kubernetes-validations": [{ rule, message }] });

function object(required: Record<string, object>, optional: Record<string, object> = {}) {
  return { type: "object", required: Object.keys(required), properties: { ...required, ...optional } };
}

const source = (...kinds: string[]) =>
  object({ kind: choice(...kinds), name: text(253) }, { apiVersion: string, namespace: text(63) });

/** What an install and an upgrade have in common. */
const action = {
  timeout: duration,
  crds: choice("Create", "CreateReplace", "Skip"),
  ...each(boolean, "disableHooks", "disableWait", "disableWaitForJobs"),
  remediation: object({}, { retries: integer, remediateLastFailure: boolean }),
  strategy: {
    ...object({ name: choice("RetryOnFailure", "RemediateOnFailure") }, { retryInterval: duration }),
    ...rule("self.name == 'RetryOnFailure' || !has(self.retryInterval)", "only RetryOnFailure has a retryInterval"),
  },
};

const valuesReference = object(
  { kind: choice("ConfigMap", "Secret"), name: text(253) },
  {
    optional: boolean,
    valuesKey: { ...text(253), pattern: String.raw`^[\w.-]+$` },
    targetPath: { ...text(250), pattern: String.raw`^([\w./\\-]|\[\d{1,5}\])+$` },
  },
);

const chart = object(
  { chart: text(2048), sourceRef: source("Bucket", "GitRepository", "HelmRepository") },
  {
    interval: duration,
    version: { ...string, default: "*" },
    reconcileStrategy: { ...choice("ChartVersion", "Revision"), default: "ChartVersion" },
  },
);

const spec = {
  ...object(
    { interval: duration },
    {
      chart: object({ spec: chart }),
      chartRef: source("ExternalArtifact", "HelmChart", "OCIRepository"),
      values: anything,
      valuesFrom: list(valuesReference),
      commonMetadata: object({}, each(stringMap, "labels", "annotations")),
      install: object({}, { ...action, createNamespace: boolean }),
      upgrade: object({}, { ...action, force: boolean }),
      releaseName: text(53),
      ...each(text(63), "storageNamespace", "targetNamespace"),
      serviceAccountName: text(253),
      suspend: boolean,
      timeout: duration,
      maxHistory: integer,
      dependsOn: list(object({ name: string }, { namespace: string })),
      waitStrategy: object({ name: choice("legacy", "poller") }),
      healthCheckExprs: list(
        object(each(string, "apiVersion", "kind", "current"), each(string, "failed", "inProgress")),
      ),
    },
  ),
  ...rule("has(self.chart) != has(self.chartRef)", "needs exactly one of chart and chartRef"),
};

const condition = object(
  {
    type: text(316),
    status: choice("True", "False", "Unknown"),
    reason: text(1024),
    message: { type: "string", maxLength: 32_768 },
    lastTransitionTime: time,
  },
  { observedGeneration: { ...integer, minimum: 0 } },
);

const helmRevision = object(
  {
    ...each(string, "name", "namespace", "status", "chartName", "chartVersion", "digest", "configDigest"),
    ...each(time, "firstDeployed", "lastDeployed"),
    version: integer,
  },
  each(string, "action", "apiVersion", "appVersion"),
);

const status = object(
  {},
  {
    conditions: list(condition),
    history: list(helmRevision),
    lastAttemptedReleaseAction: choice("install", "upgrade"),
    storageNamespace: text(63),
    ...each(integer, "observedGeneration", "lastAttemptedGeneration", "failures", "installFailures", "upgradeFailures"),
    ...each(string, "lastAttemptedRevision", "lastAttemptedRevisionDigest", "lastAttemptedConfigDigest"),
    ...each(string, "lastHandledReconcileAt", "lastHandledResetAt", "helmChart"),
  },
);

export const helmReleaseSchema = object({}, { spec, status: { ...status, default: { observedGeneration: -1 } } });
