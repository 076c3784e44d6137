import { readFileSync } from "node:fs";
import { join } from "node:path";

/** What programs and scripts can rely on in a built checkout: its exports, and its commands with their flags. */
export async function readSurface(checkout: string) {
  const library = await import(join(checkout, "dist/index.js"));
  const { createProgram } = await import(join(checkout, "dist/cli/program.js"));
  const program = await createProgram(() => true);
  const index = readFileSync(join(checkout, "src/index.ts"), "utf8");
  const listed = [...index.matchAll(/^export (?:type )?\{([^}]*)\}/gm)].flatMap(([, names]) => names.match(/\w+/g));
  return {
    entryPoints: Object.keys(JSON.parse(readFileSync(join(checkout, "package.json"), "utf8")).exports),
    exports: Object.keys(library),
    types: listed.filter((name) => name !== "type" && !(name in library)),
    commands: Object.fromEntries([program, ...program.commands].map((one) => [one.name(), describeCommand(one)])),
  };
}

function describeCommand({ registeredArguments, options }) {
  const mandatory = options.filter((option) => option.mandatory).map(({ long }) => long);
  const operands = registeredArguments.filter(({ required }) => required).length;
  const takesAnyNumber = registeredArguments.some(({ variadic }) => variadic);
  return {
    needs: { operands, flags: mandatory },
    mostOperands: takesAnyNumber ? "any" : registeredArguments.length,
    flags: options.flatMap(spellingsOf),
  };
}

/** Every way to pass a flag, such as `-o json`, `--output json` and `--port VALUE`. */
function spellingsOf({ short, long, required, argChoices }) {
  const values = argChoices ?? (required ? ["VALUE"] : [""]);
  return [short, long].filter(Boolean).flatMap((name) => values.map((value) => `${name} ${value}`.trim()));
}
