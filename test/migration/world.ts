import { pino } from "pino";
import { Registry } from "prom-client";
import { expect, onTestFinished } from "vitest";
import { CatalogState } from "../../src/definitions/catalog-state.js";
import { compileDefinition } from "../../src/definitions/compile.js";
import { revisionNameOf } from "../../src/definitions/revisions.js";
import { repeatOnConflict } from "../../src/kube/errors.js";
import { startMigrationController } from "../../src/migration/controller.js";
import { type Chart, createChartVersions } from "../../src/releases/chart-version.js";
import { openEmbeddedStore } from "../../src/releases/embedded/index.js";
import { withAnnotation } from "../../src/apimachinery/annotations.js";
import { scratchFolder } from "../support/files.js";
import { waitFor } from "../support/process.js";

export const expecting = (expects?: string): Chart => ({ kind: "read", digest: `sha256:${expects}`, expects });

/** Puts one form of a definition after another into service, keeping revisions as a cluster does. */
export function createHistory() {
  const revisions = [];
  return (object) => {
    const { definition } = compileDefinition(object, [...revisions]);
    const name = revisionNameOf(object);
    revisions.unshift({ name, definition: definition.name, kind: definition.kind, ...object.spec });
    return definition;
  };
}

/** The embedded store takes no status, so a test writes one into an annotation, which this shows in its place. */
function withStatuses(store) {
  const shown = (release) => {
    const text = release.metadata.annotations?.status;
    return text === undefined ? release : { ...release, status: JSON.parse(text) };
  };
  return {
    ...store,
    get: async (key) => shown(await store.get(key)),
    async list(selection) {
      const list = await store.list(selection);
      return { ...list, items: list.items.map(shown) };
    },
    async watch(selection) {
      const events = await store.watch(selection);
      return (async function* () {
        for await (const { type, object } of events) yield { type, object: shown(object) };
      })();
    },
  };
}

/** A controller with no cluster around it. */
export async function createWorld(prefix: string) {
  const store = await openEmbeddedStore(scratchFolder());
  onTestFinished(() => store.close());
  const catalog = new CatalogState();
  const compile = createHistory();
  let registry = new Registry();
  const get = (name: string, namespace = "default") => store.get({ namespace, name: prefix + name });
  const world = {
    store,
    get,
    chart: { kind: "no-source" } as Chart,
    log: "",
    /** The names in the controller's updates, in order. */
    writes: [] as string[],
    beforeWrite: async (release): Promise<unknown> => release,
    values: async (name: string, namespace?: string) => (await get(name, namespace)).spec.values,
    edit: (name: string, values: object) =>
      repeatOnConflict(async () => {
        const release = await get(name);
        return store.update({ ...release, spec: { ...release.spec, values } });
      }),
    /** Says, as Flux would, how the release's present generation has fared. */
    report: (name: string, ready: "True" | "False" | "Unknown", status = {}) =>
      repeatOnConflict(async () => {
        const release = await get(name);
        const { generation } = release.metadata;
        const reason = { True: "UpgradeSucceeded", False: "UpgradeFailed", Unknown: "Progressing" }[ready];
        const conditions = [{ type: "Ready", status: ready, reason, observedGeneration: generation }];
        const text = JSON.stringify({ lastAttemptedGeneration: generation, conditions, ...status });
        await store.update(withAnnotation(release, "status", text));
      }),
    apply: (object) => catalog.replace([compile(object)]),
    metrics: () => registry.metrics(),
    /** Waits for these counts, with no release in another state. */
    reach: (states: Record<string, number>) =>
      waitFor(JSON.stringify(states), async () => {
        const { values } = await registry.getSingleMetric("cozyschema_migration_releases").get();
        const counts = values.filter(({ value }) => value > 0).map(({ labels, value }) => [labels.state, value]);
        expect(Object.fromEntries(counts)).toEqual(states);
        return true;
      }),
    start(limits = {}) {
      const update = async (release) => {
        world.writes.push(release.metadata.name.replace(prefix, ""));
        await world.beforeWrite(release);
        return store.update(release);
      };
      registry = new Registry();
      const controller = startMigrationController({
        ...{ catalog, registry, store: { ...withStatuses(store), update } },
        charts: createChartVersions(async () => world.chart),
        limits: { concurrency: 4, rate: 0, maxFailures: 3, ...limits },
        log: pino({}, { write: (line) => (world.log += line) }),
      });
      onTestFinished(() => controller.stop());
      return controller;
    },
  };
  return world;
}
