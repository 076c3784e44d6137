import { assertFitsCozystack } from "../../../definitions/application-versions.js";
import { readDefinition } from "../../../definitions/definition-file.js";
import type { OpenPackage } from "../../../definitions/package.js";
import { stringAt } from "../../../values/path.js";
import { chooseGuard } from "../../build/chart-files.js";
import { readChart } from "../../chart.js";
import { checkStandalone } from "../../standalone/check-standalone.js";
import { runCheck, type CheckFinding } from "../finding.js";
import { checkOldShapes } from "./old-shape.js";
import { OtherCharts } from "./other-charts.js";
import { checkUnitTests } from "./unit-tests.js";
import { checkValuesFile } from "./values-file.js";

export interface FileOptions {
  definition?: string | undefined;
  /** Shared by the packages of one run. */
  otherCharts?: OtherCharts;
}

/** What can be told from the files of a package's chart, if it has one, and of the charts around it. */
export function checkChartFiles(pkg: OpenPackage, options: FileOptions): Promise<CheckFinding[]> {
  return runCheck("package", pkg.dir, async () => {
    const chart = pkg.crdFile === undefined ? await readChart(pkg.dir) : undefined;
    if (chart === undefined) return [];
    // The guard of a standalone chart lets values through that have no _version.
    const guard = pkg.mode === "standalone" ? undefined : chooseGuard(pkg);
    const { otherCharts = new OtherCharts() } = options;
    return [
      ...checkLegacyDefault(pkg),
      ...(await runCheck("values-file", pkg.dir, () => checkValuesFile(pkg.dir, pkg.converter))),
      ...(await runCheck("package", pkg.dir, async () =>
        guard ? otherCharts.check(chart, guard, await readDefinition(pkg, options.definition)) : [],
      )),
      ...(await runCheck("unit-test", pkg.dir, () => checkUnitTests(pkg, guard))),
      ...(await runCheck("old-shape", pkg.dir, () => checkOldShapes(pkg))),
      ...(pkg.mode === "standalone" ? await runCheck("standalone", pkg.dir, () => checkStandalone(pkg)) : []),
    ];
  });
}

/** What a live Cozystack demands of a kind, with or without a chart. */
export function checkFitsCozystack(pkg: OpenPackage, options: FileOptions): Promise<CheckFinding[]> {
  return runCheck("package", pkg.dir, async () => {
    if (pkg.mode !== "cozystack") return [];
    const kind = stringAt(await readDefinition(pkg, options.definition), "spec", "application", "kind");
    assertFitsCozystack(kind ?? "", pkg.versions);
    return [];
  });
}

function checkLegacyDefault({ converter, versions: [oldest] }: OpenPackage): CheckFinding[] {
  if (converter.legacyDefault !== undefined || oldest === undefined) return [];
  const message = "no version has legacyDefault: true, so a release with no _version cannot be read";
  return [{ severity: "warning", rule: "package", location: oldest.locate(["version"]), message }];
}
