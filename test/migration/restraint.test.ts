import { describe, expect, it, onTestFinished, vi } from "vitest";
import { createPace } from "../../src/migration/pace.js";
import { Reverts } from "../../src/migration/reverts.js";
import { Upgrades } from "../../src/migration/upgrades.js";

const release = (generation: number, status = {}, uid = "u") => ({ metadata: { uid, generation }, status });

describe("backing off from another writer", () => {
  function setUp() {
    const clock = { now: 0 };
    const reverts = new Reverts(() => clock.now);
    let generation = 0;
    /** We migrate, time passes, and the other writer undoes it. Gives the wait, and lets it pass. */
    const round = (peaceMs = 0) => {
      reverts.recordWrite("a", release(++generation), "v1");
      clock.now += peaceMs;
      const waitMs = reverts.waitMs("a", release(++generation), "v1");
      clock.now += waitMs;
      expect(reverts.waitMs("a", release(generation), "v1")).toBe(0);
      return waitMs / 1000;
    };
    return { reverts, round };
  }

  it("waits longer each time, up to an hour, and starts over after a long peace", () => {
    const { round } = setUp();
    expect(Array.from({ length: 7 }, () => round())).toEqual([5, 20, 80, 320, 1280, 3600, 3600]);
    expect(round(3 * 3600_000)).toBe(5);
  });

  it.each([
    ["a read from before the write", release(1), "v1"],
    ["a move to another version", release(3), "v2"],
    ["a new release with the same name", release(3, {}, "other"), "v1"],
  ])("does not take %s for a revert", (_, seen, to) => {
    const { reverts } = setUp();
    reverts.recordWrite("a", release(2), "v1");
    expect(reverts.waitMs("a", seen, to)).toBe(0);
  });
});

describe("following Flux's upgrades", () => {
  const ready = (status: string, reason: string, observedGeneration = 2) => ({
    conditions: [{ type: "Ready", status, reason, observedGeneration }],
  });
  const [failed, fine] = [ready("False", "UpgradeFailed"), ready("True", "UpgradeSucceeded")];

  it.each([
    ["three failures", 3, [failed, fine, failed, failed], true],
    ["two failures", 3, [failed, failed], false],
    ["failures far apart", 3, [failed, ...Array(6).fill(fine), failed, ...Array(6).fill(fine), failed], false],
    ["a failure from before the migration", 1, [ready("False", "UpgradeFailed", 1)], false],
    ["a wait for something else", 1, [ready("False", "DependencyNotReady")], false],
    ["any failure with the limit off", 0, [failed], false],
  ])("%s", (_, maxFailures, statuses, isTooMany) => {
    const upgrades = new Upgrades(maxFailures);
    const answers = statuses.flatMap((status, index) => {
      upgrades.recordWrite(String(index), release(2));
      // A release that is reported twice counts once.
      return [1, 2].map(() => upgrades.observe(String(index), release(2, status)));
    });
    expect(answers.some(Boolean)).toBe(isTooMany);
  });
});

describe("the pace", () => {
  it("gives each turn its own moment, and saves none up", async () => {
    const now = vi.spyOn(performance, "now").mockReturnValue(10_000);
    onTestFinished(() => now.mockRestore());
    const pace = createPace(100);
    const turns = () => Promise.all([1, 2, 3].map(() => pace(new AbortController().signal)));
    expect(await turns()).toEqual([false, true, true]);
    now.mockReturnValue(10_025);
    expect(await turns()).toEqual([true, true, true]);
    now.mockReturnValue(20_000);
    expect(await turns()).toEqual([false, true, true]);
  });
});
