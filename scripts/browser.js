// Bundles what runs in a browser into dist/browser: `cozyschema/core` and `cozyschema/view`, the page of
// `cozyschema ui`, and the site that it exports. It does nothing if no file that went into the last build has changed.
import { existsSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { build } from "esbuild";

const OUT = "dist/browser";
const STAMP = join(OUT, ".inputs.json");

const stampOf = (files) =>
  JSON.stringify(files.map((file) => [file, statSync(file, { throwIfNoEntry: false })?.mtimeMs]));

function isFresh() {
  if (!existsSync(STAMP)) return false;
  const stamp = readFileSync(STAMP, "utf8");
  return stamp === stampOf(JSON.parse(stamp).map(([file]) => file));
}

const browserHost = {
  name: "browser-host",
  setup(bundler) {
    bundler.onResolve({ filter: /^(\.\.?\/)+host\/index\.js$/ }, () => ({ path: resolve("src/host/browser.ts") }));
  },
};

const shared = {
  outdir: OUT,
  bundle: true,
  minify: true,
  platform: "browser",
  target: "es2023",
  jsx: "automatic",
  define: { "process.env.NODE_ENV": '"production"' },
  plugins: [browserHost],
  legalComments: "none",
  metafile: true,
  logLevel: "warning",
};

/** The libraries are in our files now, so their licences must come along. */
function licencesOf(inputs) {
  const folders = new Set(inputs.flatMap((file) => /^.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(file) ?? []));
  const texts = [...folders].sort().map((folder) => {
    const { name, version, license } = JSON.parse(readFileSync(join(folder, "package.json"), "utf8"));
    const file = readdirSync(folder).find((entry) => /^licen[cs]e/i.test(entry));
    return `${name} ${version} (${license})\n\n${file ? readFileSync(join(folder, file), "utf8").trim() : ""}\n`;
  });
  return texts.join(`\n${"-".repeat(80)}\n\n`);
}

if (!isFresh()) {
  rmSync(OUT, { recursive: true, force: true });
  const results = await Promise.all([
    build({ ...shared, entryPoints: ["src/core.ts", "src/view.ts"], format: "esm", splitting: true }),
    // Classic scripts, unlike modules, also load from a file: URL.
    build({
      ...shared,
      entryPoints: { page: "src/ui/page/main.tsx", worker: "src/ui/page/worker.ts", site: "src/ui/page/site/main.tsx" },
      format: "iife",
    }),
  ]);
  const inputs = [...new Set(results.flatMap(({ metafile }) => Object.keys(metafile.inputs)))];
  const outputs = results.flatMap(({ metafile }) => Object.keys(metafile.outputs));
  writeFileSync(join(OUT, "licenses.txt"), licencesOf(inputs));
  const own = inputs.filter((file) => !file.includes("node_modules/"));
  writeFileSync(STAMP, stampOf([...own, ...outputs, "package-lock.json", "scripts/browser.js"]));
}
