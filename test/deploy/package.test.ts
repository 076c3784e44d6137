import { cpSync, existsSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { createKubeClient } from "../../src/kube/client.js";
import { loadKubeconfig } from "../../src/kube/kubeconfig.js";
import { block } from "../docs/pages.js";
import { cutAfter } from "../docs/terminal.js";
import { repository } from "../support/files.js";
import { startProcess } from "../support/process.js";
import { addressOf, describeInBrowser, newPage } from "../ui/browser.js";
import { commitWorkingTree, INSTALL_MS, shell, startRegistry, succeed } from "./checkout.js";

const PROGRAM = `
import { CozyschemaError, loadPackage, type Package } from "cozyschema";
import { parsePackage } from "cozyschema/core";
import { createForm } from "cozyschema/view";

const pkg: Package = await loadPackage("postgres");
// @ts-expect-error The types are not \`any\`.
export const wrong: number = pkg;
console.log(typeof pkg.convert, new CozyschemaError("usage", "").code);
console.log(typeof parsePackage, typeof createForm({ schema: { type: "object" } }).evaluate);
`;

const [PACK, INSTALL, HELP] = cutAfter(block("install", "npm pack"), "npm pack", "npm install");

let root: string;
let checkout: string;
let packed: { filename: string; files: { path: string }[] };

beforeAll(async () => {
  root = mkdtempSync(join(tmpdir(), "cozyschema-package-"));
  checkout = join(root, "checkout");
  await commitWorkingTree(checkout);
  mkdirSync(join(checkout, "dist/values"), { recursive: true });
  writeFileSync(join(checkout, "dist/values/stale.js"), "");
  [packed] = JSON.parse(await shell(checkout, PACK.replace("&& npm pack", ">&2 $& --json")));
}, INSTALL_MS);
afterAll(() => rmSync(root, { recursive: true, force: true }));

test("the package holds only what users need", () => {
  const isNeeded = (path: string) =>
    /^(package\.json|plugin\.yaml|LICENSE|README\.md|bin\/.*\.js|dist\/bundle\/.*\.js|dist\/browser\/\w[\w-]*\.(js|css|txt)|schemas\/.*\.json)$/.test(
      path,
    ) ||
    (existsSync(join(checkout, path.replace(/^dist\/(.*)\.(js|d\.ts)$/, "src/$1.ts"))) &&
      /^dist\/.*\.(js|d\.ts)$/.test(path));
  const paths = packed.files.map(({ path }) => path);
  expect(paths).toContain("dist/index.d.ts");
  expect(paths.filter((path) => !isNeeded(path))).toEqual([]);
});

test("the tarball installs a global command", { timeout: INSTALL_MS }, async () => {
  const prefix = join(root, "global");
  const settings = `npm_config_prefix=${prefix} npm_config_registry=${await startRegistry()} npm_config_offline=false`;
  await shell(checkout, `${settings} ${INSTALL}`);
  expect(await shell(root, `${prefix}/bin/${HELP}`)).toContain("convert");
});

describe.each([
  ["the tarball", () => `npm install ${join(checkout, packed.filename)}`],
  ["a git URL", () => `npm install git+${pathToFileURL(checkout)}`],
])("installed from %s", (_, installLine) => {
  let folder: string;
  const npx = (...args: string[]) => succeed(folder, "npx", "--no", "--", "cozyschema", ...args);

  beforeAll(async () => {
    folder = mkdtempSync(join(root, "user-"));
    // The lockfile adds nothing. It only makes npm choose the versions that its cache has.
    cpSync(join(repository, "package-lock.json"), join(folder, "package-lock.json"));
    writeFileSync(join(folder, "package.json"), "{}");
    await shell(folder, installLine());
    for (const part of ["api", "cozyrds"]) {
      cpSync(join(repository, "examples/postgres", part), join(folder, "postgres", part), { recursive: true });
    }
  }, INSTALL_MS);

  test("it brings none of the development tools", () => {
    expect(
      ["vitest", "typescript", "@types/node", "react", "@noble/hashes"].filter((name) =>
        existsSync(join(folder, "node_modules", name)),
      ),
    ).toEqual([]);
  });

  test("it converts and checks", async () => {
    writeFileSync(join(folder, "values.yaml"), "users:\n  app: {}\n");
    expect(await npx("convert", "postgres", "values.yaml", "--from=v1alpha1")).toContain("- name: app");
    expect(await npx("check", "postgres", "--count=20")).toContain("v1alpha1");
  });

  test("it runs dev", async () => {
    // What npx would run. Stopping npx itself would leave the server running.
    const dev = startProcess(join(folder, "node_modules/.bin/cozyschema"), ["dev", "postgres", "--port=0"], {
      cwd: folder,
    });
    try {
      await dev.waitFor("dev to be ready", () => dev.stdout().includes("Ctrl-C"));
      const client = createKubeClient(
        loadKubeconfig({ kubeconfig: join(folder, ".cozyschema/kubeconfig") }).connection,
      );
      const body = { apiVersion: "apps.cozystack.io/v1", kind: "Postgres", metadata: { name: "db" }, spec: {} };
      const path = "/apis/apps.cozystack.io/v1/namespaces/default/postgreses";
      expect((await client.request({ method: "POST", path, body })).spec.replicas).toBe(2);
    } finally {
      await dev.stop();
    }
  });

  describeInBrowser("in Chromium", () => {
    test("it serves its page", async () => {
      const ui = startProcess(join(folder, "node_modules/.bin/cozyschema"), ["ui", "postgres"], { cwd: folder });
      onTestFinished(() => ui.stop());
      const page = await newPage();
      await page.goto(await addressOf(ui));
      await page.getByText("Unchanged", { exact: true }).waitFor();
      expect(await npx("ui", "postgres", "--export=site")).toContain("index.html");
    });
  });

  test("the library imports, with types that need no other package's", async () => {
    writeFileSync(join(folder, "use.mts"), PROGRAM);
    const compilerOptions = {
      strict: true,
      module: "nodenext",
      target: "es2022",
      types: [],
      skipDefaultLibCheck: true,
    };
    writeFileSync(join(folder, "tsconfig.json"), JSON.stringify({ compilerOptions, files: ["use.mts"] }));
    await succeed(folder, process.execPath, join(repository, "node_modules/typescript/bin/tsc"));
    expect(await succeed(folder, process.execPath, "use.mjs")).toBe("function usage\nfunction function\n");
  });
});
