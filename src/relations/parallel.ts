const PARALLEL_REQUESTS = 8;

/** Maps items through requests to a cluster, a few at a time. Results keep the order of the items. */
export async function mapInParallel<T, R>(items: readonly T[], request: (item: T) => Promise<R>): Promise<R[]> {
  const results: R[] = [];
  const queue = items.entries();
  const work = async (): Promise<void> => {
    for (const [index, item] of queue) results[index] = await request(item);
  };
  await Promise.all(Array.from({ length: PARALLEL_REQUESTS }, work));
  return results;
}
