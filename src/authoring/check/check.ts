import { compilePackage, type OpenPackage, readPackage } from "../../definitions/package.js";
import { canonicalJson } from "../../values/json.js";
import { formatLocation } from "../../values/errors.js";
import { withScratchFolder } from "../files/interruption.js";
import { type OldPackage, openOldPackage } from "./against/old-package.js";
import { checkCompatibility } from "./against/compatibility.js";
import { type ChartOptions, checkChart } from "./chart/check-chart.js";
import { checkDeclarations } from "./declarations.js";
import { type CheckFinding, findingFrom } from "./finding.js";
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
  const { pkg, findings } = await load(dir);
  if (pkg === undefined) return { findings, roundTrips: [], samples: 0, pkg };
  const { converter } = pkg;

  const losses = new DeclaredLosses();
  const proofs = routesOf(converter).map((route) => proveRoute(converter, route, { ...options, losses }));
  const { samples, findings: sampleFindings } = await readSamples(dir, converter);
  findings.push(
    ...proofs.flatMap((proof) => proof.findings),
    ...sampleFindings,
    ...samples.flatMap((sample) => tripSample(converter, sample, losses)),
    ...losses.unused(converter),
  );

  await withScratchFolder("cozyschema-check-", async (scratch) => {
    const { old, findings: breaking } = await compareWithRevision(pkg, options.against, scratch);
    findings.push(...breaking);
    findings.push(...(await checkChart(pkg, { ...options, samples, old, scratch })));
  });
  return {
    findings: distinct(findings),
    roundTrips: proofs.map(({ summary }) => summary),
    samples: samples.length,
    pkg,
  };
}

async function load(dir: string): Promise<Pick<CheckReport, "pkg" | "findings">> {
  const findings: CheckFinding[] = [];
  try {
    const source = await readPackage(dir);
    findings.push(...checkDeclarations(source));
    return { pkg: compilePackage(source), findings };
  } catch (error) {
    const finding = findingFrom(error, "package", { file: dir });
    const isKnown = findings.some(({ location }) => formatLocation(location) === formatLocation(finding.location));
    return { pkg: undefined, findings: isKnown && findings.some(isError) ? findings : [...findings, finding] };
  }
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

export function isError({ severity }: CheckFinding): boolean {
  return severity === "error";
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
