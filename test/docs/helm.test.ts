// The examples that need the built command line, helm or kubectl, and no cluster.
import { existsSync } from "node:fs";
import { join } from "node:path";
import ts from "typescript";
import { describe, expect, onTestFinished, test } from "vitest";
import { parseValues } from "../../src/index.js";
import { chartFile, twoVersions, versionFile } from "../authoring/packages.js";
import { boolean, integer, list, map, object, string } from "../conversion/build.js";
import { repository, scratchFolder } from "../support/files.js";
import { describeWith, findOnPath } from "../support/programs.js";
import { block, examplesOf, readPage } from "./pages.js";
import { CERTIFICATE, cozystackCheckout, listOf, OVERVIEW, plainChart, RECIPES, within } from "./packages.js";
import { cutAfter, openTerminal, type Terminal } from "./terminal.js";

const COMMIT = "git init -q; git add .; git commit -qm Commit; git update-ref refs/remotes/origin/main HEAD";

/** The same commands, with fewer values for `check` to try. */
const briefly = (script: string) =>
  script.replaceAll("cozyschema check", "$& --count 50").replaceAll("--against", "--renders 2 $&");

function terminalWith(files: Record<string, string> = {}) {
  const terminal = openTerminal(scratchFolder());
  terminal.write(files);
  return terminal;
}

function startInTest(terminal: Terminal, line: string) {
  const running = terminal.start(line);
  onTestFinished(() => running.stop());
  return running;
}

/** A terminal in which the tutorial has been followed until the shop has two versions. */
async function afterTutorial() {
  const terminal = terminalWith();
  const steps = examplesOf("docs/tutorial.md", "sh").map(({ code }) => code);
  const proof = steps.findIndex((step) => step.includes("cozyschema check"));
  await terminal.run(`${steps.slice(0, proof).join("")}git update-ref refs/remotes/origin/main HEAD`);
  return terminal;
}

/** Fails on any finding of `check` but that of a package which was never built. */
async function expectToPassCheck(packages: Record<string, Record<string, string>>) {
  const files = Object.entries(packages).map(([name, files]) => within(`packages/${name}`, files));
  const output = await terminalWith(Object.assign({}, ...files)).run("cozyschema check packages --count 200 -o json");
  const report = JSON.parse(output);
  const findings = (report.packages ?? [report]).flatMap(({ findings }) => findings);
  expect(findings.filter(({ rule }) => rule !== "stale")).toEqual([]);
}

describeWith(["helm", "kubectl"], "the manual", () => {
  describe("conversions", () => {
    // conversion/recipes.test.ts compares what each gives with the values that it shows.
    test("every recipe passes check, as rules and as templates", async () => {
      const packages = {};
      for (const [name, { older, newer, recipe, templates }] of Object.entries(RECIPES)) {
        const { rules, tightened = [] } = parseValues(recipe);
        packages[name] = twoVersions(older, newer, { rules, tightened });
        if (templates) packages[`${name}-templates`] = twoVersions(older, newer, parseValues(templates));
      }
      await expectToPassCheck(packages);
    });

    test("so do the ApplicationSchemas, the declarations and the longer lists of rules", async () => {
      const convertingTo = (older: string, newer) => ({
        "api/v1alpha1.yaml": older.replace(/name: \w+/, "name: shop"),
        "api/v1.yaml": versionFile("v1", object(newer), { storage: true }),
      });
      const replicas = { ...integer, default: 2 };
      const users = (more) => ({ users: list(object({ name: string, ...more }, { required: ["name"] })) });
      const conversionOf = (text: string) => parseValues(text).conversion;
      await expectToPassCheck({
        rename: convertingTo(block("conversions", "kind: ApplicationSchema"), { volumeSize: string, replicas }),
        format: convertingTo(block("package-format", "kind: ApplicationSchema"), { replicas }),
        stored: {
          "api/v1alpha1.yaml": block("stored-formats", "kind: ApplicationSchema"),
          "api/views/v1alpha1.yaml": block("stored-formats", "kind: ApplicationView"),
          "cozyschema.yaml": block("stored-formats", "# cozyschema.yaml"),
        },
        loss: twoVersions(users({ shell: string }), users({}), conversionOf(block("check", "losses:"))),
        stricter: twoVersions(
          { owner: string },
          { owner: { ...string, maxLength: 63 } },
          conversionOf(block("check", "tightened:")),
        ),
        overview: twoVersions(OVERVIEW.older, OVERVIEW.newer, conversionOf(block("rules", "conversion:"))),
      });
    });

    test("so does cert-manager's conversion", async () => {
      const terminal = terminalWith({ "crd.yaml": JSON.stringify(CERTIFICATE) });
      await terminal.run("cozyschema init certificate --crd crd.yaml");
      const conversion = block("crds", "spec.uriSANs").replace(/^(?=.)/gm, "  ");
      terminal.edit("certificate/api/v1alpha2.yaml", /$/, conversion);
      await terminal.run("cozyschema build certificate && cozyschema check certificate --count 200 --strict");
    });

    test("the editor's schema is where the comment says, for a chart at the top of a project", () => {
      const path = block("package-format", "yaml-language-server").split("=")[1].trim();
      const installed = join("project/postgres/api", path);
      expect(existsSync(installed.replace("project/node_modules/cozyschema", repository))).toBe(true);
    });
  });

  describe("a chart's author", () => {
    test("adopts a chart, and gives it views", async () => {
      const terminal = terminalWith(within("postgres", plainChart("postgres")));
      await terminal.run(block("package-format", "cozyschema init"));
      const [draft, ui, build] = cutAfter(block("views", "cozyschema view"), "view ", "ui ");
      await terminal.run(draft);
      const page = startInTest(terminal, ui);
      await page.waitFor("the page's address", () => page.output().includes("http://127.0.0.1:"));
      await terminal.run(build);
      expect(parseValues(terminal.read("postgres/cozyrds/postgres.yaml")).spec.application.views).toHaveLength(1);
    });

    test("checks the view of the example, and meets its guard", async () => {
      const terminal = terminalWith({ "examples/postgres/api/views/v1.yaml": block("views", "kind: ApplicationView") });
      await terminal.run("cozyschema build examples/postgres");
      expect(await terminal.run(briefly(block("cli", "cozyschema check")))).toContain("0 errors, 0 warnings");
      const refusal = await terminal.run("helm template examples/postgres", { exitCode: 1 });
      expect(refusal).toContain(block("package-format", "execution error"));
    });

    test("changes a package", async () => {
      const terminal = terminalWith({ "tenants/shop.yaml": "_version: v1\nexternal: true\n" });
      const [bump, edit, rest] = cutAfter(block("changing-a-package", "cozyschema bump"), "bump", "$EDITOR");
      await terminal.run(`cp -R examples/postgres .\n${bump}`);
      const rename = "perl -pi -e s/external/exposed/";
      await terminal.run(`EDITOR="${rename}"\n${edit}`);
      await terminal.run(`cd postgres; ${rename} values.yaml templates/service.yaml api/views/v2.yaml`);
      await terminal.run(briefly(rest));
      expect(terminal.read("tenants/shop.yaml")).toBe("_version: v2\nexposed: true\n");
    });

    test("reads a diff, a draft and upgrade notes", async () => {
      const user = { password: string };
      const older = { size: string, users: map(object(user)), memoryGB: integer, running: boolean };
      const newer = { volume: object({ size: string }), users: listOf(user), memoryMB: integer };
      const terminal = terminalWith(twoVersions(older, newer));
      expect(await terminal.run("cozyschema diff .")).toContain(block("changing-a-package", "BREAKING"));
      const draft = await terminal.run("cozyschema diff . --suggest");
      expect(draft.replace(/^ {2}/gm, "")).toContain(block("changing-a-package", "# TODO"));

      const notes = await terminal.run("cozyschema diff . --suggest --write\ncozyschema diff . --markdown");
      const unpadded = (markdown: string) => markdown.replace(/ +/g, " ").replace(/-+/g, "-");
      expect(unpadded(notes)).toContain(unpadded(block("changing-a-package", "Moved or changed")));
    });

    test("is told by check what a mistake loses, and how the manifests differ", async () => {
      const terminal = await afterTutorial();
      const check = block("check", "# a package");
      const rules = terminal.read("shop/api/v1alpha1.yaml");
      terminal.edit("shop/api/v1alpha1.yaml", /.*move: replicas.*\n/, "");
      await terminal.run("cozyschema build shop");
      expect(await terminal.run(check, { exitCode: 1 })).toBe(block("check", "[round-trip]"));

      terminal.write({ "shop/api/v1alpha1.yaml": rules });
      terminal.edit("shop/templates/settings.yaml", ".Values.servers", ".Values.replicas");
      const manifests = await terminal.run(briefly(block("check", "--against")), { exitCode: 1 });
      expect(manifests).toContain(block("check", "[manifests]"));
    });

    test("runs check as an action", async () => {
      const terminal = terminalWith(within("shop", plainChart("shop")));
      const [, { with: inputs }] = parseValues(`steps:\n${block("check", "uses:")}`).steps;
      const { env, run } = parseValues(readPage("action.yml")).runs.steps.at(-1);
      const variables = Object.entries(env).map(([name, from]) => `${name}=${inputs[/inputs\.(\w+)/.exec(from)[1]]}`);
      await terminal.run(`cozyschema init shop; cozyschema build shop; ${COMMIT}`);
      await terminal.run([`GITHUB_ACTION_PATH="${repository}"`, ...variables, run].join("\n"));
    });

    test("adopts and checks many packages, with shared settings", async () => {
      const terminal = terminalWith({
        ...within("charts/cache", plainChart("cache")),
        ...within("charts/queue", plainChart("queue")),
        ...within("charts/shop", plainChart("shop")),
        "cozyschema.yaml": block("many-packages", "releaseName"),
        "ci/shop-platform.yaml": "_namespace: {}\n",
      });
      const [adopt, verify] = cutAfter(block("many-packages", "cozyschema init"), "# Commit");
      await terminal.run(`${adopt}${COMMIT}`);
      expect(terminal.read("api/v1alpha1/shop/types.go")).toContain("package shop");
      terminal.edit("charts/cache/templates/settings.yaml", /^/, "# A comment.\n");
      terminal.edit("charts/shop/templates/settings.yaml", "volume:", "disk:");
      const output = await terminal.run(verify, { exitCode: 1 });
      expect(output).toContain(block("many-packages", "FAILED"));
      expect(output).toContain("ConfigMap/shop data");
    });

    test("changes a standalone chart, whose users then convert their values", async () => {
      const terminal = terminalWith({ ...within("shop", plainChart("shop")), "shop/ci/large.yaml": "size: 20Gi\n" });
      const [start, rest] = cutAfter(block("standalone-charts", "--standalone"), "# Rename");
      await terminal.run(`${COMMIT}\n${start}`);
      for (const file of ["api/v1.yaml", "values.yaml", "templates/settings.yaml"]) {
        terminal.edit(`shop/${file}`, /\bsize\b/g, "disk");
      }
      await terminal.run(`${briefly(rest)}mkdir example && mv shop example`);
      expect(terminal.read("example/shop/ci/large.yaml")).toContain("disk: 20Gi");

      terminal.write({ "values.yaml": "# Sized for the spring sale.\nsize: 20Gi\n" });
      const refusal = await terminal.run("helm template example/shop -f values.yaml", { exitCode: 1 });
      expect(refusal).toContain(block("standalone-charts", "execution error"));
      const diff = await terminal.run(block("converting-values", "--dry-run"));
      expect(diff).toContain(block("converting-values", "spring sale"));
      await terminal.run("helm template example/shop -f values.yaml");

      terminal.write({ "base.yaml": "size: 1Gi\n", "prod.yaml": "size: 2Gi\n" });
      await terminal.run(block("converting-values", "--layered"));
      expect(terminal.read("prod.yaml")).toBe("disk: 2Gi\n");
    });

    test("generates TypeScript types that the example compiles with", async () => {
      const terminal = terminalWith({ "use.ts": block("validation", "function idOf") });
      await terminal.run(block("validation", "cozyschema types"));
      const options = { strict: true, types: [], lib: ["lib.es5.d.ts"], skipLibCheck: true };
      const program = ts.createProgram([join(terminal.cwd, "use.ts")], options);
      expect(ts.getPreEmitDiagnostics(program).map(({ messageText }) => messageText)).toEqual([]);
    });

    // authoring/go-types.test.ts compiles them, with the page's Go example.
    test("generates Go types", async () => {
      const terminal = terminalWith();
      await terminal.run(block("go-types", "cozyschema types"));
      expect(terminal.read("v1/types.go")).toMatch(/^package v1$[^]*^type Postgres struct/m);
      for (const [, name] of block("go-types", "AddToScheme").matchAll(/\bv1\.(\w+)/g)) {
        expect(terminal.read("v1/types.go")).toMatch(new RegExp(`^(type |func |var |\\t)${name}\\b`, "m"));
      }
    });

    test("opens the page, and exports a site", async () => {
      const terminal = terminalWith();
      const page = startInTest(terminal, block("ui", "prints an address"));
      await page.waitFor("the page's address", () => page.output().includes("http://127.0.0.1:"));
      await terminal.run(block("ui", "--export"));
      expect(terminal.read("site/index.html")).toContain("<script");
    });

    test("serves the example with no cluster, and the credentials have the format that is shown", async () => {
      const terminal = terminalWith();
      const [serve, use] = cutAfter(block("api", "cozyschema dev"), "cozyschema dev");
      const dev = startInTest(terminal, serve);
      await dev.waitFor("dev to be ready", () => dev.stdout().includes("Ctrl-C"));
      expect(await terminal.run(use)).toContain("maxConnections: 200");
      const { format, ...secrets } = JSON.parse(block("stored-formats", "authority"));
      const anyTexts = Object.fromEntries(Object.keys(secrets).map((key) => [key, expect.any(String)]));
      expect(JSON.parse(terminal.read(".cozyschema/credentials.json"))).toEqual({ format, ...anyTexts });
    });

    const [bash, zsh, fish] = cutAfter(block("cli", "cozyschema completion"), "bash", "zsh");
    for (const [shell, script, shown] of [
      ["bash", `${bash}complete -p cozyschema`, "cozyschema"],
      ["zsh", `autoload -U compinit; compinit -u\n${zsh}echo $_comps[cozyschema]`, "_cozyschema"],
      ["fish", `mkdir -p ~/.config/fish/completions\n${fish}fish -c 'complete -C "cozyschema conv"'`, "convert"],
    ]) {
      if (!findOnPath(shell)) console.warn(`SKIPPED completion in ${shell}: it is not on PATH`);
      test.runIf(findOnPath(shell))(`sets up completion in ${shell}`, async () => {
        const terminal = terminalWith({ script });
        expect(await terminal.run(`${shell} script`)).toContain(shown);
      });
    }
  });

  describe("Cozystack's maintainers", () => {
    const inPostgres = (script: string) => `cd packages/apps/postgres\n${script}`;
    /** Applies a diff of the recipe `generate`, and gives our commands in it. */
    function patchMakefile(terminal: Terminal, diff: string) {
      const before = diff.replace(/^\+.*\n/gm, "").replace(/^./gm, "");
      const after = diff.replace(/^-.*\n/gm, "").replace(/^./gm, "");
      terminal.edit("packages/apps/postgres/Makefile", before, after);
      return after.match(/cozyschema .*/g).join("\n");
    }

    test("adopt a checkout, remove the generator, and take Postgres to v1", async () => {
      const terminal = terminalWith(cozystackCheckout.before);
      await terminal.run(`rm -r examples && ${COMMIT}\n${briefly(block("cozystack-maintainers", "init . --guard"))}`);
      await terminal.run(`${block("cozystack-maintainers", "--cozystack")}${COMMIT}`);
      await terminal.run(block("cozystack-maintainers", "-o github"));
      await terminal.run(inPostgres(patchMakefile(terminal, block("cozystack-maintainers", "-	cozyvalues-gen"))));

      await terminal.run(`${COMMIT}\n${block("cozystack-maintainers", "cozyschema bump")}`);
      const conversion = block("cozystack-maintainers", "conversion:").replace(/^(?=.)/gm, "  ");
      terminal.edit("packages/apps/postgres/api/v1alpha1.yaml", /$/, conversion);
      terminal.write(cozystackCheckout.after);
      await terminal.run(inPostgres(briefly(block("cozystack-maintainers", "--strict"))));
      expect(terminal.read("api/apps/v1/postgresql/types.go")).toContain("Admins");
      expect(terminal.read("packages/system/postgres-rd/cozyrds/postgres-versions.yaml")).toContain("rules");
    });

    test("or keep the generator", async () => {
      const terminal = terminalWith(cozystackCheckout.before);
      await terminal.run("cozyschema init packages/apps/postgres");
      terminal.write({ "packages/apps/postgres/values.schema.json": JSON.stringify(object({ added: string })) });
      await terminal.run(inPostgres(patchMakefile(terminal, block("cozystack-maintainers", "--import"))));
      expect(terminal.read("packages/apps/postgres/api/v1alpha1.yaml")).toContain("added");
    });
  });

  test("the stored ApplicationVersions is what build writes", async () => {
    const terminal = terminalWith(
      twoVersions({ size: string }, { disk: string }, { rules: [{ move: "size", to: "disk" }] }),
    );
    terminal.write({ "Chart.yaml": chartFile() });
    await terminal.run("cozyschema build . --cozystack");
    const shown = parseValues(block("stored-formats", "kind: ApplicationVersions"));
    expect(parseValues(terminal.read("cozyrds/shop-versions.yaml"))).toEqual(shown);
  });
});
