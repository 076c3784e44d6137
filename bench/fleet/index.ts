import { readFileSync } from "node:fs";
import { join } from "node:path";
import { openPackage } from "../../src/definitions/package.js";
import { parseValues } from "../../src/values/yaml/index.js";
import { type Cluster, startCluster } from "../../test/support/cluster.js";
import { repository } from "../../test/support/files.js";
import { installCrds } from "../../test/support/serve.js";
import { everydayValues } from "../inputs.js";
import type { Row } from "../report.js";
import { Fleet } from "./fleet.js";
import { migrationRows } from "./migration.js";
import { readRows } from "./reads.js";
import { measure, scaleRows } from "./scale.js";

const EXAMPLE = join(repository, "examples/postgres");

/** Runs on half of `size` releases, and then on all of them beside a tenth. */
export function fleetRows(size: number): Promise<Row[]> {
  return withFleets(size, async (startFleet, converter) => {
    const fleet = await startFleet(0.5);
    const reads = await fleet.withServer(async (serve) => {
      await fleet.migrate(serve);
      await fleet.untilEventsAreOut();
      return readRows(fleet);
    });
    await fleet.reset();
    const migrations = await fleet.withServer((serve) => migrationRows(fleet, serve, converter));
    await fleet.growTo(size);
    return [...reads, ...migrations, ...(await scaleRows(await startFleet(0.1), fleet))];
  });
}

export function memoryRows(size: number): Promise<Row[]> {
  return withFleets(size, async (startFleet) => {
    const { megabytes } = await measure(await startFleet(1));
    return [{ work: `Peak resident memory with ${size}`, unit: "MB", ours: megabytes, atMost: 400 }];
  });
}

/** `startFleet` starts a cluster with a share of `size` releases, which ends with the work. */
async function withFleets(size: number, work: (startFleet, converter) => Promise<Row[]>) {
  const definition = parseValues(readFileSync(join(EXAMPLE, "cozyrds/postgres.yaml"), "utf8"));
  const { converter } = await openPackage(EXAMPLE);
  const values = everydayValues(converter.version("v1alpha1").schema, size);
  const clusters: Cluster[] = [];
  async function startFleet(share: number) {
    const cluster = await startCluster();
    clusters.push(cluster);
    await installCrds(cluster);
    const fleet = new Fleet(cluster, definition, values);
    await fleet.growTo(Math.round(size * share));
    return fleet;
  }

  try {
    return await work(startFleet, converter);
  } finally {
    await Promise.all(clusters.map((cluster) => cluster.stop()));
  }
}
