// Compiles src/ into dist/. Only what changed is compiled again, so running it twice costs little.
import { spawnSync } from "node:child_process";
import { existsSync, readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

process.chdir(fileURLToPath(new URL("..", import.meta.url)));

const compiler = "node_modules/typescript/bin/tsc";
if (!existsSync(compiler)) {
  // npm also runs this script after `npm ci --omit=dev`, which must not fail.
  if (process.env.npm_lifecycle_event === "prepare" && ["ci", "install"].includes(process.env.npm_command))
    process.exit();
  console.error("TypeScript is not installed; run npm ci.");
  process.exit(1);
}

// tsc never removes the output of a source that is gone, and it would end up in the package.
for (const file of existsSync("dist") ? readdirSync("dist", { recursive: true }) : []) {
  if (file.startsWith("browser")) continue;
  const source = join("src", file.replace(/\.(d\.ts|js)$/, ".ts"));
  if (file !== ".tsbuildinfo" && !existsSync(source)) rmSync(join("dist", file), { recursive: true, force: true });
}

process.exitCode = spawnSync(process.execPath, [compiler], { stdio: "inherit" }).status ?? 1;
if (process.exitCode === 0) await Promise.all([import("./bundle.js"), import("./browser.js")]);
