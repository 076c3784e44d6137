import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { pino } from "pino";
import { describe, expect, it, onTestFinished } from "vitest";
import { openFolderCatalog } from "../../src/definitions/folder-catalog.js";
import { brokerDefinition, brokerPackage } from "../support/broker.js";
import { scratchFolder } from "../support/files.js";
import { waitFor } from "../support/process.js";

async function open(...dirs: string[]) {
  const abort = new AbortController();
  onTestFinished(() => abort.abort());
  const lines: string[] = [];
  const log = pino({}, { write: (line) => lines.push(line) });
  return { lines, catalog: await openFolderCatalog(dirs, { log, signal: abort.signal }) };
}

describe("the folder catalog", () => {
  it("names a kind after its package, or as its generated definition does", async () => {
    const generated = JSON.stringify(brokerDefinition(["v1alpha1"], { kind: "MQ" }));
    const plain = scratchFolder(brokerPackage(["v1alpha1"], "event-bus"));
    const built = scratchFolder({ ...brokerPackage(["v1alpha1", "v1"]), "cozyrds/broker.yaml": generated });
    const [first, second] = (await open(plain, built)).catalog.definitions();
    expect(first).toMatchObject({ kind: "EventBus", plural: "eventbuses", prefix: "event-bus-" });
    expect(second).toMatchObject({ kind: "MQ", plural: "mqs", prefix: "mq-", converter: { storageVersion: "v1" } });
    expect(second.object.spec.release.chartRef.name).toBe("mq");
  });

  it("keeps the last good form of a broken package, and reloads only the one that is mended", async () => {
    const [dir, other] = ["broker", "other"].map((name) => scratchFolder(brokerPackage(["v1alpha1"], name)));
    const { catalog, lines } = await open(dir, other);
    const before = catalog.definitions();
    let changes = 0;
    catalog.onChange(() => changes++);

    writeFileSync(join(dir, "api/v1.yaml"), "spec: [");
    await waitFor("the report", () => lines.some((line) => line.includes("v1.yaml")));
    expect(catalog.definitions()).toBe(before);

    for (const [name, text] of Object.entries(brokerPackage(["v1alpha1", "v1"]))) writeFileSync(join(dir, name), text);
    await waitFor("the reload", () => changes > 0);
    expect(catalog.definitions()[0].converter.storageVersion).toBe("v1");
    expect(catalog.definitions()[1]).toBe(before[1]);
  });

  it("does not start with a broken package, or with two of one kind", async () => {
    const [one, two] = [1, 2].map(() => scratchFolder(brokerPackage(["v1alpha1"])));
    await expect(open(scratchFolder())).rejects.toMatchObject({ code: "file" });
    await expect(open(one, two)).rejects.toThrow(`the kind Broker already belongs to ${one}`);
  });
});
