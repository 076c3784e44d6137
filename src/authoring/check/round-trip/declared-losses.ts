import { pathsOfLoss } from "../../../conversion/losses.js";
import type { Loss, Version } from "../../../conversion/types.js";
import { listAt } from "../../../values/path.js";
import { holds, isWithin, matchesPattern, nodeAtPattern, type PathPattern } from "../../../values/path-pattern.js";
import { didYouMean } from "../../../errors/did-you-mean.js";
import { isMap, type Values } from "../../../values/value.js";
import type { CheckFinding } from "../finding.js";
import type { TripChange } from "./changes.js";
import { startsInOlder, type TripRoute } from "./route.js";
import type { TripFailure, SchemaRefusal } from "./trip.js";

/** Tells what `losses` and `tightened` declare from the rest, and remembers which declarations were needed. */
export class DeclaredLosses {
  readonly #applied = new Set<Loss>();
  /** The fields that are lost with no declaration, one of which a mistyped path may have meant. */
  readonly #undeclared = new Set<string>();

  /** A change has a path of its own. A failure has none: a loss declares it if `smallest` sets the loss's field. */
  covers(route: TripRoute, fault: TripFailure, smallest?: Values): boolean {
    // What only the newer version has is no loss, so there is nothing to declare about it.
    const isFromNewerTarget = route.start !== route.owner && !startsInOlder(route);
    if (isFromNewerTarget && "path" in fault && !nodeAtPattern(route.owner.compiled.root, fault.path)) return false;
    const { losses } = route.owner;
    if (fault.kind === "harmless" && losses.some(({ pattern }) => holds(fault.path, pattern))) return true;

    let covering = fault.kind === "invalid" ? tightenedCovering(route, fault, smallest) : [];
    if ("path" in fault) covering = lossesCovering(losses, fault);
    else if (covering.length === 0 && smallest) {
      // A `drop` of one part of a `split` loses the whole source field, but is no reason for the split to fail.
      const excuses = fault.kind === "failed" ? route.owner.conversion.losses : losses;
      covering = excuses.filter((loss) => pathsOfLoss(loss, smallest).length > 0);
    }
    for (const loss of covering) this.#applied.add(loss);
    if (covering.length === 0 && fault.field !== "" && startsInOlder(route)) this.#undeclared.add(fault.field);
    return covering.length > 0;
  }

  /** Notes that a declaration was needed for a reason that only the caller could find. */
  apply(declaration: Loss): void {
    this.#applied.add(declaration);
  }

  /** The declarations that none of the trips on these routes needed. */
  unused(routes: readonly TripRoute[]): CheckFinding[] {
    const isUnused = (loss: Loss): boolean => !this.#applied.has(loss);
    return routes
      .filter(({ start, owner }) => start === owner)
      .flatMap(({ owner, via }) => [
        ...owner.losses.filter(isUnused).map((loss) => {
          const problem = `the loss of ${loss.path} never applies: no ${owner.name} value loses anything there`;
          return this.#unusedFinding(loss, owner, { severity: "error", problem });
        }),
        ...owner.conversion.tightened.filter(isUnused).map((entry) => {
          // The generator may just not have met the values that a rule of the target refuses.
          const exists = [owner, via].some(({ compiled }) => nodeAtPattern(compiled.root, entry.pattern));
          const reason = exists
            ? `${via.name} refused no value that was tried there`
            : "neither version has that field";
          const problem = `${entry.path} is listed as tightened, but ${reason}`;
          return this.#unusedFinding(entry, owner, { severity: exists ? "warning" : "error", problem });
        }),
      ]);
  }

  #unusedFinding(
    { path, place }: Loss,
    owner: Version,
    { severity, problem }: { severity: CheckFinding["severity"]; problem: string },
  ): CheckFinding {
    const hint = didYouMean(path.replace(/^spec\./, ""), this.#undeclared);
    const isRefusal = this.#undeclared.has(path) && owner.losses.some((loss) => loss.place === place);
    const advice = isRefusal
      ? "to accept a stricter rule, move it to tightened"
      : `remove it or correct its path${hint}`;
    const message = `${problem}; ${advice}`;
    return { severity, rule: "unused-loss", location: owner.locate(place), message, field: path };
  }
}

/** The declared losses that together account for a change. There are none if any part of it is undeclared. */
function lossesCovering(losses: readonly Loss[], { path, before, after }: Omit<TripChange, "kind" | "field">): Loss[] {
  const place = Array.isArray(before) ? [...path, 0] : path;
  const whole = losses.filter(({ pattern }) => isWithin(place, pattern));
  if (whole.length > 0 || after !== undefined || !isMap(before)) return whole;
  const parts = Object.entries(before).map(([key, value]) =>
    lossesCovering(losses, { path: [...path, key], before: value, after }),
  );
  return parts.every((part) => part.length > 0) ? parts.flat() : [];
}

/** The entries of `tightened` that account for a refusal. An entry may name the field as either version does. */
function tightenedCovering(
  route: TripRoute,
  { refusedPath, respelled, error }: SchemaRefusal,
  smallest: Values | undefined,
): Loss[] {
  // The target is not stricter there: a rule is missing.
  if (respelled !== undefined) return [];
  return route.owner.conversion.tightened.filter((entry) => {
    return [entry.pattern, ...route.fieldsInVia(entry.pattern)].some((pattern) => {
      // A wrong type somewhere inside the field is the fault of a template, not of a stricter rule.
      if (error.reason === "FieldValueTypeInvalid") return matchesPattern(refusedPath, pattern);
      if (isWithin(refusedPath, pattern)) return matchesPattern(refusedPath, pattern) || !isNewlyRequired(route, entry);
      // A rule about several fields stands on the object that holds them.
      return smallest !== undefined && holds(refusedPath, pattern) && pathsOfLoss(entry, smallest).length > 0;
    });
  });
}

/**
 * Whether an entry of `tightened` names a field that only the target requires. Such an entry says that and no more. If
 * it also covered what is inside the field, `path: spec` on a CRD would excuse every refusal there can be.
 */
export function isNewlyRequired({ owner, start, via, fieldsInVia }: TripRoute, { pattern }: Loss): boolean {
  const isRequiredIn = ({ compiled }: Version, field: PathPattern): boolean => {
    const parent = nodeAtPattern(compiled.root, field.slice(0, -1));
    return listAt(parent?.source, "required").some((name) => name === field.at(-1));
  };
  const target = start === owner ? via : start;
  const inTarget = start === owner ? [pattern, ...fieldsInVia(pattern)] : [pattern];
  return !isRequiredIn(owner, pattern) && inTarget.some((field) => isRequiredIn(target, field));
}
