import type { Converter } from "../../../conversion/types.js";
import { descendants } from "../../../schema/node.js";
import { formatPath, type Path } from "../../../values/path.js";
import type { CheckFinding } from "../finding.js";
import { ValueGenerator } from "../generate/generator.js";
import { Random } from "../generate/random.js";
import type { Progress } from "../progress.js";
import type { DeclaredLosses } from "./declared-losses.js";
import { FaultInvestigator } from "./investigate.js";
import { keylessLists } from "./keyless-lists.js";
import { hintsOf, makeTrip, severityOf } from "./trip.js";
import type { TripRoute } from "./route.js";

/** A schema whose rules defeat the generator this often in a row is given up on. */
const MAX_MISSES = 20;

interface RoundTripOptions {
  count: number;
  seed: number;
  losses: DeclaredLosses;
  progress?: Progress;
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
  route: TripRoute,
  options: RoundTripOptions,
): { summary: RouteSummary; findings: CheckFinding[] } {
  const { count, seed, losses, progress } = options;
  const generator = new ValueGenerator(route.start.compiled, hintsOf(route), new Random(seed));
  const investigator = new FaultInvestigator(converter, route, { generator, losses });
  const onlyInNewer = new Set<string>();
  const hiddenFields = new Map<string, Path>();

  let values = 0;
  for (let misses = 0; values < count && misses < MAX_MISSES;) {
    const input = generator.next();
    misses = input === undefined ? misses + 1 : 0;
    if (input === undefined) continue;
    values++;
    progress?.advance(1);
    for (const fault of makeTrip(converter, route, input).faults) {
      const isDeclared = losses.covers(route, fault);
      const severity = severityOf(route, fault);
      if (fault.kind === "dropped" && (isDeclared || severity === undefined)) hiddenFields.set(fault.field, fault.path);
      if (isDeclared) continue;
      if (severity === undefined) onlyInNewer.add(fault.field);
      else investigator.investigate(input, fault);
    }
  }
  return {
    summary: { from: route.start.name, via: route.via.name, values, onlyInNewer: outermostNames(onlyInNewer) },
    findings: [
      ...investigator.findings.values(),
      ...keylessLists(route, [...hiddenFields.values()]),
      ...gaps(route, generator, values < count),
    ],
  };
}

function outermostNames(fields: ReadonlySet<string>): string[] {
  const isInside = (field: string, other: string): boolean =>
    field.startsWith(`${other}.`) || field.startsWith(`${other}[`);
  return [...fields].filter((field) => ![...fields].some((other) => isInside(field, other))).sort();
}

/** Says what the proof did not reach, so that a pass does not claim too much. */
function gaps({ start }: TripRoute, generator: ValueGenerator, isShort: boolean): CheckFinding[] {
  const unreached = [...descendants(start.compiled.root)].filter(({ node }) => generator.isUnreached(node));
  const paths = unreached.length === 0 && isShort ? [[]] : unreached.map(({ path }) => path);
  return paths.map((path) => ({
    severity: "warning",
    rule: "round-trip",
    location: start.locate(["schema", ...path]),
    message: `too few valid values were found for ${formatPath(["schema", ...path])}; give it an example, or cover it with samples`,
  }));
}
