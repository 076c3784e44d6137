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

/** Where each release of a kind stands. The counts are kept up to date, so a summary is cheap for any fleet. */
export class Standings {
  readonly #byKey = new Map<string, Standing>();
  readonly #versions: Map<string, number>;
  readonly #states = new Map<string, number>(STATES.map((state) => [state, 0]));
  readonly #known: ReadonlySet<string>;

  constructor({ converter }: Definition) {
    this.#known = new Set(converter.versions.map(({ name }) => name));
    this.#versions = new Map([...this.#known].map((name) => [name, 0]));
  }

  get(key: string): Standing | undefined {
    return this.#byKey.get(key);
  }

  set(key: string, standing: Standing): void {
    this.#count(this.#byKey.get(key), -1);
    this.#count(standing, 1);
    this.#byKey.set(key, standing);
  }

  delete(key: string): void {
    this.#count(this.#byKey.get(key), -1);
    this.#byKey.delete(key);
  }

  all(): Standing[] {
    return [...this.#byKey.values()];
  }

  /** Names every state and every version of the definition, and "unknown" while a release is counted under that. */
  summary(): Summary {
    const versions = [...this.#versions].filter(([name, count]) => count > 0 || this.#known.has(name));
    return {
      total: this.#byKey.size,
      versions: Object.fromEntries(versions),
      states: Object.fromEntries(this.#states),
    };
  }

  #count(standing: Standing | undefined, change: number): void {
    if (standing === undefined) return;
    this.#versions.set(standing.version, (this.#versions.get(standing.version) ?? 0) + change);
    this.#states.set(standing.state, (this.#states.get(standing.state) ?? 0) + change);
  }
}

export function summarize(definition: Definition, releases: readonly Standing[]): Summary {
  const standings = new Standings(definition);
  for (const standing of releases) standings.set(`${standing.namespace}/${standing.name}`, standing);
  return standings.summary();
}

/** Such as "12 current, 1 blocked". */
export function describeCounts(counts: Record<string, number>): string {
  const parts = Object.entries(counts).flatMap(([name, count]) => (count > 0 ? `${count} ${name}` : []));
  return parts.join(", ") || "none";
}
