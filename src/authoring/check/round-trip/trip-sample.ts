import { withoutReservedKeys } from "../../../conversion/fields.js";
import type { Converter } from "../../../conversion/types.js";
import type { Location } from "../../../errors/errors.js";
import type { Path } from "../../../values/path.js";
import type { Values } from "../../../values/value.js";
import type { CheckFinding } from "../finding.js";
import type { DeclaredLosses } from "./declared-losses.js";
import { describeFault } from "./describe.js";
import { makeTrip, severityOf } from "./trip.js";
import type { TripRoute } from "./route.js";

export interface Sample {
  file: string;
  version: string;
  /** As written, with any platform keys. */
  values: Values;
  locate: (path: Path) => Location;
}

/** Takes a sample round every conversion, in the form that it has where that conversion starts. */
export function tripSample(
  sample: Sample,
  { converter, routes, losses }: { converter: Converter; routes: readonly TripRoute[]; losses: DeclaredLosses },
): CheckFinding[] {
  const reached = new Map([[sample.version, withoutReservedKeys(sample.values)]]);
  const findings: CheckFinding[] = [];
  for (const [version, values] of reached) {
    for (const route of routes) {
      if (route.start.name !== version || reached.has(route.via.name)) continue;
      const trip = makeTrip(converter, route, values);
      for (const fault of trip.faults) {
        const severity = severityOf(route, fault);
        if (losses.covers(route, fault) || severity === undefined) continue;
        const { message } = describeFault(route, trip, fault);
        const location = sample.locate("path" in fault && version === sample.version ? fault.path : []);
        const details = fault.kind === "invalid" ? [`${fault.error.field}: ${fault.error.message}`] : [];
        findings.push({
          severity,
          rule: "sample",
          location,
          message,
          ...(fault.field !== "" && { field: fault.field }),
          details,
        });
      }
      if (trip.faults.some(({ kind }) => kind === "failed" || kind === "invalid")) continue;
      reached.set(route.via.name, converter.project(values, { from: version, to: route.via.name }));
    }
  }
  return findings;
}
