import { cpSync, mkdirSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import { expect } from "vitest";
import { formatYaml } from "../../src/authoring/files/format-yaml.js";
import { repository, scratchFolder } from "../support/files.js";
import { programPath } from "../support/programs.js";
import { run } from "../support/run.js";

export const example = join(repository, "examples/postgres");

export const object = (properties, more = {}) => ({ type: "object", properties, ...more });

export function versionFile(version: string, schema, more = {}) {
  const spec = { version, schema, ...more };
  return formatYaml({ apiVersion: "cozystack.io/v1", kind: "ApplicationSchema", metadata: { name: "shop" }, spec });
}

/** The api/ folder of a package that goes from v1alpha1 to v1, given the properties of each. */
export function twoVersions(older, newer, conversion?) {
  return {
    "api/v1alpha1.yaml": versionFile("v1alpha1", object(older), {
      legacyDefault: true,
      ...(conversion && { conversion }),
    }),
    "api/v1.yaml": versionFile("v1", object(newer), { storage: true }),
  };
}

export const chartFile = (name = "shop") => `apiVersion: v2\nname: ${name}\nversion: 1.2.3 # Set by the release job.\n`;

export function write(dir: string, files: Record<string, string>) {
  for (const [name, text] of Object.entries(files)) {
    mkdirSync(dirname(join(dir, name)), { recursive: true });
    writeFileSync(join(dir, name), text);
  }
  return dir;
}

/** A package with no neighbours, since `check` looks at the charts beside it. */
export const scratchPackage = (files: Record<string, string>) => write(join(scratchFolder(), "shop"), files);

export function copyOf(dir: string) {
  const copy = join(scratchFolder(), "copy");
  cpSync(dir, copy, { recursive: true });
  return copy;
}

export function contentsOf(dir: string) {
  const names = readdirSync(dir, { recursive: true }).filter((name) => statSync(join(dir, name)).isFile());
  return Object.fromEntries(names.map((name) => [name, readFileSync(join(dir, name), "utf8")]));
}

export const withHelm = () => ({ PATH: dirname(programPath("helm")) + delimiter + process.env.PATH });

export const helmTemplate = (dir: string, values: string) =>
  run(programPath("helm"), ["template", "release", dir, "--values", "-"], { input: values });

export async function commitAll(dir: string) {
  const identity = ["-c", "user.name=Test", "-c", "user.email=test@example.com", "-c", "commit.gpgsign=false"];
  for (const args of [
    ["init", "-q"],
    ["add", "."],
    [...identity, "commit", "-qm", "Release"],
  ]) {
    expect(await run("git", args, { cwd: dir })).toMatchObject({ code: 0 });
  }
}
