import type { Converter } from "../../../conversion/types.js";
import { descendants } from "../../../schema/node.js";
import { formatLocation } from "../../../values/errors.js";
import { canonicalJson } from "../../../values/json.js";
import { formatPath } from "../../../values/path.js";
import type { Values } from "../../../values/value.js";
import type { CheckFinding } from "../finding.js";
import { ValueGenerator } from "../generate/generator.js";
import { hintsFor } from "../generate/hints.js";
import { Random } from "../generate/random.js";
import type { DeclaredLosses } from "./declared-losses.js";
import { describeFault, faultDetails } from "./describe.js";
import { severityOf } from "./routes.js";
import { shrink } from "./shrink.js";
import { type Fault, makeTrip, type Route } from "./trip.js";

/** A schema whose rules defeat the generator this often in a row is given up on. */
const MOST_MISSES = 20;
/** How often one kind of failure is shrunk in search of a cause that is not declared. */
const MOST_DECLARED_CAUSES = 10;

interface ProofOptions {
  count: number;
  seed: number;
  losses: DeclaredLosses;
}

export interface RouteSummary {
  from: string;
  via: string;
  /** How many values made the trip. */
  values: number;
  /** Fields that did not come back because only the newer version can express them. */
  onlyInNewer: string[];
}

/** Sends generated values round a route, and reports each kind of fault once, with the smallest values that show it. */
export function proveRoute(
  converter: Converter,
  route: Route,
  { count, seed, losses }: ProofOptions,
): { summary: RouteSummary; findings: CheckFinding[] } {
  const { start, via, owner } = route;
  const hints = hintsFor(
    [owner.conversion.to ?? "", owner.conversion.from ?? ""],
    start.compiled.root,
    via.compiled.root,
  );
  const generator = new ValueGenerator(start.compiled, hints, new Random(seed));
  const findings = new Map<string, CheckFinding>();
  const timesShrunk = new Map<string, number>();
  const onlyInNewer = new Set<string>();

  const investigate = (input: Values, kind: string, severity: CheckFinding["severity"]): void => {
    const isSought = (fault: Fault): boolean => kindOf(fault) === kind && !losses.covers(route, fault);
    const smallest = shrink(input, {
      root: start.compiled.root,
      scalarsOf: (node) => generator.scalarsOf(node),
      stillFails: (values) =>
        start.compiled.admit(values).errors.length === 0 && makeTrip(converter, route, values).faults.some(isSought),
    });
    const trip = makeTrip(converter, route, smallest);
    const fault = trip.faults.find(isSought);
    const isDeclared = fault === undefined || losses.covers(route, fault, smallest);
    timesShrunk.set(kind, isDeclared ? (timesShrunk.get(kind) ?? 0) + 1 : Infinity);
    if (isDeclared) return;
    const finding = { severity, rule: "round-trip" as const, ...describeFault(route, trip, fault) };
    const details = faultDetails(fault);
    const key = canonicalJson([finding.message, formatLocation(finding.location)]);
    findings.set(key, { ...finding, ...(fault.field !== "" && { field: fault.field }), input: smallest, details });
  };

  let values = 0;
  for (let misses = 0; values < count && misses < MOST_MISSES;) {
    const input = generator.next();
    misses = input === undefined ? misses + 1 : 0;
    if (input === undefined) continue;
    values++;
    for (const fault of makeTrip(converter, route, input).faults) {
      if (losses.covers(route, fault)) continue;
      const [kind, severity] = [kindOf(fault), severityOf(route, fault)];
      if (severity === undefined) onlyInNewer.add(fault.field);
      else if ((timesShrunk.get(kind) ?? 0) < MOST_DECLARED_CAUSES) investigate(input, kind, severity);
    }
  }
  return {
    summary: { from: start.name, via: via.name, values, onlyInNewer: outermost(onlyInNewer) },
    findings: [...findings.values(), ...gaps(route, generator, values < count)],
  };
}

/** Faults of one kind have one cause, as far as can be told. */
function kindOf(fault: Fault): string {
  if (fault.kind === "failed") return `failed ${formatLocation(fault.error.location ?? {})}`;
  return `${fault.kind} ${fault.field} ${fault.kind === "invalid" ? fault.error.reason : ""}`;
}

function outermost(fields: ReadonlySet<string>): string[] {
  const isInside = (field: string, other: string): boolean =>
    field.startsWith(`${other}.`) || field.startsWith(`${other}[`);
  return [...fields].filter((field) => ![...fields].some((other) => isInside(field, other))).sort();
}

/** Says what the proof did not reach, so that a pass does not claim too much. */
function gaps({ start }: Route, generator: ValueGenerator, isShort: boolean): CheckFinding[] {
  const unreached = [...descendants(start.compiled.root)].filter(({ node }) => generator.isUnreached(node));
  const paths = unreached.length === 0 && isShort ? [[]] : unreached.map(({ path }) => path);
  return paths.map((path) => ({
    severity: "warning",
    rule: "round-trip",
    location: start.locate(["schema", ...path]),
    message: `too few valid values were found for ${formatPath(["schema", ...path])}; give it an example, or cover it with samples`,
  }));
}
