import { type ApiResource, discover, type Discovery, preferredResources } from "../kube/discovery.js";
import { hasStatus, KubeError, kubeError } from "../kube/errors.js";
import { resourcePath, type ResourceAddress } from "../kube/paths.js";
import { formatFieldSelector } from "../kube/selectors.js";
import { clusterSource, listPages, METADATA_ONLY } from "../kube/source.js";
import type { KubeClient, Query } from "../kube/types.js";
import { groupBy } from "../values/group-by.js";
import { joinApiVersion } from "../values/names.js";
import { APPLICATION, describeObject, isSameKind, type Member, memberKey, qualifiedKind, toMember } from "./member.js";
import { mapInParallel } from "./parallel.js";
import { chooseOne, type Place } from "./place.js";
import { isInert } from "./readiness.js";

/** Large, so that in all but the largest clusters a kind takes one request. */
const PAGE_SIZE = 10_000;
const MAX_NAMED_KINDS = 5;

interface ListOptions {
  namespace?: string | undefined;
  query?: Query;
  /** Reads whole objects, unless the kind's metadata tells its readiness. */
  withStatus?: boolean;
}

export async function openCluster(client: KubeClient): Promise<ClusterReader> {
  return new ClusterReader(client, await discover(client));
}

/** Reads members from a cluster. A Secret is only ever asked for as metadata. */
export class ClusterReader {
  readonly discovery: Discovery;
  readonly #client: KubeClient;
  /** The kinds that were not read in full, by what went wrong. */
  readonly #gaps = new Map<string, Set<string>>();

  constructor(client: KubeClient, discovery: Discovery) {
    this.#client = client;
    this.discovery = discovery;
  }

  /** One for each way in which reading has fallen short so far. */
  warnings(): string[] {
    return [...this.#gaps]
      .map(([problem, kinds]) => {
        const named = [...kinds].sort().slice(0, MAX_NAMED_KINDS);
        const more = kinds.size > named.length ? ` and ${kinds.size - named.length} more kinds` : "";
        return `${named.join(", ")}${more}: ${problem}`;
      })
      .sort();
  }

  async find(resource: ApiResource, name: string, { namespace = "default", allNamespaces }: Place): Promise<Member> {
    if (!allNamespaces || !resource.isNamespaced) {
      return this.#get(resource, { name, namespace }).catch((error: unknown) => {
        if (!hasStatus(error, 404)) throw error;
        const object = describeObject({ kind: resource.kind, name, namespace: resource.isNamespaced ? namespace : "" });
        throw kubeError({ code: 404, reason: "NotFound", message: `there is no ${object}` }, error);
      });
    }
    const fieldSelector = formatFieldSelector([{ field: "metadata.name", operator: "=", value: name }]);
    const found = await this.#list(resource, { query: { fieldSelector } });
    return chooseOne(found, { kind: resource.kind, name }, { allNamespaces });
  }

  /** Lists kinds. One that cannot be listed adds a warning. */
  async listKinds(resources: readonly ApiResource[], options: ListOptions): Promise<Member[]> {
    const lists = await mapInParallel(resources, (resource) => this.#orWarn(resource, this.#list(resource, options)));
    return lists.flat();
  }

  /** The metadata of every object. A kind that may not be listed everywhere is listed in `namespace` alone. */
  async scan(namespace: string): Promise<Member[]> {
    for (const failure of this.discovery.failures) this.#note(joinApiVersion(failure), `left out: ${failure.message}`);
    const listWherePermitted = (resource: ApiResource): Promise<Member[]> =>
      this.#list(resource, {}).catch(async (error: unknown) => {
        if (!hasStatus(error, 403) || !resource.isNamespaced) throw error;
        const members = await this.#list(resource, { namespace });
        this.#note(qualifiedKind(resource), `listed only in ${namespace}; listing all namespaces is forbidden`);
        return members;
      });
    const resources = preferredResources(this.discovery).filter(canBeRelated);
    return (await mapInParallel(resources, (resource) => this.#orWarn(resource, listWherePermitted(resource)))).flat();
  }

  /** Fills in the readiness of members that were read as metadata, with one request for each kind. */
  async addReadiness(members: readonly Member[]): Promise<void> {
    const lacking = members.filter((member) => !isInert(qualifiedKind(member)) && !isSameKind(member, APPLICATION));
    await mapInParallel([...groupBy(lacking, qualifiedKind).values()], async ([first, ...others]) => {
      const resource = first && this.discovery.resources.find((candidate) => isSameKind(candidate, first));
      if (first === undefined || resource === undefined) return;
      const namespace = others.every((other) => other.namespace === first.namespace) ? first.namespace : undefined;
      const reading =
        others.length === 0
          ? this.#get(resource, { ...first, withStatus: true }).then((member) => [member])
          : this.#list(resource, { namespace, withStatus: true });
      const read = new Map(
        (await this.#orWarn(resource, reading, "readiness unknown")).map((it) => [memberKey(it), it]),
      );
      for (const member of [first, ...others]) member.readiness = (read.get(memberKey(member)) ?? member).readiness;
    });
  }

  async #get(
    resource: ApiResource,
    wanted: { name: string; namespace: string; withStatus?: boolean },
  ): Promise<Member> {
    const path = resourcePath({ ...addressOf(resource, wanted.namespace), name: wanted.name });
    const object = await readLeast(resource, wanted, (metadataOnly) =>
      this.#client.request({ method: "GET", path, accept: metadataOnly ? METADATA_ONLY : undefined }),
    );
    return toMember(object, resource);
  }

  #list(resource: ApiResource, options: ListOptions): Promise<Member[]> {
    return readLeast(resource, options, async (metadataOnly) => {
      const source = clusterSource(this.#client, addressOf(resource, options.namespace), { metadataOnly });
      const members: Member[] = [];
      for await (const { items } of listPages(source, { query: { ...options.query, limit: String(PAGE_SIZE) } })) {
        for (const item of items) members.push(toMember(item, resource));
      }
      return members;
    });
  }

  async #orWarn(resource: ApiResource, reading: Promise<Member[]>, effect = "left out"): Promise<Member[]> {
    try {
      return await reading;
    } catch (error) {
      if (!(error instanceof KubeError)) throw error;
      this.#note(qualifiedKind(resource), `${effect}: ${error.statusCode === 403 ? "forbidden" : error.message}`);
      return [];
    }
  }

  #note(kind: string, problem: string): void {
    this.#gaps.set(problem, (this.#gaps.get(problem) ?? new Set<string>()).add(kind));
  }
}

export function addressOf({ group, version, plural, isNamespaced }: ApiResource, namespace?: string): ResourceAddress {
  return { group, version, plural, namespace: isNamespaced ? namespace : undefined };
}

/** Events are many and belong to nothing. Read-only views, such as PodMetrics, repeat their subject's labels. */
function canBeRelated({ group, kind, verbs }: ApiResource): boolean {
  const isEvent = kind === "Event" && (group === "" || group === "events.k8s.io");
  return !isEvent && verbs.includes("list") && verbs.some((verb) => verb !== "list" && verb !== "get");
}

async function readLeast<T>(
  resource: ApiResource,
  { withStatus = false }: ListOptions,
  read: (metadataOnly: boolean) => Promise<T>,
): Promise<T> {
  if (isInert(qualifiedKind(resource))) return read(true);
  if (withStatus || isSameKind(resource, APPLICATION)) return read(false);
  // An aggregated API need not offer metadata alone.
  return read(true).catch((error: unknown) => {
    if (hasStatus(error, 406)) return read(false);
    throw error;
  });
}
