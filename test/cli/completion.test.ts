import { beforeAll, expect, test } from "vitest";
import { cozyschema, run } from "../support/run.js";

let script: string;
beforeAll(async () => {
  script = (await cozyschema(["completion", "bash"])).stdout;
});

/** What bash is offered for a line, split as it splits one. Given "paths", bash goes on to offer those itself. */
async function complete(line: string) {
  const probe = `${script}
    fallback=paths
    compopt() { fallback=; }
    COMP_WORDS=(cozyschema "$@") COMP_CWORD=$#
    $(complete -p cozyschema | sed 's/.*-F //')
    echo \${COMPREPLY[*]:-$fallback}`;
  const { stdout, stderr } = await run("bash", ["-c", probe, "bash", ...line.split(" ")]);
  expect(stderr).toBe("");
  return stdout.trim();
}

test.each([
  ["co", "convert components completion"],
  ["--v", "--version"],
  ["convert --in", "--in-place"],
  ["serve --take", "--take-over"],
  ["tree -o ", "text json mermaid dot"],
  ["tree --output = m", "mermaid"],
  ["convert --output =", "yaml json"],
  ["completion ", "bash zsh fish"],
  ["convert --in-place ", "paths"],
  ["status --kubeconfig ", "paths"],
  ["status -n ", ""],
])("bash completes %j to %j", async (line, offered) => {
  expect(await complete(line)).toBe(offered);
});

test.each([
  ["zsh", "'*--output=[output format]:value:(text json mermaid dot)'"],
  ["fish", `"__cozyschema_command_is tree" -s o -l output -r -f -a 'text json mermaid dot'`],
])("the script for %s has each command's flags and their choices", async (shell, rule) => {
  expect((await cozyschema(["completion", shell])).stdout).toContain(rule);
});
