import type { Completable, Flag } from "./model.js";

export function fishScript(program: Completable, commands: readonly Completable[]): string {
  const first = "-n __fish_use_subcommand";
  const rules = [
    "-f",
    ...program.flags.map((flag) => `${first} ${flagRule(flag)}`),
    ...commands.flatMap(({ name, summary, flags, operands }) => {
      const inside = `-n "__cozyschema_command_is ${name}"`;
      return [
        `${first} -a ${name} -d ${quote(summary)}`,
        `${inside} ${offer(operands)}`,
        ...flags.map((flag) => `${inside} ${flagRule(flag)}`),
      ];
    }),
  ];
  return `function __cozyschema_command_is
  set -l words (commandline -opc)
  test "$words[2]" = $argv[1]
end
${rules.map((rule) => `complete -c cozyschema ${rule}\n`).join("")}`;
}

function flagRule({ names, description, value }: Flag): string {
  const forms = names.map((name) => (name.startsWith("--") ? `-l ${name.slice(2)}` : `-s ${name.slice(1)}`));
  return [...forms, ...(value === undefined ? [] : ["-r", offer(value)]), "-d", quote(description)].join(" ");
}

function offer(value: Flag["value"]): string {
  if (typeof value === "object") return `-f -a ${quote(value.join(" "))}`;
  return value === "path" ? "-F" : "-f";
}

function quote(text: string): string {
  return `'${text.replace(/['\\]/g, "\\$&")}'`;
}
