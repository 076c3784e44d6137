import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { commands } from "../../src/cli/commands.js";
import { repository } from "../support/files.js";
import { cozyschema } from "../support/run.js";

// The built program, because commands are loaded by the names of their compiled files.
const { createProgram } = await import(join(repository, "dist/cli/program.js"));
const program = await createProgram(() => true);
const manual = readFileSync(join(repository, "docs/cli.md"), "utf8");

test("every file in commands/ is a command", () => {
  const files = readdirSync(join(repository, "src/cli/commands"));
  expect(commands.map(({ name }) => `${name}.ts`).sort()).toEqual(files.sort());
});

describe.each(commands.map(({ name }) => name))("%s", (name) => {
  const command = program.commands.find((candidate) => candidate.name() === name);
  const flags = command.options.flatMap(({ short, long }) => [short ?? [], long].flat());
  const flagsIn = (text: string) => text.match(/(?<=[\s`])--?[A-Za-z][\w-]*/g) ?? [];

  test("has help with examples that use only its flags", () => {
    let help = "";
    command.configureOutput({ writeOut: (text) => (help += text) }).outputHelp();
    const examples = help.split("\nExamples:\n")[1].trimEnd().split("\n");
    for (const example of examples) {
      expect(example).toContain(`cozyschema ${name}`);
      expect(flags).toEqual(expect.arrayContaining(flagsIn(example.split("|")[0])));
    }
  });

  test("is in the manual, with every flag and no other", () => {
    const section = manual.split(/^#+ /m).find((text) => new RegExp(`^\`${name}[ \`]`).test(text));
    const shared = /the\s+cluster\s+flags/.test(section) ? flagsIn(/The cluster flags are.*/.exec(manual)[0]) : [];
    expect([...flagsIn(section), ...shared]).toEqual(expect.arrayContaining(flags));
    expect(flagsIn(section).filter((flag) => flag.startsWith("--") && !flags.includes(flag))).toEqual([]);
  });
});

test.each([[[]], [["help"]], [["--help"]]])("%j lists the commands", async (args) => {
  const { code, stdout, stderr } = await cozyschema(args);
  expect({ code, stderr }).toEqual({ code: 0, stderr: "" });
  for (const { name, summary } of commands) expect(stdout).toMatch(new RegExp(`  ${name} +${summary.slice(0, 20)}`));
});

test("help takes a command, and --version prints the package's", async () => {
  expect((await cozyschema(["help", "convert"])).stdout).toContain("--in-place");
  const { version } = JSON.parse(readFileSync(join(repository, "package.json"), "utf8"));
  expect(await cozyschema(["--version"])).toEqual({ code: 0, stdout: `${version}\n`, stderr: "" });
});

test.each([
  ["covert", "Did you mean convert?"],
  ["help covert", "Did you mean convert?"],
  ["convert a b --in-plcae", "Did you mean --in-place?"],
  ["convert a b -o jsno", 'did you mean "json"?'],
  ["convert a", 'name the files to convert, or a release with --release\nSee "cozyschema convert --help".'],
  ["diff a --write", '--write needs --suggest\nSee "cozyschema diff --help".'],
  ["-n shop status", "flags go after the command: cozyschema status -n"],
  ["completion csh", "bash, zsh, fish"],
  ["\x1b[2J", "unknown command '\\u001b[2J'"],
])("%j is a usage error", async (line, advice) => {
  expect(await cozyschema(line.split(" "))).toEqual({ code: 2, stdout: "", stderr: expect.stringContaining(advice) });
});
