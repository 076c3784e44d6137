import { existsSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { block, readPage } from "../docs/pages.js";
import { cutAfter } from "../docs/terminal.js";
import { repository } from "../support/files.js";
import { cozyschema, run } from "../support/run.js";
import { shell } from "./checkout.js";
import { describeWithEngine, type Engine, startEngine } from "./engine.js";

const BUILD_MS = 900_000;
const dockerfile = readPage("Dockerfile");

test("the Dockerfile copies files that exist, and .dockerignore admits exactly those", () => {
  const copies = [...dockerfile.matchAll(/^COPY (?!--from)(.*) \S+$/gm)];
  const copied = new Set(copies.flatMap(([, sources]) => sources.split(" ")));
  expect([...copied].filter((file) => !existsSync(join(repository, file)))).toEqual([]);
  expect(new Set(readPage(".dockerignore").match(/(?<=^!).*/gm))).toEqual(copied);
});

describeWithEngine("the image, built and pushed as the manual says", () => {
  let folder: string;
  let engine: Engine;
  let image: string;

  beforeAll(async () => {
    folder = mkdtempSync(join(tmpdir(), "cozyschema-image-"));
    engine = await startEngine(folder, /NODE_IMAGE=(\S+)/.exec(dockerfile)[1]);
    const [lines] = cutAfter(block("install", "docker build"), "docker push");
    const script = lines.replaceAll("REGISTRY", engine.registry);
    await shell(repository, `PATH="${folder}/bin:$PATH"\n${script}`);
    image = /-t (\S+)/.exec(script)[1];
  }, BUILD_MS);
  afterAll(async () => {
    await engine?.stop();
    rmSync(folder, { recursive: true, force: true });
  });

  /** Runs the image with the restrictions that the chart puts on its pods. */
  const start = (flags: string[], args: string[], input?: string) =>
    run(
      engine.docker,
      ["run", "--rm", "--read-only", "--read-only-tmpfs=false", "--cap-drop=all", ...flags, image, ...args],
      { input },
    );

  test("is in the registry under the tag that the chart asks for", async () => {
    const { tags } = await (await fetch(`http://${engine.registry}/v2/cozyschema/tags/list`)).json();
    expect(tags).toEqual([/^appVersion: "?([^"\n]+)/m.exec(readPage("charts/cozyschema/Chart.yaml"))[1]]);
  });

  test("converts as the checkout does", async () => {
    const args = ["convert", "postgres", "-", "--from=v1alpha1"];
    const [input, cwd] = ["users: { amy: { password: '007' } }", join(repository, "examples")];
    const expected = await cozyschema(args, { cwd, input });
    expect(expected.stdout).toContain("name: amy");
    expect(await start(["-i", "-v", `${cwd}:/examples:ro`, "-w", "/examples"], args, input)).toMatchObject(expected);
  });

  test("serves by default, and has all that serve loads", async () => {
    expect(await start([], [])).toMatchObject({ code: 1, stderr: expect.stringContaining("kubeconfig") });
  });

  test("does not run as root, and has neither lmdb nor the development tools", async () => {
    // It prints little, because Podman may cut off a long output when the container ends.
    const script = `fs.readdirSync("node_modules")
      .flatMap((name) => (name[0] === "@" ? fs.readdirSync("node_modules/" + name).map((one) => name + "/" + one) : name))
      .concat("uid " + process.getuid())
      .join("\\n")`;
    const lines = (await start(["--entrypoint=node"], ["-p", script])).stdout.split("\n");
    expect(lines).toEqual(expect.arrayContaining(["uid 1000", "piscina"]));
    expect(lines.filter((name) => /lmdb|typescript|esbuild|react/.test(name))).toEqual([]);
  });
});
