import { describe, expect, it, onTestFinished, vi } from "vitest";
import { revisionNameOf } from "../../src/definitions/revisions.js";
import { waitFor } from "../support/process.js";
import { rolesDefinition, rolesRelease } from "./roles.js";
import { createWorld, expecting } from "./world.js";

/** Releases that Flux looks after, whose new chart has arrived and fails them on its guard. */
async function setUp(names: string) {
  const world = await createWorld("roles-");
  for (const name of names) {
    await world.store.create(rolesRelease(name, { password: "hunter2" }));
    await world.report(name, "False", { history: [{ status: "deployed" }] });
  }
  world.chart = expecting("v1");
  world.apply(rolesDefinition("right"));
  const migrated = async () => {
    const stamps = await Promise.all([...names].map(async (name) => (await world.values(name))._version));
    return [...names].filter((_, index) => stamps[index] === "v1").join("");
  };
  const untilRecorded = (name: string, text: string) =>
    waitFor(text, async () => (await world.get(name)).metadata.annotations["cozystack.io/migration"].includes(text));
  return Object.assign(world, { migrated, untilRecorded });
}

function lastPauseOf(form: string, fields = {}) {
  const revision = revisionNameOf(rolesDefinition(form));
  return JSON.stringify({ format: 1, revision, time: "2026-01-01T00:00:00.000Z", ...fields });
}

describe("the window of a rollout", () => {
  it("starts at one, widens with each success, and is the same after a restart", async () => {
    const world = await setUp("abcdefg");
    const first = world.start();
    await world.reach({ awaiting: 1, pending: 6 });
    await world.report("a", "True");
    await world.reach({ current: 1, awaiting: 2, pending: 4 });
    await first.stop();

    world.start();
    await world.reach({ current: 1, awaiting: 2, pending: 4 });
    await world.report("b", "True");
    await world.reach({ current: 2, awaiting: 3, pending: 2 });
    expect(await world.migrated()).toBe("abcde");
    expect(await world.metrics()).toContain('cozyschema_migration_upgrades{kind="Roles",verdict="awaiting"} 3');
  });

  it.each([
    [1, { current: 1, awaiting: 1, pending: 2 }],
    [0, { current: 1, awaiting: 3 }],
  ])("has the upper limit %i", async (window, states) => {
    const world = await setUp("abcd");
    world.start({ window });
    await world.untilRecorded("a", "forward");
    await world.report("a", "True");
    await world.reach(states);
  });

  it("has no place for a release that is suspended or that Flux has never seen, and puts a sick one last", async () => {
    const world = await setUp("abc");
    await world.report("a", "False", { history: [{ status: "failed" }] });
    await world.store.create(rolesRelease("unseen", {}));
    await world.store.create(rolesRelease("asleep", {}, { spec: { suspend: true } }));
    await world.report("asleep", "True");
    world.start({ maxFailures: 1, window: 1 });
    await world.reach({ current: 1, suspended: 1, awaiting: 1, pending: 2 });
    for (const name of "bc") {
      await world.untilRecorded(name, "forward");
      expect(await world.values("a")).not.toHaveProperty("_version");
      await world.report(name, "True");
    }
    await world.untilRecorded("a", "forward");
    await world.report("a", "False");
    await world.reach({ current: 3, suspended: 1, failed: 1 });
    expect(await world.metrics()).toContain('cozyschema_migration_paused{kind="Roles"} 0');
  });

  it("counts failures while Flux retries them and over a restart, and no longer after a pause", async () => {
    const world = await setUp("abcde");
    const first = world.start({ maxFailures: 2 });
    await world.untilRecorded("a", "forward");
    await world.report("a", "False");
    await world.untilRecorded("a", "failed");
    await world.report("a", "Unknown");
    await world.reach({ failed: 1, awaiting: 1, pending: 3 });
    await first.stop();

    await world.report("b", "False");
    world.start({ maxFailures: 2 });
    await world.reach({ failed: 2, paused: 3 });
    const lastPause = lastPauseOf("right", { time: new Date().toISOString() });
    world.apply(rolesDefinition("right", { annotations: { "cozystack.io/migration-last-pause": lastPause } }));
    await world.reach({ failed: 2, awaiting: 1, pending: 2 });
  });

  it("is not paused by the automatic pause of another revision", async () => {
    const world = await setUp("a");
    const pausedBy = (form) => ({
      "cozystack.io/migration-paused": "upgrades-failing",
      "cozystack.io/migration-last-pause": lastPauseOf(form),
    });
    world.apply(rolesDefinition("swapped", { annotations: pausedBy("swapped") }));
    world.start();
    await world.reach({ paused: 1 });
    world.apply(rolesDefinition("right", { annotations: pausedBy("swapped") }));
    await world.reach({ awaiting: 1 });
  });

  it.each([
    ["is damaged", "{"],
    ["has a later format", lastPauseOf("swapped", { format: 2 })],
  ])("stays paused if the note of the pause's revision %s", async (_, lastPause) => {
    const world = await setUp("a");
    const annotations = {
      "cozystack.io/migration-paused": "upgrades-failing",
      "cozystack.io/migration-last-pause": lastPause,
    };
    world.apply(rolesDefinition("right", { annotations }));
    world.start();
    await world.reach({ paused: 1 });
  });

  it("does not hold up the way back, on which no failure counts", async () => {
    const world = await setUp("abc");
    const first = world.start({ window: 0 });
    await world.reach({ awaiting: 3 });
    await first.stop();
    world.chart = expecting("v1alpha1");
    world.apply(rolesDefinition("old"));
    world.start({ maxFailures: 1 });
    await waitFor("the way back", async () => (await world.migrated()) === "");
    for (const name of "abc") await world.report(name, "False");
    await world.reach({ failed: 3 });
    expect(await world.metrics()).toContain('cozyschema_migration_paused{kind="Roles"} 0');
  });

  it("names a verdict that is overdue, and keeps its place", async () => {
    const world = await setUp("ab");
    const first = world.start();
    await world.reach({ awaiting: 1, pending: 1 });
    await first.stop();
    vi.useFakeTimers({ toFake: ["Date"], now: Date.now() + 8 * 60_000, shouldAdvanceTime: true });
    onTestFinished(() => void vi.useRealTimers());
    world.start();
    await world.reach({ overdue: 1, pending: 1 });
  });

  it("removes the originals from a release whose values someone edits", async () => {
    const world = await setUp("a");
    await world.edit("a", { roles: { admin: ["hunter2"] } });
    world.start();
    await world.untilRecorded("a", "hunter2");
    await world.edit("a", { _version: "v1", admins: ["rotated"] });
    await world.untilRecorded("a", "edited");
    expect(JSON.stringify(await world.get("a"))).not.toContain("hunter2");
  });
});
