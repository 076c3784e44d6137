import type { OpenPackage } from "../../definitions/package.js";
import { canonicalJson } from "../../values/json.js";
import { formatLocation } from "../../errors/errors.js";
import { checkCrd } from "../crd/check-crd.js";
import { withScratchFolder } from "../files/interruption.js";
import { checkViews } from "../views/check-views.js";
import { readViewTexts } from "../views/read-views.js";
import { type OldPackage, openOldPackage } from "./against/old-package.js";
import { checkCompatibility } from "./against/compatibility.js";
import type { ManifestSummary } from "./against/manifest-proof.js";
import { checkChartDefaults } from "./chart/chart-defaults.js";
import { type RenderOptions, checkBuild } from "./chart/check-build.js";
import { checkChartFiles, checkFitsCozystack, type FileOptions } from "./chart/check-files.js";
import { runCheck, type CheckFinding, findingFrom, isError } from "./finding.js";
import { loadForCheck } from "./load.js";
import { Progress } from "./progress.js";
import { DeclaredLosses } from "./round-trip/declared-losses.js";
import { proveLaws } from "./round-trip/laws.js";
import { proveRoute, type RouteSummary } from "./round-trip/prove.js";
import { routesOf, type TripRoute } from "./round-trip/route.js";
import { type Sample, tripSample } from "./round-trip/trip-sample.js";
import { readSamples } from "./samples.js";
import { checkOldReads } from "./chart/old-reads.js";
import { checkTemplateReads } from "./template-reads.js";

export interface CheckOptions extends RenderOptions, FileOptions {
  /** How many values to generate for each version. */
  count: number;
  seed: number;
  /** A git revision to compare with. */
  against?: string | undefined;
  progress?: Progress;
}

export interface CheckReport {
  findings: CheckFinding[];
  roundTrips: RouteSummary[];
  samples: number;
  /** Present when charts were compared. */
  manifests?: ManifestSummary | undefined;
  /** Absent when the package does not load, which is one of the findings. */
  pkg: OpenPackage | undefined;
}

/** Finds all that is wrong with a package. It changes no file of it. */
export async function checkPackage(dir: string, options: CheckOptions): Promise<CheckReport> {
  const { pkg, broken, findings } = await loadForCheck(dir);
  if (pkg === undefined) return { findings, roundTrips: [], samples: 0, pkg };
  const { converter } = pkg;
  const routes = routesOf(converter).filter(({ start, via }) => !broken.has(start.name) && !broken.has(via.name));

  const losses = new DeclaredLosses();
  const { progress = new Progress() } = options;
  progress.expect(routes.length * options.count);
  const proofs = routes.map((route) => proveRoute(converter, route, { ...options, losses, progress }));
  const { samples, findings: sampleFindings } = await readSamples(dir, converter);
  const conversions = routes.filter(({ start, owner }) => start === owner);
  // Where a round trip fails, what the laws would show follows from that.
  const isSound = ({ owner }: TripRoute): boolean =>
    !proofs.some((proof, index) => routes[index]?.owner === owner && proof.findings.some(isError));
  findings.push(
    ...(await checkFitsCozystack(pkg, options)),
    ...conversions.flatMap(({ owner }) => checkTemplateReads(converter, owner)),
    ...proofs.flatMap((proof) => proof.findings),
    ...conversions.filter(isSound).flatMap((route) => proveLaws(converter, route, options)),
    ...sampleFindings,
    ...samples.flatMap((sample) => tripSample(sample, { converter, routes, losses })),
    ...losses.unused(routes),
    ...(await checkChartFiles(pkg, options)),
    ...(await runCheck("view", dir, async () => checkViews(pkg, await readViewTexts(dir), options))),
  );

  // Nothing can be built from a broken version, so there is nothing to render or compare either.
  const isWhole = broken.size === 0;
  const built = isWhole ? await buildAndCompare(pkg, dir, { ...options, samples, progress }) : undefined;
  return {
    findings: distinctFindings([...findings, ...(built?.findings ?? [])]),
    roundTrips: proofs.map(({ summary }) => summary),
    samples: samples.length,
    manifests: built?.manifests,
    pkg: isWhole ? pkg : undefined,
  };
}

/** The checks that need files of their own: the built package, and with `against` the one at that revision. */
function buildAndCompare(
  pkg: OpenPackage,
  dir: string,
  options: CheckOptions & { samples: Sample[]; progress: Progress },
): Promise<Pick<CheckReport, "findings" | "manifests">> {
  return withScratchFolder("cozyschema-check-", async (scratch) => {
    const { old, findings: breaking } = await compareWithRevision(pkg, options.against, scratch);
    const built = await checkBuild(pkg, { ...options, old, scratch });
    const findings = [
      ...breaking,
      ...(await runCheck("chart-defaults", dir, () => checkChartDefaults(pkg, old))),
      ...(await runCheck("old-shape", dir, () => checkOldReads(pkg, old?.converter.storageVersion))),
      ...(await checkCrd(pkg, { old, scratch })),
      ...built.findings,
    ];
    return { findings, manifests: built.manifests };
  });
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
function distinctFindings(findings: readonly CheckFinding[]): CheckFinding[] {
  const byText = new Map<string, CheckFinding>();
  for (const finding of findings) {
    const text = canonicalJson([
      formatLocation(finding.location),
      finding.message,
      finding.rule === "manifests" ? (finding.input ?? null) : null,
    ]);
    if (!byText.has(text)) byText.set(text, finding);
  }
  return [...byText.values()];
}
