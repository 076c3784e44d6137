import { CozyschemaError, type Location } from "../../errors/errors.js";
import type { Value } from "../../values/value.js";

/** Stable names for what `check` looks at. docs/check.md explains each. */
export type CheckRule =
  | "package"
  | "schema"
  | "conversion"
  | "values-file"
  | "stale"
  | "crd"
  | "sample"
  | "round-trip"
  | "laws"
  | "list-key"
  | "unused-loss"
  | "view"
  | "render"
  | "standalone"
  | "other-chart"
  | "unit-test"
  | "old-shape"
  | "breaking"
  | "chart-defaults"
  | "manifests"
  | "rollback"
  | "retirement";

export interface CheckFinding {
  /** Only an error fails the check. */
  severity: "error" | "warning";
  rule: CheckRule;
  location: Location;
  message: string;
  /** The field at fault, written as the path of a loss is. */
  field?: string;
  /** The smallest generated values that show it. */
  input?: Value;
  /** Lines that go under the message. */
  details?: string[];
}

/** Turns a failure that bad input caused into a finding. Anything else is a bug, and is thrown on. */
export function findingFrom(error: unknown, rule: CheckRule, fallback: Location): CheckFinding {
  if (!(error instanceof CozyschemaError)) throw error;
  const location = error.location?.file === undefined ? fallback : error.location;
  return { severity: "error", rule, location, message: error.detail };
}

export function isError({ severity }: CheckFinding): boolean {
  return severity === "error";
}

/** Runs one check. If bad input stops it, that is its finding, and the others still run. */
export function runCheck(rule: CheckRule, dir: string, check: () => Promise<CheckFinding[]>): Promise<CheckFinding[]> {
  return check().catch((error: unknown) => [findingFrom(error, rule, { file: dir })]);
}
