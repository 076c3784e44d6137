import { CozyschemaError } from "../../errors/errors.js";
import { runProgram } from "../check/program.js";
import { type InputFile, inputOfText } from "./input.js";

/** Runs the Helm that started us as its plugin, or else the one on PATH, and gives what it prints. */
export async function runHelm(args: readonly string[]): Promise<string> {
  const { succeeded, stdout, stderr } = await runProgram(process.env.HELM_BIN ?? "helm", args);
  if (succeeded) return stdout;
  throw new CozyschemaError("program", `helm ${args[0]} failed: ${stderr.trim().replace(/^Error: /m, "")}`);
}

/** The values that an installed release was given. As a plugin, we inherit Helm's choice of cluster and namespace. */
export async function readReleaseValues(name: string, namespace: string | undefined): Promise<InputFile> {
  const flags = namespace === undefined ? [] : [`--namespace=${namespace}`];
  const text = await runHelm(["get", "values", "--output=yaml", ...flags, "--", name]);
  return inputOfText(`<release ${name}>`, text.trim() === "null" ? "{}\n" : text);
}
