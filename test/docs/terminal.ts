import { chmodSync, cpSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import { expect } from "vitest";
import { write } from "../authoring/packages.js";
import { repository } from "../support/files.js";
import { startProcess } from "../support/process.js";
import { programPath } from "../support/programs.js";
import { cozyschemaBin, run } from "../support/run.js";

export type Terminal = ReturnType<typeof openTerminal>;

/** A reader's shell in `folder`, with a home of its own, cozyschema installed, and a copy of the examples at hand. */
export function openTerminal(folder: string) {
  const [home, cwd] = [join(folder, "home"), join(folder, "work")];
  write(home, {
    "bin/cozyschema": `#!/bin/sh\nexec "${process.execPath}" "${cozyschemaBin}" "$@"\n`,
    ".gitconfig": "[user]\nname = Test\nemail = test@example.com\n",
  });
  chmodSync(join(home, "bin/cozyschema"), 0o755);
  mkdirSync(join(home, "lib/node_modules"), { recursive: true });
  symlinkSync(repository, join(home, "lib/node_modules/cozyschema"));
  cpSync(join(repository, "examples"), join(cwd, "examples"), { recursive: true });
  const programs = [join(home, "bin"), dirname(programPath("kubectl")), dirname(programPath("helm"))];
  const env = {
    HOME: home,
    PATH: [...programs, process.env.PATH].join(delimiter),
    KUBECONFIG: join(home, ".kube/config"),
    XDG_CACHE_HOME: join(home, ".cache"),
    XDG_CONFIG_HOME: join(home, ".config"),
    XDG_DATA_HOME: join(home, ".local/share"),
    npm_config_prefix: home,
  };
  const read = (file: string) => readFileSync(join(cwd, file), "utf8");

  return {
    home,
    cwd,
    read,
    write: (files: Record<string, string>) => write(cwd, files),
    /** Does what the manual leaves to the reader's editor. */
    edit(file: string, from: string | RegExp, to: string) {
      expect(read(file)).toMatch(from);
      writeFileSync(join(cwd, file), read(file).replace(from, to));
    },
    /** Runs lines until one fails, and gives all that they printed. */
    async run(script: string, { exitCode = 0 } = {}) {
      const { code, stdout } = await run("bash", ["-eo", "pipefail", "-c", `exec 2>&1\n${script}`], { cwd, env });
      expect(code, `${script}\n${stdout}`).toBe(exitCode);
      return stdout;
    },
    /** Starts a command that runs until it is stopped. */
    start: (line: string) => startProcess("bash", ["-c", `exec ${line}`], { cwd, env }),
  };
}

/** Cuts a script after each line that holds one of the texts, so that a test can act in between. */
export function cutAfter(script: string, ...texts: string[]): string[] {
  if (texts.length === 0) return [script];
  expect(script).toContain(texts[0]);
  const end = script.indexOf("\n", script.indexOf(texts[0])) + 1;
  return [script.slice(0, end), ...cutAfter(script.slice(end), ...texts.slice(1))];
}
