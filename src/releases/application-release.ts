import type { Definition } from "../definitions/types.js";
import { parentLabels } from "../kube/parent-labels.js";
import { CozyschemaError } from "../errors/errors.js";
import { listAt, mapAt, stringAt, stringMapAt } from "../values/path.js";
import type { Values } from "../values/value.js";
import { normalizeDuration } from "./application-duration.js";
import type { ApplicationType } from "./application.js";
import { identityLabels } from "./identity.js";
import { PLATFORM_VALUES } from "./stored.js";

/** Helm's limit, which leaves room for the suffixes that charts add. */
export const MAX_RELEASE_NAME_LENGTH = 53;

/** What the operator chooses for new releases. Durations are in Go's form. */
export interface ReleaseSettings {
  interval: string;
  retryInterval: string;
  installTimeout: string;
  upgradeTimeout: string;
  maxHistory: number;
}

export const DEFAULT_RELEASE_SETTINGS: ReleaseSettings = {
  interval: "5m0s",
  retryInterval: "30s",
  installTimeout: "10m0s",
  upgradeTimeout: "10m0s",
  maxHistory: 5,
};

interface NewApplication {
  namespace: string;
  name: string;
  generateName: string | undefined;
}

/** The release of a new application, without its values and the tenant's metadata. */
export function newRelease(type: ApplicationType, application: NewApplication, settings: ReleaseSettings): Values {
  const { group, definition, version } = type;
  const { namespace, name, generateName } = application;
  const template = mapAt(definition.object, "spec", "release");
  const parent = parentLabels({ group, version, kind: definition.kind, name, namespace });
  const healthCheckExprs = listAt(template, "healthCheckExprs");
  const waitStrategy = stringAt(template, "waitStrategy") || (healthCheckExprs.length > 0 ? "poller" : undefined);

  const installTimeout = timeoutOf(definition, "helm-install-timeout");
  const upgradeTimeout = timeoutOf(definition, "helm-upgrade-timeout") ?? installTimeout;
  const action = (timeout: string): Values => ({
    timeout,
    strategy: { name: "RetryOnFailure", retryInterval: settings.retryInterval },
    ...(annotationOf(definition, "helm-install-disable-wait") === "true" && { disableWait: true }),
  });

  return {
    apiVersion: "helm.toolkit.fluxcd.io/v2",
    kind: "HelmRelease",
    metadata: {
      namespace,
      name: definition.prefix + name,
      ...(generateName && { generateName: definition.prefix + generateName }),
      labels: { ...stringMapAt(template, "labels"), ...parent, ...identityLabels(definition, name, group) },
    },
    spec: {
      chartRef: mapAt(template, "chartRef") ?? {},
      valuesFrom: [PLATFORM_VALUES],
      interval: settings.interval,
      maxHistory: settings.maxHistory,
      install: action(installTimeout ?? settings.installTimeout),
      upgrade: action(upgradeTimeout ?? settings.upgradeTimeout),
      commonMetadata: { labels: parent },
      ...(healthCheckExprs.length > 0 && { healthCheckExprs }),
      ...(waitStrategy && { waitStrategy: { name: waitStrategy } }),
    },
  };
}

function annotationOf(definition: Definition, name: string): string | undefined {
  return stringAt(definition.object, "metadata", "annotations", `release.cozystack.io/${name}`) || undefined;
}

function timeoutOf(definition: Definition, name: string): string | undefined {
  const text = annotationOf(definition, name);
  const duration = text === undefined ? undefined : normalizeDuration(text);
  if (text === undefined || duration !== undefined) return duration;
  const detail = `release.cozystack.io/${name} on the ApplicationDefinition ${definition.name} is not a duration such as 15m`;
  throw new CozyschemaError("invalid-package", detail);
}

/** Throws if no release could be made from a definition, so that it is refused when it loads and not on first use. */
export function checkReleaseFields(definition: Definition): void {
  for (const name of ["helm-install-timeout", "helm-upgrade-timeout"]) timeoutOf(definition, name);
}
