import { formatLocation } from "../../values/errors.js";
import { stringifyJson } from "../../values/json.js";
import type { Values } from "../../values/value.js";
import type { CheckReport } from "./check.js";
import { type CheckFinding, isError } from "./finding.js";

export function reportAsText(report: CheckReport): string {
  const findings = report.findings.map((finding) => {
    const head = `${formatLocation(finding.location)}: ${finding.severity}: ${finding.message} [${finding.rule}]`;
    return `${[head, ...detailsOf(finding)].join("\n    ")}\n`;
  });
  return [...findings, summaryOf(report)].join("\n");
}

/** Workflow commands, which GitHub Actions shows beside the lines of a pull request. */
export function reportAsAnnotations(report: CheckReport): string {
  const escape = (text: string, marks: RegExp): string => text.replace(marks, (mark) => encodeURIComponent(mark));
  const annotations = report.findings.map((finding) => {
    const { file, line, column } = finding.location;
    const properties = Object.entries({ file, line, col: column, title: `cozyschema ${finding.rule}` })
      .filter(([, value]) => value !== undefined)
      .map(([name, value]) => `${name}=${escape(String(value), /[%\r\n:,]/g)}`);
    const message = [finding.message, ...detailsOf(finding)].join("\n");
    return `::${finding.severity} ${properties.join(",")}::${escape(message, /[%\r\n]/g)}`;
  });
  return [...annotations, verdictOf(report)].join("\n");
}

export function reportAsJson({ findings, roundTrips, samples }: CheckReport): Values {
  return {
    passed: !findings.some(isError),
    findings: findings.map(({ severity, rule, location: { file, line, column }, message, field, input, details }) => {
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
      return Object.fromEntries(
        Object.entries(all).flatMap(([key, value]) => (value === undefined ? [] : [[key, value]])),
      );
    }),
    roundTrips: roundTrips.map((summary) => ({ ...summary })),
    samples,
  };
}

function detailsOf({ input, details = [] }: CheckFinding): string[] {
  return [...(input === undefined ? [] : [`smallest input: ${stringifyJson(input)}`]), ...details];
}

function summaryOf(report: CheckReport): string {
  const trips = report.roundTrips.map(({ from, via, values, onlyInNewer }) => {
    const extra = onlyInNewer.length === 0 ? "" : `; beyond what ${via} can show: ${onlyInNewer.join(", ")}`;
    return `${from} -> ${via} -> ${from}: ${count(values, "value")}${extra}`;
  });
  return [...trips, verdictOf(report)].join("\n");
}

function verdictOf({ findings, samples }: CheckReport): string {
  const errors = findings.filter(isError).length;
  const counts = [count(samples, "sample"), count(errors, "error"), count(findings.length - errors, "warning")];
  return `${errors === 0 ? "Passed" : "Failed"}: ${counts.join(", ")}`;
}

function count(number: number, noun: string): string {
  return `${number} ${noun}${number === 1 ? "" : "s"}`;
}
