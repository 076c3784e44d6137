import { readDefinition } from "../../../definitions/definition-file.js";
import type { OpenPackage } from "../../../definitions/package.js";
import { chooseGuard } from "../../build/chart-files.js";
import { readChart } from "../../chart.js";
import { attempt, type CheckFinding } from "../finding.js";
import { checkOtherCharts } from "./other-charts.js";
import { checkValuesFile } from "./values-file.js";

/** What can be told from the files of a package's chart, if it has one, and of the charts around it. */
export function checkChartFiles(
  pkg: OpenPackage,
  options: { definition?: string | undefined },
): Promise<CheckFinding[]> {
  return attempt("package", pkg.dir, async () => {
    const chart = pkg.crdFile === undefined ? await readChart(pkg.dir) : undefined;
    if (chart === undefined) return [];
    const guard = chooseGuard(pkg);
    return [
      ...checkLegacyDefault(pkg),
      ...(await attempt("values-file", pkg.dir, () => checkValuesFile(pkg.dir, pkg.converter))),
      ...(await attempt("package", pkg.dir, async () =>
        guard ? checkOtherCharts(chart, guard, await readDefinition(pkg, options.definition)) : [],
      )),
    ];
  });
}

function checkLegacyDefault({ converter, versions: [oldest] }: OpenPackage): CheckFinding[] {
  if (converter.legacyDefault !== undefined || oldest === undefined) return [];
  const message = "no version has legacyDefault: true, so a release with no _version cannot be read";
  return [{ severity: "warning", rule: "package", location: oldest.locate(["version"]), message }];
}
