import { spawn } from "node:child_process";
import { once } from "node:events";
import { chmodSync, existsSync, readdirSync, readFileSync, watch } from "node:fs";
import { delimiter, join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { repository, scratchFolder } from "../support/files.js";
import { startCozyschema } from "../support/process.js";
import { cozyschema, cozyschemaBin, isolatedEnvironment, run } from "../support/run.js";

const postgres = join(repository, "examples/postgres");
const manyFiles = (count: number) =>
  scratchFolder(
    Object.fromEntries(
      Array.from({ length: count }, (_, index) => [
        `${index}.yaml`,
        `apiVersion: apps.cozystack.io/v1alpha1\nkind: Postgres\nmetadata:\n  name: db-${index}\nspec:\n  replicas: 1\n  replicas: 2\n`,
      ]),
    ),
  );
const versionsIn = (folder: string) =>
  readdirSync(folder).map((file) => /apiVersion: .*\/(.*)/.exec(readFileSync(join(folder, file), "utf8"))?.[1]);

async function withClosed(stream: "stdout" | "stderr", args: string[]) {
  const child = spawn(process.execPath, [cozyschemaBin, ...args], { env: isolatedEnvironment() });
  onTestFinished(() => void child.kill("SIGKILL"));
  child[stream].destroy();
  const other = child[stream === "stdout" ? "stderr" : "stdout"].toArray();
  const [code] = await once(child, "close");
  return { code, other: (await other).join("") };
}

test("a closed stdout is quiet, and keeps the exit code", async () => {
  expect(await withClosed("stdout", ["crds"])).toEqual({ code: 0, other: "" });
  expect(await withClosed("stdout", ["check", scratchFolder({ "api/v1.yaml": "[" })])).toEqual({ code: 1, other: "" });
});

test("a closed stderr does not cut short the files that follow a warning", async () => {
  const folder = manyFiles(3);
  expect((await cozyschema(["convert", postgres, folder])).stderr).toContain("warning:");
  expect((await withClosed("stderr", ["convert", postgres, folder, "--in-place"])).code).toBe(0);
  expect(versionsIn(folder)).toEqual(["v1", "v1", "v1"]);
});

test("dev shuts down when nobody reads what it prints", async () => {
  const state = scratchFolder();
  const args = ["dev", postgres, "--port=0", "--log-level=warn", `--state=${state}`];
  expect(await withClosed("stdout", args)).toEqual({ code: 0, other: "" });
  expect(readdirSync(state)).not.toContain("kubeconfig");
});

test.skipIf(!existsSync("/dev/full"))("output that cannot be written is an error", async () => {
  const { code, stderr } = await run("sh", ["-c", '"$@" > /dev/full', "sh", process.execPath, cozyschemaBin, "crds"]);
  expect({ code, stderr }).toEqual({ code: 1, stderr: expect.stringMatching(/^error: .*no space left.*\n$/) });
});

test("Ctrl-C while files are being written leaves them all converted, and nothing else", async () => {
  const folder = manyFiles(200);
  const watcher = watch(folder);
  const running = startCozyschema(["convert", postgres, folder, "--in-place"]);
  await Promise.race([once(watcher, "change"), running.ended]);
  watcher.close();
  expect(await running.stop("SIGINT")).toEqual({ code: null, signal: "SIGINT" });
  expect(versionsIn(folder)).toEqual(Array(200).fill("v1"));
  expect(running.stderr().replace(/^warning: .*\n/gm, "")).toBe("");
});

test("Ctrl-C while check waits for helm is quiet, and leaves no temporary files", async () => {
  const helm = '#!/bin/sh\ntouch "$0.started"\nwhile kill -0 $PPID; do sleep 1; done\n';
  const [programs, temporary] = [scratchFolder({ helm }), scratchFolder()];
  chmodSync(join(programs, "helm"), 0o755);
  const env = { TMPDIR: temporary, PATH: programs + delimiter + process.env.PATH };
  const running = startCozyschema(["check", postgres, "--count=1"], { env });
  const leftovers = () => readdirSync(temporary).filter((name) => name.startsWith("cozyschema-"));
  await running.waitFor("helm to start", () => existsSync(join(programs, "helm.started")));
  expect(leftovers()).toHaveLength(1);
  expect(await running.stop("SIGINT")).toEqual({ code: null, signal: "SIGINT" });
  expect([running.output(), leftovers()]).toEqual(["", []]);
});

test.each([
  [true, {}, true],
  [true, { NO_COLOR: "1" }, false],
  [true, { TERM: "dumb" }, false],
  [false, {}, false],
])("with a terminal: %s and %j, colour and the progress bar appear: %s", async (isTerminal, env, isShown) => {
  const program = `
    process.stderr.isTTY = ${isTerminal};
    (await import("./dist/cli/output.js")).printWarnings(["mind"]);
    const bar = (await import("./dist/cli/fleet/progress-bar.js")).createProgressBar("Postgres");
    bar.update({ done: 1, total: 2 });
    bar.stop();`;
  const options = { cwd: repository, env: { TERM: "xterm", NO_COLOR: "", ...env } };
  const { stderr } = await run(process.execPath, ["--input-type=module", "-e", program], options);
  if (isShown) expect(stderr).toSatisfy((text) => text.startsWith("\x1b[33mwarning:") && text.includes("1/2"));
  else expect(stderr).toBe("warning: mind\n");
});
