import { cpSync, existsSync, mkdirSync, mkdtempSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { createKubeClient } from "../../src/kube/client.js";
import { loadKubeconfig } from "../../src/kube/kubeconfig.js";
import { repository } from "../support/files.js";
import { startProcess } from "../support/process.js";
import { run } from "../support/run.js";

// These tests run the real npm, offline. It takes the dependencies from its cache, where `npm ci` has put them.
const env = {
  npm_config_offline: "true",
  npm_config_audit: "false",
  npm_config_update_notifier: "false",
};

/** An install from git installs the development tools and compiles everything. */
const INSTALL_MS = 600_000;

const PROGRAM = `
import { CozyschemaError, loadPackage, type Package } from "cozyschema";

const pkg: Package = await loadPackage("postgres");
// @ts-expect-error The types are not \`any\`.
export const wrong: number = pkg;
console.log(typeof pkg.convert, new CozyschemaError("usage", "").code);
`;

let root: string;
let checkout: string;
let packed: { filename: string; files: { path: string }[] };

async function succeed(cwd: string, program: string, ...args: string[]) {
  const { code, stdout, stderr } = await run(program, args, { cwd, env });
  expect(code, stdout + stderr).toBe(0);
  return stdout;
}

beforeAll(async () => {
  root = mkdtempSync(join(tmpdir(), "cozyschema-package-"));
  checkout = join(root, "checkout");
  const listed = await succeed(repository, "git", "ls-files", "-z", "--cached", "--others", "--exclude-standard");
  for (const file of listed.split("\0").filter((name) => name !== "" && existsSync(join(repository, name)))) {
    cpSync(join(repository, file), join(checkout, file));
  }
  await succeed(checkout, "git", "init");
  await succeed(checkout, "git", "add", ".");
  const settings = ["user.name=test", "user.email=test@example.org", "commit.gpgsign=false"];
  await succeed(checkout, "git", ...settings.flatMap((setting) => ["-c", setting]), "commit", "-qm", "Start");

  symlinkSync(join(repository, "node_modules"), join(checkout, "node_modules"));
  mkdirSync(join(checkout, "dist/values"), { recursive: true });
  writeFileSync(join(checkout, "dist/values/stale.js"), "");
  [packed] = JSON.parse(await succeed(checkout, "npm", "pack", "--json"));
});
afterAll(() => rmSync(root, { recursive: true, force: true }));

test("the package holds only what users need", () => {
  const isNeeded = (path: string) =>
    /^(package\.json|LICENSE|README\.md|bin\/.*\.js|dist\/bundle\/.*\.js|schemas\/.*\.json)$/.test(path) ||
    (existsSync(join(checkout, path.replace(/^dist\/(.*)\.(js|d\.ts)$/, "src/$1.ts"))) &&
      /^dist\/.*\.(js|d\.ts)$/.test(path));
  const paths = packed.files.map(({ path }) => path);
  expect(paths).toContain("dist/index.d.ts");
  expect(paths.filter((path) => !isNeeded(path))).toEqual([]);
});

describe.each([
  ["the tarball", () => join(checkout, packed.filename)],
  ["a git URL", () => `git+${pathToFileURL(checkout)}`],
])("installed from %s", (_, source) => {
  let folder: string;
  const npx = (...args: string[]) => succeed(folder, "npx", "--no", "--", "cozyschema", ...args);

  beforeAll(async () => {
    folder = mkdtempSync(join(root, "user-"));
    // The lockfile adds nothing. It only makes npm choose the versions that its cache has.
    cpSync(join(repository, "package-lock.json"), join(folder, "package-lock.json"));
    writeFileSync(join(folder, "package.json"), "{}");
    await succeed(folder, "npm", "install", "--prefix=.", source());
    for (const part of ["api", "cozyrds"]) {
      cpSync(join(repository, "examples/postgres", part), join(folder, "postgres", part), { recursive: true });
    }
  }, INSTALL_MS);

  test("it brings none of the development tools", () => {
    expect(
      ["vitest", "typescript", "@types/node"].filter((name) => existsSync(join(folder, "node_modules", name))),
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
    expect(await succeed(folder, process.execPath, "use.mjs")).toBe("function usage\n");
  });
});
