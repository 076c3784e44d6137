import { withStored } from "../../src/releases/stored.js";
import type { Serve } from "../../test/support/serve.js";
import { milliseconds, type Row } from "../report.js";
import type { Fleet } from "./fleet.js";

const ROUNDS = 3;

/** The controller and its peers take turns, so that a slow minute of the machine does not fall on one of them alone. */
export async function migrationRows(fleet: Fleet, serve: Serve, converter): Promise<Row[]> {
  const migrated = (release) =>
    withStored(release, converter.migrate({ values: fleet.valuesOf(release) }, "v1").stored);
  const total = { writing: 0, whole: 0, bare: 0, kubectl: 0 };
  for (let round = 0; round < ROUNDS; round++) {
    const { writing, whole } = await fleet.migrate(serve);
    total.writing += writing;
    total.whole += whole;
    await fleet.untilEventsAreOut();
    await fleet.withdraw();
    await fleet.reset();
    total.bare += await fleet.updateAll("script", migrated);
    await fleet.reset();
    total.kubectl += await replaceWithKubectl(fleet, migrated);
    await fleet.reset();
  }
  const rate = (time: number) => (ROUNDS * fleet.size) / (time / 1000);
  const rates = (ours: number, peer: number) => ({ unit: "/s", ours: rate(ours), peer: rate(peer) });
  return [
    { work: `Migrating ${fleet.size}, against bare updates`, ...rates(total.writing, total.bare), atLeast: 0.8 },
    { work: `Migrating ${fleet.size}, against kubectl`, ...rates(total.whole, total.kubectl) },
    { work: "Bare updates, against kubectl", ...rates(total.bare, total.kubectl) },
  ];
}

/** The time of `kubectl get` and `kubectl replace`. The change between the two is not timed. */
async function replaceWithKubectl(fleet: Fleet, change) {
  let text: string;
  const getting = await milliseconds(async () => (text = await fleet.kubectl(["get", "helmreleases", "-o=json"])));
  const list = JSON.parse(text);
  const changed = JSON.stringify({ ...list, items: list.items.map(change) });
  return getting + (await milliseconds(() => fleet.kubectl(["replace", "-f=-"], changed)));
}
