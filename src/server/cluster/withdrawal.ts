import { hasStatus, unlessNotFound } from "../../kube/errors.js";
import { startInformer } from "../../kube/informer.js";
import { resourcePath } from "../../kube/paths.js";
import { type ServiceName, SERVICES } from "../../kube/services.js";
import { clusterSource } from "../../kube/source.js";
import type { KubeClient } from "../../kube/types.js";
import { stringAt } from "../../values/path.js";
import type { Values } from "../../values/value.js";
import { resourceList } from "../discovery/discovery.js";

/**
 * How `uninstall` tells the running replicas to let go. It is on our Service, which goes with the installation, and
 * lists the versions that are about to be removed.
 */
export const WITHDRAWN_ANNOTATION = "cozystack.io/withdrawn-versions";

/** Announces the uninstallation, or with null calls it off. Does nothing if there is no Service any more. */
export async function markWithdrawn(
  client: KubeClient,
  service: ServiceName,
  versions: string[] | null,
): Promise<void> {
  const body = { metadata: { annotations: { [WITHDRAWN_ANNOTATION]: versions && versions.join() } } };
  await unlessNotFound(client.request({ method: "PATCH", path: resourcePath({ ...SERVICES, ...service }), body }));
}

interface WithdrawalOptions {
  client: KubeClient;
  group: string;
  service: ServiceName;
  onError: (error: unknown) => void;
  signal: AbortSignal;
}

/**
 * A replica's side of `uninstall`. While that is under way, the replica registers nothing, and its discovery offers no
 * kind in the withdrawn versions. It still answers every request.
 */
export class Withdrawal {
  readonly #options: WithdrawalOptions;
  readonly #listeners: (() => void)[] = [];
  #versions: string[] | undefined;

  constructor(options: WithdrawalOptions) {
    this.#options = options;
    const { client, service, onError, signal } = options;
    startInformer({
      source: clusterSource(client, { ...SERVICES, namespace: service.namespace }, { metadataOnly: true }),
      query: { fieldSelector: `metadata.name=${service.name}` },
      keep: (object) => object,
      // Helm deletes the Service before our pods have ended, and they must not take anything back then.
      onChange: (_, current) => current && this.#read(current),
      onError,
      signal,
    });
  }

  get isUnderWay(): boolean {
    return this.#versions !== undefined;
  }

  onChange(listener: () => void): void {
    this.#listeners.push(listener);
  }

  /** Whether it is under way, by a fresh read. */
  async check(): Promise<boolean> {
    const { client, service } = this.#options;
    try {
      const { namespace, name } = service;
      this.#read(await client.request({ method: "GET", path: resourcePath({ ...SERVICES, namespace, name }) }));
    } catch (error) {
      // Rights that were granted by hand for an earlier cozyschema do not include this read.
      if (!hasStatus(error, 403, 404)) throw error;
    }
    return this.isUnderWay;
  }

  /** The discovery document at a path, if it is that of a withdrawn version. */
  discovery([root, group, version = "", ...rest]: string[]): Values | undefined {
    const isVersionPath = root === "apis" && group === this.#options.group && rest.length === 0;
    return isVersionPath && this.#versions?.includes(version) ? resourceList(`${group}/${version}`, []) : undefined;
  }

  #read(service: Values): void {
    const text = stringAt(service, "metadata", "annotations", WITHDRAWN_ANNOTATION);
    if (text === this.#versions?.join()) return;
    this.#versions = text === "" ? [] : text?.split(",");
    for (const notify of this.#listeners) notify();
  }
}
