import { readFileSync } from "node:fs";
import { join } from "node:path";
import { openPackage } from "../../src/definitions/package.js";
import { parseValues } from "../../src/values/yaml/index.js";
import { startCluster } from "../../test/support/cluster.js";
import { repository } from "../../test/support/files.js";
import { installCrds } from "../../test/support/serve.js";
import { everydayValues } from "../inputs.js";
import type { Row } from "../report.js";
import { Fleet } from "./fleet.js";
import { migrationRows } from "./migration.js";
import { readRows } from "./reads.js";
import { measureScale, scaleRows } from "./scale.js";

const EXAMPLE = join(repository, "examples/postgres");

/** Runs on a tenth of `size` releases, on half of it, and on all. */
export async function fleetRows(size: number): Promise<Row[]> {
  const cluster = await startCluster();
  try {
    await installCrds(cluster);
    const definition = parseValues(readFileSync(join(EXAMPLE, "cozyrds/postgres.yaml"), "utf8"));
    const { converter } = await openPackage(EXAMPLE);
    const fleet = new Fleet(cluster, definition, everydayValues(converter.version("v1alpha1").schema, size));

    await fleet.growTo(Math.round(size / 10));
    const small = await measureScale(fleet);
    await fleet.reset();
    await fleet.growTo(Math.round(size / 2));
    const reads = await fleet.withServer((serve) => fleet.migrate(serve).then(() => readRows(fleet)));
    await fleet.reset();
    const migrations = await fleet.withServer((serve) => migrationRows(fleet, serve, converter));
    await fleet.growTo(size);
    return [...reads, ...migrations, ...scaleRows(small, await measureScale(fleet))];
  } finally {
    await cluster.stop();
  }
}
