import { pathsOfLoss } from "../../../conversion/losses.js";
import type { Converter, Loss } from "../../../conversion/types.js";
import { formatLocation } from "../../../errors/errors.js";
import { canonicalJson } from "../../../values/json.js";
import { isWithin, matchesPattern, nodeAtPattern, patternOf } from "../../../values/path-pattern.js";
import { type Path, valueAt, withValueAt } from "../../../values/path.js";
import { isMap, type Value, type Values } from "../../../values/value.js";
import type { CheckFinding } from "../finding.js";
import type { ValueGenerator } from "../generate/generator.js";
import { type DeclaredLosses, isNewlyRequired } from "./declared-losses.js";
import { describeFault, faultDetails } from "./describe.js";
import { makeTrip, severityOf, type TripFailure } from "./trip.js";
import { shrink } from "./shrink.js";
import type { TripRoute } from "./route.js";

/** How often one kind of failure is shrunk in search of a cause that is not declared. */
const MAX_DECLARED_CAUSES = 10;

/** Shrinks the values that show a fault on a route, and makes a finding of each cause that is not declared. */
export class FaultInvestigator {
  readonly findings = new Map<string, CheckFinding>();
  readonly #timesShrunk = new Map<string, number>();

  constructor(
    private readonly converter: Converter,
    private readonly route: TripRoute,
    private readonly tools: { generator: ValueGenerator; losses: DeclaredLosses },
  ) {}

  investigate(input: Values, seen: TripFailure): void {
    const { converter, route } = this;
    const { generator, losses } = this.tools;
    const kind = faultKind(seen);
    const timesShrunk = this.#timesShrunk.get(kind) ?? 0;
    if (timesShrunk >= MAX_DECLARED_CAUSES) return;

    const isSought = (fault: TripFailure): boolean => faultKind(fault) === kind && !losses.covers(route, fault);
    const smallest = shrink(input, {
      root: route.start.compiled.root,
      scalarsOf: (node) => generator.scalarsOf(node),
      stillFails: (values) => this.#faultsOf(values).some(isSought),
    });
    const trip = makeTrip(converter, route, smallest);
    const fault = trip.faults.find(isSought);
    // A cause that the generator now avoids leaves room for the next one.
    if (fault?.kind === "failed" && this.#avoidDeclaredFailure(smallest)) return;
    const isDeclared =
      fault === undefined || losses.covers(route, fault, smallest) || this.#isTightened(fault, smallest);
    this.#timesShrunk.set(kind, isDeclared ? timesShrunk + 1 : Infinity);
    if (isDeclared) return;

    const { message, location } = describeFault(route, trip, fault);
    this.findings.set(canonicalJson([message, formatLocation(location)]), {
      severity: severityOf(route, fault) ?? "warning",
      rule: "round-trip",
      message,
      location,
      ...(fault.field !== "" && { field: fault.field }),
      input: smallest,
      details: faultDetails(fault),
    });
  }

  /** Values that are invalid to start with show nothing. */
  #faultsOf(values: Values): TripFailure[] {
    const isValid = this.route.start.compiled.admit(values).errors.length === 0;
    return isValid ? makeTrip(this.converter, this.route, values).faults : [];
  }

  /**
   * A conversion that fails shows nothing about the other fields. So where it is declared to fail on some values of a
   * scalar, such as strings that are no duration, the generator goes on with those that it takes.
   */
  #avoidDeclaredFailure(smallest: Values): boolean {
    const { converter, route } = this;
    const { generator, losses } = this.tools;
    for (const declaration of [...route.owner.conversion.tightened, ...route.owner.losses]) {
      for (const path of scalarPaths(smallest, []).filter((each) => this.#isDeclaredBy(declaration, each))) {
        const node = nodeAtPattern(route.start.compiled.root, path);
        const converts = (value: Value): boolean =>
          !makeTrip(converter, route, withValueAt(smallest, path, value)).faults.some(({ kind }) => kind === "failed");
        if (node === undefined || !generator.restrict(node, converts)) continue;
        losses.apply(declaration);
        return true;
      }
    }
    return false;
  }

  /** A declaration names a field of its own version, and the values may be of the other. */
  #isDeclaredBy(declaration: Loss, path: Path): boolean {
    const { start, owner, fieldsInVia } = this.route;
    const counterparts = start === owner ? [] : fieldsInVia(patternOf(start.compiled.root, path));
    const isOnlyItself = owner.conversion.tightened.includes(declaration) && isNewlyRequired(this.route, declaration);
    return [path, ...counterparts].some((field) =>
      (isOnlyItself ? matchesPattern : isWithin)(field, declaration.pattern),
    );
  }

  /** A failure on a whole list or map, as on two items of one name. One on every value of a scalar is not excused. */
  #isTightened(fault: TripFailure, smallest: Values): boolean {
    const holdsSeveral = (path: Path): boolean => {
      const value = valueAt(smallest, ...path);
      const isCollection = nodeAtPattern(this.route.start.compiled.root, path)?.properties.size === 0;
      return isCollection && typeof value === "object" && value !== null && Object.keys(value).length > 0;
    };
    const { tightened } = this.route.owner.conversion;
    const entry = tightened.find((each) => fault.kind === "failed" && pathsOfLoss(each, smallest).some(holdsSeveral));
    if (entry) this.tools.losses.apply(entry);
    return entry !== undefined;
  }
}

/** Faults of one kind have one cause, as far as can be told. */
function faultKind(fault: TripFailure): string {
  if (fault.kind === "failed") return `failed ${formatLocation(fault.error.location ?? {})}`;
  return `${fault.kind} ${fault.field} ${fault.kind === "invalid" ? fault.error.reason : ""}`;
}

/** The paths of the scalars at or below a path. */
function scalarPaths(root: Values, path: Path): Path[] {
  const value = valueAt(root, ...path);
  const steps = Array.isArray(value) ? [...value.keys()] : isMap(value) ? Object.keys(value) : undefined;
  return steps === undefined ? [path] : steps.flatMap((step) => scalarPaths(root, [...path, step]));
}
