import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { open } from "lmdb";
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from "vitest";
import { type EmbeddedStore, openEmbeddedStore } from "../../src/releases/embedded/index.js";
import { repository, scratchFolder } from "../support/files.js";
import { startProcess } from "../support/process.js";
import { release, storeSuite, take, withValues } from "./store-suite.js";

async function openForTest(dir: string, options?) {
  const store = await openEmbeddedStore(dir, options);
  onTestFinished(() => store.close());
  return store;
}

/** Another process, which creates releases without end and prints the name of each once it is acknowledged. */
async function startWriter(dir: string) {
  const module = pathToFileURL(join(repository, "dist/releases/embedded/index.js"));
  const script = `
    const store = await (await import("${module}")).openEmbeddedStore(process.argv[1]);
    for (let i = 0; ; i++) {
      await store.create({ metadata: { namespace: "n", name: "r" + i }, spec: {} });
      await new Promise((resolve) => process.stdout.write("r" + i + "\\n", () => setImmediate(resolve)));
    }`;
  const writer = startProcess(process.execPath, ["--input-type=module", "-e", script, dir]);
  onTestFinished(() => void writer.stop("SIGKILL"));
  await writer.waitFor("some writes", () => writer.stdout().includes("r20\n"));
  return writer;
}

describe("the embedded store", () => {
  const folder = mkdtempSync(join(tmpdir(), "cozyschema-"));
  let shared: EmbeddedStore;
  beforeAll(async () => void (shared = await openEmbeddedStore(folder)));
  afterAll(async () => {
    await shared.close();
    rmSync(folder, { recursive: true });
  });

  storeSuite({ store: () => shared, createNamespace: async () => {} });

  it("refuses a second process, and keeps every acknowledged write when the first is killed", async () => {
    const dir = scratchFolder();
    const writer = await startWriter(dir);
    await expect(openEmbeddedStore(dir)).rejects.toThrow(`in use by process ${writer.pid}`);
    await writer.stop("SIGKILL");
    const { items } = await (await openForTest(dir)).list({ query: {} });
    const stored = new Set(items.map((item) => item.metadata.name));
    expect(
      writer
        .stdout()
        .trim()
        .split("\n")
        .filter((name) => !stored.has(name)),
    ).toEqual([]);
  });

  it("refuses a second opening in the same process", async () => {
    await expect(openEmbeddedStore(folder)).rejects.toThrow("in use by process");
  });

  it("never reuses a resourceVersion after a restart, and sends older watches to list again", async () => {
    const dir = scratchFolder();
    const first = await openEmbeddedStore(dir);
    const { resourceVersion } = (await first.create(release("n", "a"))).metadata;
    await first.delete({ namespace: "n", name: "a" });
    await first.close();
    const second = await openForTest(dir);
    expect(Number((await second.create(release("n", "a"))).metadata.resourceVersion)).toBe(Number(resourceVersion) + 2);
    await expect(take(await second.watch({ query: { resourceVersion } }), 1)).rejects.toMatchObject({
      statusCode: 410,
    });
  });

  it("answers 410 to a watcher or a list that falls behind its history", async () => {
    const store = await openForTest(scratchFolder(), { historyLength: 2 });
    await store.create(release("n", "a"));
    let stored = await store.create(release("n", "b"));
    const { metadata } = await store.list({ query: { limit: "1" } });
    const events = await store.watch({ query: { resourceVersion: metadata.resourceVersion } });
    for (const x of [1, 2, 3]) stored = await store.update(withValues(stored, { x }));
    await expect(take(events, 1)).rejects.toMatchObject({ statusCode: 410, reason: "Expired" });
    await expect(store.list({ query: { continue: metadata.continue } })).rejects.toMatchObject({ statusCode: 410 });
  });

  it("refuses a format that it does not know", async () => {
    const dir = scratchFolder();
    const database = open({ path: join(dir, "releases.mdb"), encoding: "string" });
    database.putSync("format", "2");
    await database.close();
    await expect(openEmbeddedStore(dir)).rejects.toMatchObject({ code: "stored-format" });
  });

  it.each([
    ["a file in place of the folder", { state: "" }],
    ["a file that is not a database", { "state/releases.mdb": "not a database".repeat(1000) }],
  ])("reports %s", async (_, files) => {
    await expect(openEmbeddedStore(join(scratchFolder(files), "state"))).rejects.toMatchObject({ code: "file" });
  });
});
