import { describe, expect, it, onTestFinished, vi } from "vitest";
import { createPace } from "../../src/migration/limits.js";
import { backOffMs, recordWrite } from "../../src/migration/reverts.js";
import { isStalled, verdictOn, wasFailing } from "../../src/migration/verdict.js";
import { Window, windowSize } from "../../src/migration/window.js";

const release = (generation: number, status = {}, spec = {}) => ({ metadata: { generation }, spec, status });

describe("backing off from another writer", () => {
  it("waits longer each time, up to an hour, and starts over after a migration that has lasted", () => {
    let now = 0;
    const clock = vi.spyOn(performance, "now").mockImplementation(() => now);
    onTestFinished(() => clock.mockRestore());
    let [generation, written] = [0, undefined];
    /** We migrate, time passes, and the other writer undoes it. Gives the wait, and lets it pass. */
    const round = (lastsMs = 0) => {
      written = recordWrite(written, release(++generation), "v1");
      now += lastsMs;
      const waitMs = backOffMs(written, release(++generation), "v1");
      now += waitMs;
      expect(backOffMs(written, release(generation), "v1")).toBe(0);
      return waitMs / 1000;
    };
    expect(Array.from({ length: 7 }, () => round())).toEqual([5, 20, 80, 320, 1280, 3600, 3600]);
    expect(round(3 * 3600_000)).toBe(5);
  });

  it.each([
    ["a read from before the write", release(1), "v1"],
    ["a move to another version", release(3), "v2"],
  ])("does not take %s for a revert", (_, seen, to) => {
    expect(backOffMs(recordWrite(undefined, release(2), "v1"), seen, to)).toBe(0);
  });
});

describe("Flux's verdict on generation 2", () => {
  const upgrade = { cause: "forward", generation: 2 };
  const said = (tried: number, status: string, reason: string, { observed = 2, message = "" } = {}) => ({
    lastAttemptedGeneration: tried,
    conditions: [
      { type: "Ready", status, reason, message, observedGeneration: observed },
      { type: "Released", status: "False", reason: "UpgradeFailed", observedGeneration: observed },
    ],
  });

  it.each([
    ["the guard's refusal of generation 1, stamped 2", said(1, "False", "UpgradeFailed"), "awaiting"],
    ["a success of generation 1, stamped 2", said(1, "True", "UpgradeSucceeded"), "awaiting"],
    ["an attempt under way beside an old failure", said(2, "Unknown", "Progressing"), "awaiting"],
    ["a success", said(2, "True", "UpgradeSucceeded"), "ready"],
    ["a failure", said(2, "False", "UpgradeFailed"), "failed"],
    ["a failure that was rolled back", said(2, "False", "RollbackSucceeded"), "failed"],
    ["a failure before Helm ran", said(1, "False", "ValuesError"), "failed"],
    ["such a failure of generation 1", said(1, "False", "ValuesError", { observed: 1 }), "awaiting"],
    ["a wait for something else", said(2, "False", "DependencyNotReady"), "awaiting"],
    ["nothing at all", { observedGeneration: -1 }, "unreconciled"],
  ])("after %s", (_, status, verdict) => {
    expect(verdictOn(release(2, status), upgrade)).toBe(verdict);
  });

  it("is not expected for a suspended release", () => {
    expect(verdictOn(release(2, said(1, "True", "InstallSucceeded"), { suspend: true }), upgrade)).toBe("suspended");
  });

  it("stays a failure while Flux retries, and a success when a later edit fails", () => {
    expect(verdictOn(release(2, said(2, "Unknown", "Progressing")), { ...upgrade, verdict: "failed" })).toBe("failed");
    expect(verdictOn(release(3, said(3, "False", "UpgradeFailed")), { ...upgrade, verdict: "ready" })).toBe("ready");
  });

  it("is still to come if the newer chart's guard refuses a release that has gone back", () => {
    const refused = release(2, said(2, "False", "UpgradeFailed", { message: "chart a@1 expects _version=v1" }));
    expect([verdictOn(refused, { ...upgrade, cause: "back" }), verdictOn(refused, upgrade)]).toEqual([
      "awaiting",
      "failed",
    ]);
  });

  it("is Stalled only for the generation that Flux tried", () => {
    const conditions = [{ type: "Stalled", status: "True", reason: "RetriesExceeded", observedGeneration: 2 }];
    const stalled = [1, 2].map((tried) => isStalled(release(2, { conditions, lastAttemptedGeneration: tried })));
    expect(stalled).toEqual([false, true]);
  });

  it("is no evidence if the newest revision had failed, but the guard's refusal is no such failure", () => {
    const after = (status: string) => release(1, { ...said(1, "False", "UpgradeFailed"), history: [{ status }] });
    expect([wasFailing(after("failed")), wasFailing(after("deployed"))]).toEqual([true, false]);
  });
});

describe("the window", () => {
  it.each([
    [undefined, [1, 2, 10, 10, 11, 250]],
    [3, [1, 2, 3, 3, 3, 3]],
    [100, [1, 2, 10, 44, 45, 100]],
    [0, Array(6).fill(Infinity)],
  ])("widens with each success, with the limit %s", (limit, sizes) => {
    expect([0, 1, 9, 43, 44, 1000].map((successes) => windowSize(successes, limit))).toEqual(sizes);
  });

  it("lets a release that is failing already go last", () => {
    const window = new Window(undefined);
    const entered = ["sick", "a", "b"].map((key) => window.enter(key, { isFailing: key === "sick" }));
    expect(entered).toEqual([false, true, false]);
    window.leave("a");
    expect(window.admit({ haveAllArrived: true })).toEqual(["b"]);
    window.setSuccess("a", true);
    expect(window.admit({ haveAllArrived: false })).toEqual([]);
    expect(window.admit({ haveAllArrived: true })).toEqual(["sick"]);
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
