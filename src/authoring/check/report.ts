import { formatLocation } from "../../errors/errors.js";
import { stringifyJson } from "../../values/json.js";
import type { Values } from "../../values/value.js";
import { unicodeEscape } from "../show.js";
import type { ManifestSummary } from "./against/manifest-proof.js";
import type { PackageReport } from "./check-project.js";
import { type CheckFinding, isError } from "./finding.js";

const UNTRIED = "in no input that rendered";
const MAX_NAMED = 8;
const MAX_INPUT_LENGTH = 600;

/** One run of `check`. */
export interface CheckOutcome {
  reports: readonly PackageReport[];
  /** Whether several packages or a folder of them were asked for, however many there were. */
  isSeveral: boolean;
  /** Whether a warning fails the check. */
  isStrict: boolean;
}

export function hasPassed({ reports, isStrict }: Pick<CheckOutcome, "reports" | "isStrict">): boolean {
  return !reports.some(({ findings }) => findings.some((finding) => isStrict || isError(finding)));
}

export function reportAsText(outcome: CheckOutcome): string {
  const findings = outcome.reports.flatMap((report) => report.findings.map((finding) => `${findingAsText(finding)}\n`));
  const summary = outcome.isSeveral ? tableOf(outcome) : outcome.reports.flatMap(summaryOf);
  return [...findings, ...summary, verdictOf(outcome)].join("\n");
}

/** Workflow commands, which GitHub Actions shows beside the lines of a pull request. */
export function reportAsAnnotations(outcome: CheckOutcome): string {
  const escape = (text: string, marks: RegExp): string => text.replace(marks, (mark) => encodeURIComponent(mark));
  const findings = outcome.reports.flatMap((report) => report.findings);
  const annotations = findings.map((finding) => {
    const { file, line, column } = finding.location;
    const properties = Object.entries({ file, line, col: column, title: `cozyschema ${finding.rule}` })
      .filter(([, value]) => value !== undefined)
      .map(([name, value]) => `${name}=${escape(String(value), /[%\r\n:,]/g)}`);
    const message = [finding.message, ...detailLines(finding)].join("\n");
    return `::${finding.severity} ${properties.join(",")}::${escape(message, /[%\r\n]/g)}`;
  });
  return [...annotations, verdictOf(outcome)].join("\n");
}

export function reportAsJson(outcome: CheckOutcome): Values {
  const asJson = (report: PackageReport): Values => ({
    passed: hasPassed({ ...outcome, reports: [report] }),
    ...(report.isSkipped && { skipped: true }),
    findings: report.findings.map(findingAsJson),
    roundTrips: report.roundTrips.map((summary) => ({ ...summary })),
    samples: report.samples,
    ...(report.manifests && { manifests: { ...report.manifests } }),
  });
  const [only] = outcome.reports;
  if (only && !outcome.isSeveral) return asJson(only);
  const packages = outcome.reports.map((report) => ({ dir: report.dir, ...asJson(report) }));
  return { passed: hasPassed(outcome), packages };
}

/** A test suite for each package, with a test case for each finding and one for the package as a whole. */
export function reportAsJunit({ reports, isStrict }: CheckOutcome): string {
  const fails = (finding: CheckFinding): boolean => isStrict || isError(finding);
  const suites = reports.flatMap((report) => {
    const suite = xml(report.dir);
    const testCase = (name: string, content: string): string =>
      `    <testcase classname="${suite}" name="${xml(name)}">${content}</testcase>`;
    const output = (text: string): string => `<system-out>${xml(text)}</system-out>`;
    const cases = report.findings.map((finding) => {
      const failure = `<failure type="${finding.rule}" message="${xml(finding.message)}">${xml(findingAsText(finding))}</failure>`;
      return testCase(`${finding.rule}: ${finding.message}`, fails(finding) ? failure : output(findingAsText(finding)));
    });
    cases.push(testCase("check", report.isSkipped ? "<skipped/>" : output(summaryOf(report).join("\n"))));
    const failures = report.findings.filter(fails).length;
    const counts = `tests="${cases.length}" failures="${failures}" skipped="${Number(report.isSkipped)}"`;
    return [`  <testsuite name="${suite}" ${counts}>`, ...cases, "  </testsuite>"];
  });
  const head = ['<?xml version="1.0" encoding="UTF-8"?>', '<testsuites name="cozyschema check">'];
  return [...head, ...suites, "</testsuites>"].join("\n");
}

/** XML 1.0 has no way to write most control characters, so those are spelled out as in JSON. */
function xml(text: string): string {
  return text
    .replace(/[^\P{Cc}\n\t]|[\p{Cs}\ufffe\uffff]/gu, unicodeEscape)
    .replace(/[&<>"\n\t]/g, (character) => `&#${character.charCodeAt(0)};`);
}

function findingAsJson({ severity, rule, location, message, field, input, details }: CheckFinding): Values {
  const { file, line, column } = location;
  const all = {
    severity,
    rule,
    file,
    line,
    column,
    message,
    field,
    input,
    details: details?.length ? details : undefined,
  };
  return Object.fromEntries(Object.entries(all).flatMap(([key, value]) => (value === undefined ? [] : [[key, value]])));
}

function findingAsText(finding: CheckFinding): string {
  const head = `${formatLocation(finding.location)}: ${finding.severity}: ${finding.message} [${finding.rule}]`;
  return [head, ...detailLines(finding)].join("\n    ");
}

function detailLines({ input, details = [] }: CheckFinding): string[] {
  if (input === undefined) return details;
  const text = stringifyJson(input);
  const shown = text.length > MAX_INPUT_LENGTH ? `${text.slice(0, MAX_INPUT_LENGTH)}... (-o json has all of it)` : text;
  return [`smallest input: ${shown}`, ...details];
}

function summaryOf({ roundTrips, manifests, isSkipped }: PackageReport): string[] {
  if (isSkipped) return ["Skipped, as nothing has changed"];
  const trips = roundTrips.map(({ from, via, values, onlyInNewer }) => {
    const extra = onlyInNewer.length === 0 ? "" : `; beyond what ${via} can show: ${onlyInNewer.join(", ")}`;
    return `${from} -> ${via} -> ${from}: ${countOf(values, "value")}${extra}`;
  });
  if (manifests === undefined) return trips;
  return [
    ...trips,
    `manifests against ${manifests.against}: ${comparedOf(manifests)}`,
    ...listOfNames(UNTRIED, manifests.untried),
    ...listOfNames("partly random, and compared apart from that", manifests.random),
  ];
}

function listOfNames(title: string, names: readonly string[] = []): string[] {
  const more = names.length > MAX_NAMED ? `, and ${names.length - MAX_NAMED} more` : "";
  return names.length === 0 ? [] : [`    ${title}: ${names.slice(0, MAX_NAMED).join(", ")}${more}`];
}

function comparedOf({ compared, refused, isExhausted }: ManifestSummary): string {
  const notes = [...(isExhausted ? ["the schema allows no more"] : []), ...(refused > 0 ? [`${refused} refused`] : [])];
  return `${countOf(compared, "input")} compared${notes.length === 0 ? "" : ` (${notes.join("; ")})`}`;
}

function tableOf(outcome: CheckOutcome): string[] {
  const width = Math.max(...outcome.reports.map(({ dir }) => dir.length));
  return outcome.reports.flatMap((report) => {
    const { dir, findings, roundTrips, manifests, isSkipped } = report;
    const errors = findings.filter(isError).length;
    const values = roundTrips.reduce((sum, trip) => sum + trip.values, 0);
    const facts = [
      isSkipped && "unchanged",
      values > 0 && countOf(values, "round trip"),
      manifests && comparedOf(manifests),
      errors > 0 && countOf(errors, "error"),
      findings.length > errors && countOf(findings.length - errors, "warning"),
    ];
    const success = isSkipped ? "skipped" : "passed";
    const verdict = hasPassed({ ...outcome, reports: [report] }) ? success : "FAILED";
    const row = `${verdict.padEnd(7)}  ${dir.padEnd(width)}  ${facts.filter(Boolean).join(", ")}`.trimEnd();
    return [row, ...listOfNames(UNTRIED, manifests?.untried)];
  });
}

function verdictOf(outcome: CheckOutcome): string {
  const { reports, isSeveral } = outcome;
  const findings = reports.flatMap((report) => report.findings);
  const errors = findings.filter(isError).length;
  const samples = reports.reduce((sum, report) => sum + report.samples, 0);
  const counts = [
    ...(isSeveral ? [countOf(reports.length, "package")] : []),
    countOf(samples, "sample"),
    countOf(errors, "error"),
    countOf(findings.length - errors, "warning"),
  ];
  return `${hasPassed(outcome) ? "Passed" : "Failed"}: ${counts.join(", ")}`;
}

function countOf(number: number, noun: string): string {
  return `${number} ${noun}${number === 1 ? "" : "s"}`;
}
