import { cpSync, existsSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { repository, scratchFolder } from "../support/files.js";
import { freePort } from "../support/process.js";
import { describeWith, programPath } from "../support/programs.js";
import { cozyschema, run } from "../support/run.js";
import { raw, startDev } from "../support/serve.js";
import { widget, widgetPackage, widgetPath } from "./widget.js";

async function start(dirs = [widgetPackage], state = scratchFolder(), flags?: string[]) {
  const dev = await startDev(dirs, state, flags);
  onTestFinished(() => dev.stop("SIGKILL"));
  return dev;
}

describeWith(["kubectl"], "dev with kubectl", () => {
  test("every line that it prints works", async () => {
    const home = scratchFolder();
    const dev = await start([join(repository, "examples/postgres")], join(home, "it's here"));
    const lines = dev.stdout().match(/kubectl .*/g);
    expect(lines[0]).toContain(" apply -f ");
    const outputs = [];
    for (const line of lines) {
      const env = { HOME: home, PATH: `${dirname(programPath("kubectl"))}:${process.env.PATH}` };
      const { code, stdout, stderr } = await run("sh", ["-c", line], { env });
      expect([code, stderr], line).toEqual([0, ""]);
      outputs.push(stdout);
    }
    for (const shown of ["max_connections:", "maxConnections:", "READY", "How many servers", "_version: v1"]) {
      expect(outputs.join()).toContain(shown);
    }
  });

  test("any namespace works, and so do everyday commands", async () => {
    const { kubectl } = await start();
    const output = async (args: string, input?: string) => {
      const { code, stdout, stderr } = await kubectl(args.split(" "), input);
      expect(code, stderr).toBe(0);
      return stdout;
    };
    expect(await output("create namespace team")).toContain("namespace/team created");
    await output("apply -f=-", JSON.stringify({ apiVersion: "v1", kind: "Namespace", metadata: { name: "team" } }));
    await output("-n other apply -f=-", JSON.stringify(widget("a")));
    await output("apply -f=-", await output("get widgets -A -o=yaml"));
    await output("-n other label widget a tier=gold");
    expect(await output("-n other describe widget a")).toContain("tier=gold");
    expect(await output("get namespaces -o=name")).toBe("namespace/default\nnamespace/other\n");
    expect(await output("api-resources")).toContain("Widget");
    await output("version");
    expect((await kubectl(["-n", "empty", "get", "widget", "a"])).stderr).toContain(
      'widgets.apps.cozystack.io "a" not found',
    );
    expect((await kubectl(["apply", "-f=-"], JSON.stringify(widget("b", { sise: 1 })))).stderr).toContain(
      'unknown field "spec.sise"',
    );
    await output("-n other delete widget a");
  });
});

test("an acknowledged write, and the kubeconfig, survive kill -9", async () => {
  const [state, flags] = [scratchFolder(), ["--port", String(await freePort())]];
  const first = await start([widgetPackage], state, flags);
  const made = await raw(first.endpoint, "POST", widgetPath("ns"), { body: widget("a", { size: 5 }) });
  await first.stop("SIGKILL");
  await start([widgetPackage], state, flags);
  expect((await raw(first.endpoint, "GET", widgetPath("ns", "a"))).body).toEqual(made.body);
});

test("a change to api/ takes effect, and a mistake is reported while the last good form serves", async () => {
  const dir = scratchFolder();
  cpSync(widgetPackage, dir, { recursive: true });
  const dev = await start([dir]);
  const file = join(dir, "api/v1.yaml");
  await raw(dev.endpoint, "POST", widgetPath("ns"), { body: widget("a") });
  const finish = async () => (await raw(dev.endpoint, "GET", widgetPath("ns", "a"))).body.spec.finish;
  writeFileSync(file, readFileSync(file, "utf8").replace("finish: { type: string", "$&, default: gloss"));
  await dev.waitFor("the new default", async () => (await finish()) === "gloss");
  writeFileSync(file, "spec: [");
  await dev.waitFor("the report", () => dev.stderr().includes("api/v1.yaml:"));
  expect(await finish()).toBe("gloss");
});

test("only the owner of the kubeconfig can use it", async () => {
  const state = scratchFolder();
  const { endpoint } = await start([widgetPackage], state);
  expect(endpoint.server).toMatch(/^https:\/\/127\.0\.0\.1:/);
  for (const token of [undefined, "0".repeat(64)]) {
    for (const path of [widgetPath("ns"), "/apis", "/metrics", "/apis/helm.toolkit.fluxcd.io/v2/helmreleases"]) {
      expect((await raw({ ...endpoint, token }, "GET", path)).code).toBe(401);
    }
  }
  for (const name of ["kubeconfig", "credentials.json", "store"])
    expect(statSync(join(state, name)).mode & 0o077, name).toBe(0);
});

test("a second one takes another port, but not the same state or a port that was asked for", async () => {
  const state = scratchFolder();
  const [first, second] = [await start([widgetPackage], state, []), await start([widgetPackage], scratchFolder(), [])];
  expect(second.endpoint.server).not.toBe(first.endpoint.server);
  expect(await cozyschema(["dev", widgetPackage, "--state", state])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("in use"),
  });
  expect(existsSync(first.kubeconfig)).toBe(true);
  const busy = await cozyschema([
    "dev",
    widgetPackage,
    "--state",
    scratchFolder(),
    "--port",
    new URL(first.endpoint.server).port,
  ]);
  expect(busy).toMatchObject({ code: 1, stderr: expect.stringMatching(/^error: cannot listen on port/) });
});

test("Ctrl-C ends it quietly, and takes the kubeconfig away", async () => {
  const dev = await start();
  expect(await dev.stop("SIGINT")).toEqual({ code: 0, signal: null });
  expect([dev.stderr(), existsSync(dev.kubeconfig)]).toEqual(["", false]);
});

test.each([
  ["kubeconfig", "current-context: production\n"],
  ["kubeconfig", "contexts: [{ name: cozyschema-dev }, { name: production }]\n"],
  ["credentials.json", '{ "type": "service_account" }'],
  ["credentials.json", "no JSON"],
])("a %s that is not its own is left alone: %s", async (name, text) => {
  const state = scratchFolder({ [name]: text });
  const refused = await cozyschema(["dev", widgetPackage, "--state", state]);
  expect(refused).toMatchObject({ code: 1, stderr: expect.stringContaining("choose another --state") });
  expect(readFileSync(join(state, name), "utf8")).toBe(text);
});

test("a package can be tried on a server that has HelmReleases and none of our CRDs", async () => {
  const { endpoint, kubeconfig } = await start();
  await raw(endpoint, "POST", widgetPath("ns"), { body: widget("a") });
  const tried = await cozyschema(["migrate", "--dry-run", "--package", widgetPackage, "--kubeconfig", kubeconfig]);
  expect(tried).toMatchObject({ code: 0, stdout: expect.stringMatching(/Widget +v1 +1 /) });
});

test("a namespace in broken Protocol Buffers is the client's mistake", async () => {
  const { endpoint } = await start();
  const headers = { "content-type": "application/vnd.kubernetes.protobuf" };
  expect((await raw(endpoint, "POST", "/api/v1/namespaces", { headers, body: "é".repeat(100_000) })).code).toBe(400);
});

test("a folder that is no package is an error, and leaves no state", async () => {
  const cwd = scratchFolder();
  expect(await cozyschema(["dev", "nowhere"], { cwd })).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("nowhere: no such folder"),
  });
  expect(existsSync(join(cwd, ".cozyschema"))).toBe(false);
});
