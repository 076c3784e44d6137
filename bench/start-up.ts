import { execFileSync } from "node:child_process";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { repository } from "../test/support/files.js";
import { cozyschemaBin } from "../test/support/run.js";
import { medianTimes } from "./report.js";

export async function startUpRows() {
  const dir = join(repository, "examples/postgres");
  const samples = join(dir, "api/samples/v1alpha1");
  const convert = [cozyschemaBin, "convert", dir, join(samples, readdirSync(samples)[0]), "--from=v1alpha1", "--to=v1"];
  const node = (args: string[]) => () => execFileSync(process.execPath, args, { stdio: "pipe" });
  return [
    {
      work: "`convert` on one file, against `node -e 0`",
      ...(await medianTimes(20, node(convert), node(["-e", "0"]))),
      atMost: 4,
    },
  ];
}
