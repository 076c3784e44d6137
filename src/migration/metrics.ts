import { Counter, Gauge, type Registry } from "prom-client";
import { pauseOf } from "./controls.js";
import type { KindMigrator } from "./kind-migrator.js";

export type WriteCounter = Counter<"kind" | "result">;

/** Only the leader has migrators, so a sum over all replicas counts each release once. */
export function registerMetrics(registry: Registry, leading: () => KindMigrator[] | undefined): WriteCounter {
  const registers = [registry];
  const synced = (): KindMigrator[] => leading()?.filter(({ isSynced }) => isSynced) ?? [];
  const counts = (name: string, help: string, label: "version" | "state"): Gauge =>
    new Gauge({
      name,
      help,
      registers,
      labelNames: ["kind", label],
      collect() {
        this.reset();
        for (const { definition, standings } of synced()) {
          for (const [value, count] of Object.entries(standings.summary()[`${label}s`])) {
            this.set({ kind: definition.kind, [label]: value }, count);
          }
        }
      },
    });

  counts("cozyschema_releases", "Releases by the version that they are stored in.", "version");
  counts("cozyschema_migration_releases", "Releases by how far their migration is.", "state");
  new Gauge({
    name: "cozyschema_migration_paused",
    help: "1 while the migration of a kind is paused.",
    registers,
    labelNames: ["kind"],
    collect() {
      this.reset();
      for (const { definition, isHalted } of synced()) {
        this.set({ kind: definition.kind }, Number(isHalted || pauseOf(definition) !== undefined));
      }
    },
  });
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
