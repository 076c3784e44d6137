import { Counter, Gauge, type Registry } from "prom-client";
import { pauseOf } from "./controls.js";
import type { KindMigrator } from "./kind-migrator.js";
import { migratedReasonOf } from "./progress.js";
import { type Summary, summarize } from "./summary.js";

export type WriteCounter = Counter<"kind" | "result">;

/** Only the leader has migrators, so a sum over all replicas counts each release once. */
export function registerMetrics(registry: Registry, leading: () => KindMigrator[] | undefined): WriteCounter {
  const registers = [registry];

  /** A gauge for each kind. With a label, `measure` gives a number for each of the label's values. */
  function perKind(
    { name, help, label }: { name: string; help: string; label?: string },
    measure: (migrator: KindMigrator) => number | Record<string, number>,
  ): Gauge {
    return new Gauge({
      name,
      help,
      registers,
      labelNames: label === undefined ? ["kind"] : ["kind", label],
      collect() {
        this.reset();
        for (const migrator of leading()?.filter(({ isSynced }) => isSynced) ?? []) {
          const { kind } = migrator.definition;
          const measured = measure(migrator);
          if (typeof measured === "number") this.set({ kind }, measured);
          else for (const [value, count] of Object.entries(measured)) this.set({ kind, [label ?? ""]: value }, count);
        }
      },
    });
  }
  const summary = ({ definition, standings }: KindMigrator): Summary => summarize(definition, standings);

  perKind(
    { name: "cozyschema_releases", help: "Releases by the version that they are stored in.", label: "version" },
    (migrator) => summary(migrator).versions,
  );
  perKind(
    { name: "cozyschema_migration_releases", help: "Releases by how far their migration is.", label: "state" },
    (migrator) => summary(migrator).states,
  );
  perKind(
    { name: "cozyschema_migration_upgrades", help: "Migrated releases by Flux's verdict.", label: "verdict" },
    (migrator) => summary(migrator).upgrades,
  );
  perKind(
    { name: "cozyschema_migration_condition", help: "1 for the reason of the Migrated condition.", label: "reason" },
    ({ standings }) => ({ [migratedReasonOf(standings)]: 1 }),
  );
  perKind(
    { name: "cozyschema_migration_window", help: "How many releases may await Flux's verdict at once." },
    ({ window }) => window.size,
  );
  perKind(
    { name: "cozyschema_migration_paused", help: "1 while the migration of a kind is paused." },
    ({ definition, isHalted }) => Number(isHalted || pauseOf(definition) !== undefined),
  );
  new Gauge({
    name: "cozyschema_migration_leader",
    help: "1 on the replica that migrates.",
    registers,
    collect() {
      this.set(Number(leading() !== undefined));
    },
  });
  return new Counter({
    name: "cozyschema_migration_writes_total",
    help: "Attempts to migrate a release, by whether it was migrated or the attempt failed.",
    registers,
    labelNames: ["kind", "result"],
  });
}
