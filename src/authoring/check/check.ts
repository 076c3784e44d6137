import type { OpenPackage } from "../../definitions/package.js";
import { canonicalJson } from "../../values/json.js";
import { formatLocation } from "../../values/errors.js";
import { withScratchFolder } from "../files/interruption.js";
import { type OldPackage, openOldPackage } from "./against/old-package.js";
import { checkCompatibility } from "./against/compatibility.js";
import { type ChartOptions, checkBuild } from "./chart/check-build.js";
import { checkChartFiles } from "./chart/check-files.js";
import { type CheckFinding, findingFrom } from "./finding.js";
import { loadPackage } from "./load.js";
import { DeclaredLosses } from "./round-trip/declared-losses.js";
import { proveRoute, type RouteSummary } from "./round-trip/prove.js";
import { routesOf } from "./round-trip/routes.js";
import { readSamples, tripSample } from "./samples.js";

export interface CheckOptions extends ChartOptions {
  /** How many values to generate for each version. */
  count: number;
  seed: number;
  /** A git revision to compare with. */
  against?: string | undefined;
}

export interface CheckReport {
  findings: CheckFinding[];
  roundTrips: RouteSummary[];
  samples: number;
  /** Absent when the package does not load, which is one of the findings. */
  pkg: OpenPackage | undefined;
}

/** Finds all that is wrong with a package. It changes no file of it. */
export async function checkPackage(dir: string, options: CheckOptions): Promise<CheckReport> {
  const { pkg, broken, findings } = await loadPackage(dir);
  if (pkg === undefined) return { findings, roundTrips: [], samples: 0, pkg };
  const { converter } = pkg;
  const routes = routesOf(converter).filter(({ start, via }) => !broken.has(start.name) && !broken.has(via.name));

  const losses = new DeclaredLosses();
  const proofs = routes.map((route) => proveRoute(converter, route, { ...options, losses }));
  const { samples, findings: sampleFindings } = await readSamples(dir, converter);
  findings.push(
    ...proofs.flatMap((proof) => proof.findings),
    ...sampleFindings,
    ...samples.flatMap((sample) => tripSample(sample, { converter, routes, losses })),
    ...losses.unused(routes),
    ...(await checkChartFiles(pkg, options)),
  );

  // Nothing can be built from a broken version, so there is nothing to render or compare either.
  if (broken.size === 0) {
    await withScratchFolder("cozyschema-check-", async (scratch) => {
      const { old, findings: breaking } = await compareWithRevision(pkg, options.against, scratch);
      findings.push(...breaking, ...(await checkBuild(pkg, { ...options, samples, old, scratch })));
    });
  }
  return {
    findings: distinct(findings),
    roundTrips: proofs.map(({ summary }) => summary),
    samples: samples.length,
    pkg: broken.size === 0 ? pkg : undefined,
  };
}

async function compareWithRevision(
  pkg: OpenPackage,
  ref: string | undefined,
  scratch: string,
): Promise<{ old?: OldPackage; findings: CheckFinding[] }> {
  if (ref === undefined) return { findings: [] };
  const location = { file: pkg.dir };
  try {
    const old = await openOldPackage(pkg, ref, scratch);
    if (old) return { old, findings: checkCompatibility(old.converter, pkg.converter, ref) };
    const message = `there was no package here at ${ref}, so there is nothing to compare`;
    return { findings: [{ severity: "warning", rule: "breaking", location, message }] };
  } catch (error) {
    return { findings: [findingFrom(error, "breaking", location)] };
  }
}

/** A template that fails does so on the way there and on the way back. */
function distinct(findings: readonly CheckFinding[]): CheckFinding[] {
  const byText = new Map<string, CheckFinding>();
  for (const finding of findings) {
    const text = canonicalJson([formatLocation(finding.location), finding.message]);
    if (!byText.has(text)) byText.set(text, finding);
  }
  return [...byText.values()];
}
