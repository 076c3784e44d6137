import { existsSync } from "node:fs";
import { cp, writeFile } from "node:fs/promises";
import { basename, join } from "node:path";
import { list } from "tar";
import { listSchemaFiles } from "../../definitions/package.js";
import { isMissing } from "../../definitions/text-file.js";
import { CozyschemaError } from "../../errors/errors.js";
import type { CheckFinding } from "../check/finding.js";
import { runProgram } from "../check/program.js";
import { withScratchFolder } from "../files/interruption.js";

const BARE_CHART = "apiVersion: v2\nname: chart\nversion: 1.0.0\n";

/** Users convert with the packaged chart, so api/ must be in it. Helm's rules are its own, so it is asked. */
export async function checkHelmignore(dir: string): Promise<CheckFinding[]> {
  const file = join(dir, ".helmignore");
  if (!existsSync(file)) return [];
  const finding = { rule: "standalone", location: { file } } as const;
  try {
    const packed = await packedFiles(dir);
    const missing = (await listSchemaFiles(dir))
      .map((path) => `api/${basename(path)}`)
      .filter((path) => !packed.has(path));
    if (missing.length === 0) return [];
    const message = `this keeps ${missing.join(", ")} out of the packaged chart, which users need to convert their values`;
    return [{ ...finding, severity: "error", message }];
  } catch (error) {
    if (!(error instanceof CozyschemaError)) throw error;
    return [
      { ...finding, severity: isMissing(error.cause) ? "warning" : "error", message: `not checked: ${error.detail}` },
    ];
  }
}

/** Packages api/ alone, since the whole chart would need its dependencies. */
function packedFiles(dir: string): Promise<Set<string>> {
  return withScratchFolder("cozyschema-package-", async (scratch) => {
    const chart = join(scratch, "chart");
    for (const name of ["api", ".helmignore"])
      await cp(join(dir, name), join(chart, name), { recursive: true, dereference: true });
    await writeFile(join(chart, "Chart.yaml"), BARE_CHART);
    const { succeeded, stderr } = await runProgram("helm", ["package", `--destination=${scratch}`, "--", chart]);
    if (!succeeded) throw new CozyschemaError("program", `helm package failed: ${stderr.trim()}`);
    const paths = new Set<string>();
    await list({
      file: join(scratch, "chart-1.0.0.tgz"),
      onReadEntry: ({ path }) => paths.add(path.slice("chart/".length)),
    });
    return paths;
  });
}
