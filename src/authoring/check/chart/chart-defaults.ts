import { chartDefaultsFor, valuesFileOf } from "../../../conversion/chart/defaults.js";
import type { OpenPackage } from "../../../definitions/package.js";
import { differences } from "../../../values/differences.js";
import { stringifyJson } from "../../../values/json.js";
import { formatPattern } from "../../../values/path-pattern.js";
import { valueAt } from "../../../values/path.js";
import { readChart, readValuesFile } from "../../chart.js";
import { show } from "../../show.js";
import type { OldPackage } from "../against/old-package.js";
import { shortened } from "../against/render-comparison.js";
import type { CheckFinding } from "../finding.js";

/** Migration works out what a release was running with from its version's defaults, so those must be the chart's. */
export async function checkChartDefaults(pkg: OpenPackage, old: OldPackage | undefined): Promise<CheckFinding[]> {
  if (pkg.crdFile !== undefined) return [];
  return old === undefined ? missingChartDefaults(pkg) : compareWithOldFile(pkg, old);
}

async function compareWithOldFile({ converter }: OpenPackage, old: OldPackage): Promise<CheckFinding[]> {
  const outgoing = converter.versions.find(({ name, storage }) => name === old.converter.storageVersion && !storage);
  if (outgoing === undefined || (await readChart(old.dir)) === undefined) return [];
  const needed = chartDefaultsFor(outgoing.compiled, (await readValuesFile(old.dir)).values);
  const inFile = valuesFileOf(outgoing.compiled, needed);
  const lines = differences(outgoing.defaults, inFile).map((path) => {
    const assumed = valueAt(outgoing.defaults, ...path);
    const real = valueAt(inFile, ...path);
    return `${formatPattern(path)}: ${show(assumed)} in ${outgoing.name}, and ${show(real)} in that file`;
  });
  if (lines.length === 0) return [];
  return [
    {
      severity: "error",
      rule: "chart-defaults",
      location: outgoing.locate(["chartDefaults"]),
      message: `the defaults of ${outgoing.name} are not those of values.yaml at ${old.ref}, so a migration could change what runs`,
      details: [...shortened(lines), `Give ${outgoing.name} this: chartDefaults: ${stringifyJson(needed ?? {})}`],
    },
  ];
}

/** If values.yaml says more than the storage version's schema, it most likely said more than the earlier ones too. */
function missingChartDefaults({ converter }: OpenPackage): CheckFinding[] {
  if (converter.version(converter.storageVersion).chartDefaults === undefined) return [];
  const bare = converter.versions.filter(({ chartDefaults }) => chartDefaults === undefined);
  return bare.map(({ name, locate }) => ({
    severity: "warning",
    rule: "chart-defaults",
    location: locate(["version"]),
    message:
      `values.yaml says more than the defaults of ${converter.storageVersion}, but ${name} has no chartDefaults; ` +
      "--against a revision that stored it shows what they must be, and `chartDefaults: {}` says that there are none",
  }));
}
