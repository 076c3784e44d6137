import { listAt, mapAt, stringAt } from "../values/path.js";
import { isMap, type Values } from "../values/value.js";
import { resourcePath, type ResourceAddress } from "./paths.js";
import type { KubeClient, Query, WatchEvent } from "./types.js";

const PAGE_SIZE = 500;

/** `Accept` headers that ask for objects with nothing but their metadata. */
export const METADATA_ONLY = "application/json;as=PartialObjectMetadata;g=meta.k8s.io;v=v1";
const METADATA_ONLY_LIST = "application/json;as=PartialObjectMetadataList;g=meta.k8s.io;v=v1";

export interface ListRequest {
  query: Query;
  signal?: AbortSignal | undefined;
}

export interface Page {
  items: Values[];
  metadata: Values;
}

/** A collection of objects, as an informer reads it. A `ReleaseStore` is one, over all namespaces. */
export interface ListerWatcher {
  list(selection: ListRequest): Promise<Page>;
  watch(selection: ListRequest): Promise<AsyncIterable<WatchEvent>>;
}

/** A collection in a cluster. Listed items of built-in kinds have no `apiVersion` or `kind`. */
export function clusterSource(
  client: KubeClient,
  address: ResourceAddress,
  { metadataOnly = false } = {},
): ListerWatcher {
  const path = resourcePath(address);
  return {
    async list(selection) {
      const accept = metadataOnly ? METADATA_ONLY_LIST : undefined;
      const list = await client.request({ ...selection, method: "GET", path, accept });
      return { items: listAt(list, "items").filter(isMap), metadata: mapAt(list, "metadata") ?? {} };
    },
    watch: (selection) => client.watch({ ...selection, path, accept: metadataOnly ? METADATA_ONLY : undefined }),
  };
}

/** Reads one snapshot of a collection a page at a time. Fails with 410 if the snapshot expires meanwhile. */
export async function* listPages(source: Pick<ListerWatcher, "list">, selection: ListRequest): AsyncGenerator<Page> {
  let next: string | undefined;
  do {
    const query = { limit: String(PAGE_SIZE), ...selection.query, continue: next };
    const page = await source.list({ ...selection, query });
    yield page;
    next = stringAt(page.metadata, "continue");
  } while (next !== undefined && next !== "");
}

/** Every object of a collection that is small enough to hold at once. */
export async function listAll(source: Pick<ListerWatcher, "list">): Promise<Values[]> {
  const objects: Values[] = [];
  for await (const { items } of listPages(source, { query: {} })) objects.push(...items);
  return objects;
}
