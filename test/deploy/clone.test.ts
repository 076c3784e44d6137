// The manual's npm scripts, in a clone in which nothing has been installed or built.
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { block } from "../docs/pages.js";
import { startProcess } from "../support/process.js";
import { describeWith, programPath } from "../support/programs.js";
import { commitWorkingTree, env, INSTALL_MS as timeout, shell } from "./checkout.js";

const commandsOf = (code: string) => code.match(/^[^#\n]+/gm).map((line) => line.trim());
const [START, TEST] = commandsOf(block("README", "npm start"));

describeWith(["etcd", "kube-apiserver", "kubectl"], "in a new clone", () => {
  let clone: string;

  beforeAll(async () => {
    clone = mkdtempSync(join(tmpdir(), "cozyschema-clone-"));
    await commitWorkingTree(clone);
  });
  afterAll(() => rmSync(clone, { recursive: true, force: true }));

  test("npm start installs, builds, and prints lines that work", { timeout }, async () => {
    // npm does not pass a signal on to the server. So they are one job, which is stopped as a whole, as by Ctrl-C.
    const job = `set -m; ${START} -- --port=0 & trap 'kill -INT -- -$!; wait' TERM; wait`;
    const start = startProcess("bash", ["-c", job], { cwd: clone, env });
    onTestFinished(() => start.stop());
    await start.waitFor("dev to be ready", () => start.stdout().includes("Ctrl-C"), timeout);
    const lines = start.stdout().match(/(?<=^ *kubectl).*/gm);
    const script = lines.map((args) => `${programPath("kubectl")} --cache-dir=.cozyschema/cache ${args}`);
    expect(await shell(clone, script.join("\n"))).toContain("kind: HelmRelease");
  });

  // With no filter, it would run this test again.
  test("npm test runs the tests", { timeout }, async () => {
    expect(await shell(clone, `NO_COLOR=1 ${TEST} -- test/cli/completion`)).toMatch(/Test Files +1 passed/);
  });

  // This shows that the benchmarks still run. Any figure will do.
  test.for(commandsOf(block("benchmarks", "npm run bench")))("%s prints ratios", { timeout }, async (command) => {
    expect(await shell(clone, command)).toMatch(/\| \d+\.\d\d× \|/);
  });
});
