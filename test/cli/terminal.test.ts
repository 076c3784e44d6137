import { spawn } from "node:child_process";
import { once } from "node:events";
import { chmodSync, existsSync, readdirSync, readFileSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { delimiter, join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { repository, scratchFolder } from "../support/files.js";
import { startCozyschema, startProcess } from "../support/process.js";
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
  // The program signals itself at its first write. A signal from here might come after its last.
  const interrupt = `import { watch } from "node:fs";
    watch(${JSON.stringify(folder)}).unref().once("change", () => process.kill(process.pid, "SIGINT"));`;
  const preload = ["--import", `data:text/javascript,${encodeURIComponent(interrupt)}`];
  const running = startProcess(process.execPath, [
    ...preload,
    cozyschemaBin,
    "convert",
    postgres,
    folder,
    "--in-place",
  ]);
  expect(await running.ended).toEqual({ code: null, signal: "SIGINT" });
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

test("Ctrl-C while a dry run waits for its cluster leaves no temporary files", async () => {
  const silent = createServer().listen(0, "127.0.0.1");
  onTestFinished(() => silent.close().closeAllConnections());
  await once(silent, "listening");
  const config = {
    clusters: [{ name: "silent", cluster: { server: `http://127.0.0.1:${(silent.address() as AddressInfo).port}` } }],
    contexts: [{ name: "silent", context: { cluster: "silent" } }],
    "current-context": "silent",
  };
  const kubeconfig = join(scratchFolder({ config: JSON.stringify(config) }), "config");
  const temporary = scratchFolder();
  const args = ["migrate", "--dry-run", `--package=${postgres}`, `--kubeconfig=${kubeconfig}`];
  const running = startCozyschema(args, { env: { TMPDIR: temporary } });
  const leftovers = () => readdirSync(temporary).filter((name) => name.startsWith("cozyschema-"));
  await Promise.race([once(silent, "request"), running.ended]);
  expect(leftovers()).toHaveLength(1);
  expect(await running.stop("SIGINT")).toEqual({ code: null, signal: "SIGINT" });
  expect(leftovers()).toEqual([]);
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
