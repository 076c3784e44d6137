import { type Completable, type Flag, shellQuote } from "./model.js";

/** Works in bash 3.2, and without the bash-completion package. When it offers nothing, bash offers paths. */
export function bashScript(program: Completable, commands: readonly Completable[]): string {
  const first = { ...program, operands: commands.map(({ name }) => name) };
  return `_cozyschema() {
  local word=\${COMP_WORDS[COMP_CWORD]} flag=\${COMP_WORDS[COMP_CWORD-1]} command= words=
  # Bash splits --flag=value into three words.
  if [[ $word == = ]]; then word=; elif [[ $flag == = ]]; then flag=\${COMP_WORDS[COMP_CWORD-2]}; fi
  if ((COMP_CWORD > 1)); then command=\${COMP_WORDS[1]}; fi
  case $command in
${[branch("", first), ...commands.map((command) => branch(command.name, command))].join("\n")}
  esac
  COMPREPLY=($(compgen -W "$words" -- "$word"))
}
complete -o default -F _cozyschema cozyschema
`;
}

function branch(name: string, { flags, operands }: Completable): string {
  const valued = flags.filter(({ value }) => value !== undefined);
  const names = flags.flatMap((flag) => flag.names);
  return [
    `    ${shellQuote(name)})`,
    "      case $flag in",
    ...valued.map((flag) => `        ${flag.names.join("|")}) ${offer(flag.value)} ;;`),
    `        *) if [[ $word == -* ]]; then ${offer(names)}; else ${offer(operands)}; fi ;;`,
    "      esac ;;",
  ].join("\n");
}

function offer(value: Flag["value"]): string {
  if (value === "path") return "words=";
  const words = typeof value === "object" ? value : [];
  return `words=${shellQuote(words.join(" "))}; compopt +o default 2>/dev/null`;
}
