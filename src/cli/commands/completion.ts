import { Argument, type Command } from "commander";
import { bashScript } from "../completion/bash.js";
import { fishScript } from "../completion/fish.js";
import { describeCommand } from "../completion/model.js";
import { zshScript } from "../completion/zsh.js";
import { addExamples } from "../flags.js";
import { print } from "../output.js";
import { createProgram } from "../program.js";

const scripts = { bash: bashScript, zsh: zshScript, fish: fishScript };

export function configure(command: Command): void {
  command
    .addArgument(new Argument("<shell>", "the shell").choices(Object.keys(scripts)))
    .action(async (shell: keyof typeof scripts) => {
      const program = await createProgram(() => true);
      print(scripts[shell](describeCommand(program), program.commands.map(describeCommand)));
    });
  addExamples(
    command,
    'eval "$(cozyschema completion bash)"',
    "source <(cozyschema completion zsh)",
    "cozyschema completion fish > ~/.config/fish/completions/cozyschema.fish",
  );
}
