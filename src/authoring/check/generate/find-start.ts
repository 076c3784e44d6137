import { groupBy } from "../../../host/group-by.js";
import { formatPattern } from "../../../values/path-pattern.js";
import type { Path } from "../../../values/path.js";
import type { Values } from "../../../values/value.js";
import type { PlainValues, FieldValue } from "./plain-values.js";

const VALUES_TRIED = 3;

/** Gives the chart's failure on some values, or nothing if it takes them. */
export type TryValues = (values: Values) => Promise<string | undefined>;

/**
 * Searches for values that a chart takes although it refuses `from`, which is by default the least that its schema
 * admits. A failure such as "set instanceType or resources" names the fields to try. A try that makes the chart fail in
 * a new place is progress, and is built on.
 */
export async function findStart(
  plain: PlainValues,
  tryValues: TryValues,
  { from = plain.least(), near = [], maxTries = 40 }: { from?: Values; near?: Path; maxTries?: number } = {},
): Promise<Values | undefined> {
  const places = new Set<string>();
  let tries = 0;
  const search = async (values: Values, lastPath: Path): Promise<Values | undefined> => {
    if (tries++ >= maxTries) return undefined;
    const failure = await tryValues(values);
    if (failure === undefined) return values;
    const place = /\S+:\d+:\d+/.exec(failure)?.[0] ?? failure;
    if (places.has(place)) return undefined;
    places.add(place);
    for (const settings of remedies(plain, failure, lastPath)) {
      const found = await search(plain.apply(values, settings), settings[0]?.path ?? []);
      if (found !== undefined) return found;
    }
    return undefined;
  };
  return search(from, near);
}

/** Each value of each field that a failure names, and all the fields of each object that it names, nearest first. */
function remedies({ fields }: PlainValues, failure: string, lastPath: Path): FieldValue[][] {
  const words = new Set(failure.match(/\w+/g));
  const mentions = fields.flatMap((field) =>
    field.path.flatMap((step, index) =>
      typeof step === "string" && words.has(step) ? [{ field, place: field.path.slice(0, index + 1) }] : [],
    ),
  );
  const byPlace = groupBy(mentions, ({ place }) => formatPattern(place));
  const groups = [...byPlace.values()].flatMap((members) => {
    const rounds = members.length === 1 ? VALUES_TRIED : 1;
    return Array.from({ length: rounds }, (_, round) =>
      members.flatMap(({ field: { path, values } }) =>
        values.slice(round, round + 1).map((value) => ({ path, value })),
      ),
    );
  });
  // How many steps a group's first path shares with the path that was set last.
  const nearness = ([setting]: FieldValue[]): number =>
    [...lastPath, undefined].findIndex((step, index) => step !== setting?.path[index]);
  return groups.filter((group) => group.length > 0).sort((left, right) => nearness(right) - nearness(left));
}
