import type { Definition } from "../../definitions/types.js";
import { hasStatus } from "../../kube/errors.js";
import { resourcePath } from "../../kube/paths.js";
import type { KubeClient } from "../../kube/types.js";
import { mapAt, stringAt } from "../../values/path.js";
import type { Values } from "../../values/value.js";
import { keyOf } from "../identity.js";

const SOURCE_GROUP = "source.toolkit.fluxcd.io";
/** Older Flux releases serve these kinds only as v1beta2, and that must not pass for "no source". */
const SOURCE_VERSIONS = ["v1", "v1beta2"];
const READ_TIMEOUT_MS = 5000;

/** An ExternalArtifact, a HelmChart or an OCIRepository. */
export interface ChartSource {
  kind: string;
  namespace: string;
  name: string;
}

/** The object that Flux takes a release's chart from. */
export function sourceOf(definition: Definition, release: Values): ChartSource {
  const { namespace, name } = keyOf(release);
  const template = mapAt(release, "spec", "chart", "spec", "sourceRef");
  if (template !== undefined) {
    // For `spec.chart`, helm-controller makes a HelmChart beside the repository and names it after the release.
    return { kind: "HelmChart", namespace: stringAt(template, "namespace") ?? namespace, name: `${namespace}-${name}` };
  }
  const reference = mapAt(release, "spec", "chartRef") ?? mapAt(definition.object, "spec", "release", "chartRef");
  return {
    kind: stringAt(reference, "kind") ?? "",
    namespace: stringAt(reference, "namespace") ?? namespace,
    name: stringAt(reference, "name") ?? "",
  };
}

export function describeSource({ kind, namespace, name }: ChartSource): string {
  return `${kind} ${namespace}/${name}`;
}

export async function readSource(
  client: KubeClient,
  source: ChartSource,
): Promise<Values | "missing" | "not-installed"> {
  const plural = `${source.kind.toLowerCase().replace(/y$/, "ie")}s`;
  for (const version of SOURCE_VERSIONS) {
    const path = resourcePath({ ...source, group: SOURCE_GROUP, version, plural });
    try {
      return await client.request({ method: "GET", path, signal: AbortSignal.timeout(READ_TIMEOUT_MS) });
    } catch (error) {
      if (!hasStatus(error, 404)) throw error;
      const isKindServed = stringAt(error.status, "details", "name") !== undefined;
      if (isKindServed) return "missing";
    }
  }
  return "not-installed";
}
