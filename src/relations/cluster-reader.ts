import { type ApiResource, discover, type Discovery, preferredResources } from "../kube/discovery.js";
import { hasStatus, KubeError, kubeError } from "../kube/errors.js";
import { resourcePath, type ResourceAddress } from "../kube/paths.js";
import { formatFieldSelector } from "../kube/selectors.js";
import { clusterSource, listPages, METADATA_ONLY } from "../kube/source.js";
import type { KubeClient, Query } from "../kube/types.js";
import { groupBy } from "../host/group-by.js";
import { joinApiVersion } from "../apimachinery/names.js";
import { APPLICATION, describeMember, isSameKind, type Member, memberKey, qualifiedKind, toMember } from "./member.js";
import { mapInParallel } from "./parallel.js";
import { chooseOne, type NamespaceScope } from "./choose-one.js";
import { isReadyOnceCreated } from "./readiness.js";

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

  /** One for each problem that reading has met so far, with the kinds that had it. */
  warnings(): string[] {
    return [...this.#gaps]
      .map(([problem, kinds]) => {
        const named = [...kinds].sort().slice(0, MAX_NAMED_KINDS);
        const more = kinds.size > named.length ? ` and ${kinds.size - named.length} more kinds` : "";
        return `${named.join(", ")}${more}: ${problem}`;
      })
      .sort();
  }

  async find(
    resource: ApiResource,
    name: string,
    { namespace = "default", allNamespaces }: NamespaceScope,
  ): Promise<Member> {
    if (!allNamespaces || !resource.isNamespaced) {
      return this.#get(resource, { name, namespace }).catch((error: unknown) => {
        if (!hasStatus(error, 404)) throw error;
        const object = describeMember({ kind: resource.kind, name, namespace: resource.isNamespaced ? namespace : "" });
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
    const lists = await mapInParallel(resources, (resource) => this.#orWarn(resource, listWherePermitted(resource)));
    return lists.flat();
  }

  /** Fills in the readiness of members that were read as metadata, with one request for each kind. */
  async addReadiness(members: readonly Member[]): Promise<void> {
    const lacking = members.filter(
      (member) => !isReadyOnceCreated(qualifiedKind(member)) && !isSameKind(member, APPLICATION),
    );
    const byKind = groupBy(lacking, qualifiedKind);
    await mapInParallel([...byKind.values()], (sameKind) => this.#addReadinessOfKind(sameKind));
  }

  /** Gets a single object, and lists several: in their namespace, if they share one. */
  async #addReadinessOfKind(members: readonly Member[]): Promise<void> {
    const [first] = members;
    if (first === undefined) return;
    const resource = this.discovery.resources.find((candidate) => isSameKind(candidate, first));
    if (resource === undefined) return;
    const namespace = members.every((member) => member.namespace === first.namespace) ? first.namespace : undefined;
    const reading =
      members.length === 1
        ? this.#get(resource, { ...first, withStatus: true }).then((member) => [member])
        : this.#list(resource, { namespace, withStatus: true });
    const withStatus = await this.#orWarn(resource, reading, "readiness unknown");
    const byKey = new Map(withStatus.map((member) => [memberKey(member), member]));
    for (const member of members) member.readiness = (byKey.get(memberKey(member)) ?? member).readiness;
  }

  async #get(
    resource: ApiResource,
    wanted: { name: string; namespace: string; withStatus?: boolean },
  ): Promise<Member> {
    const path = resourcePath({ ...addressOf(resource, wanted.namespace), name: wanted.name });
    const object = await readMetadataIfEnough(resource, wanted, (metadataOnly) =>
      this.#client.request({ method: "GET", path, accept: metadataOnly ? METADATA_ONLY : undefined }),
    );
    return toMember(object, resource);
  }

  #list(resource: ApiResource, options: ListOptions): Promise<Member[]> {
    return readMetadataIfEnough(resource, options, async (metadataOnly) => {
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
    const kinds = this.#gaps.get(problem) ?? new Set<string>();
    this.#gaps.set(problem, kinds.add(kind));
  }
}

export function addressOf({ group, version, plural, isNamespaced }: ApiResource, namespace?: string): ResourceAddress {
  return { group, version, plural, namespace: isNamespaced ? namespace : undefined };
}

/** Events are many and belong to nothing. Read-only kinds, such as PodMetrics, repeat their subject's labels. */
function canBeRelated({ group, kind, verbs }: ApiResource): boolean {
  const isEvent = kind === "Event" && (group === "" || group === "events.k8s.io");
  return !isEvent && verbs.includes("list") && verbs.some((verb) => verb !== "list" && verb !== "get");
}

/** Asks for metadata alone (a PartialObjectMetadata), unless the status or an Application's spec is needed. */
async function readMetadataIfEnough<T>(
  resource: ApiResource,
  { withStatus = false }: ListOptions,
  read: (metadataOnly: boolean) => Promise<T>,
): Promise<T> {
  if (isReadyOnceCreated(qualifiedKind(resource))) return read(true);
  if (withStatus || isSameKind(resource, APPLICATION)) return read(false);
  // An aggregated API need not offer metadata alone.
  return read(true).catch((error: unknown) => {
    if (hasStatus(error, 406)) return read(false);
    throw error;
  });
}
