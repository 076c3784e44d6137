import { type Completable, type Flag, shellQuote } from "./model.js";

/** Can be sourced, or saved as `_cozyschema` in a folder of `fpath`. */
export function zshScript(program: Completable, commands: readonly Completable[]): string {
  return `#compdef cozyschema
_cozyschema() {
  if ((CURRENT == 2)); then
    if [[ $PREFIX == -* ]]; then ${argumentsCall(program)}; return; fi
    local -a names=(${commands.map(({ name, summary }) => shellQuote(`${name}:${summary}`)).join(" ")})
    _describe command names
    return
  fi
  shift words
  ((CURRENT--))
  case $words[1] in
${commands.map((command) => `    ${command.name}) ${argumentsCall(command)} ;;`).join("\n")}
  esac
}
if [[ $funcstack[1] == _cozyschema ]]; then _cozyschema "$@"; else compdef _cozyschema cozyschema; fi
`;
}

function argumentsCall({ flags, operands }: Completable): string {
  const specs = flags.flatMap(({ names, description, value }) =>
    names.map((name) => {
      const joiner = value !== undefined && name.startsWith("--") ? "=" : "";
      return `*${name}${joiner}[${description.replace(/[\\[\]]/g, "\\$&")}]${action(value)}`;
    }),
  );
  if (operands !== undefined) specs.push(`*${action(operands)}`);
  return ["_arguments", ...specs.map(shellQuote)].join(" \\\n      ");
}

function action(value: Flag["value"]): string {
  if (value === undefined) return "";
  if (value === "path") return ":path:_files";
  return value === "text" ? ":value: " : `:value:(${value.join(" ")})`;
}
