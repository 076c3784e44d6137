import type { Definition } from "../definitions/types.js";
import { keyOf } from "../releases/identity.js";
import type { Values } from "../values/value.js";
import { countedVersion, type MigrationState, STATES } from "./state.js";

/** Where one release stands. It holds none of its values. */
export interface Standing {
  namespace: string;
  name: string;
  version: string;
  state: MigrationState["kind"];
  reason: string | undefined;
  /** Whether a release that is waiting is in the version that its chart expects. */
  matchesChart: boolean;
}

export interface Summary {
  total: number;
  versions: Record<string, number>;
  states: Record<string, number>;
}

export function standingOf({ converter }: Definition, release: Values, state: MigrationState): Standing {
  return {
    ...keyOf(release),
    version: countedVersion(converter, release),
    state: state.kind,
    reason: state.kind === "current" ? undefined : state.reason,
    matchesChart: state.kind === "waiting" && state.matchesChart,
  };
}

export function summarize({ converter }: Definition, standings: readonly Standing[]): Summary {
  const count = (names: readonly string[], field: "version" | "state"): Record<string, number> => {
    const counts = new Map(names.map((name) => [name, 0]));
    for (const standing of standings) counts.set(standing[field], (counts.get(standing[field]) ?? 0) + 1);
    return Object.fromEntries(counts);
  };
  const versions = count(
    converter.versions.map(({ name }) => name),
    "version",
  );
  return { total: standings.length, versions, states: count(STATES, "state") };
}

/** Such as "12 current, 1 blocked". */
export function describeCounts(counts: Record<string, number>): string {
  const parts = Object.entries(counts).flatMap(([name, count]) => (count > 0 ? `${count} ${name}` : []));
  return parts.join(", ") || "none";
}
