import { formatLocation } from "../../errors/errors.js";
import { groupBy } from "../../host/group-by.js";
import { mapAt } from "../../values/path.js";
import { isEqual, type Value } from "../../values/value.js";
import type { Moves } from "../files/yaml-rewriter.js";
import type { DraftDocument, DocumentPlace } from "./draft.js";
import type { Workspace } from "./workspace.js";

interface PlannedChange {
  place: DocumentPlace;
  value: Value | undefined;
  moves: Moves | undefined;
}

const SOPS_REFUSAL =
  "sops binds each encrypted value to its path and signs the whole file, so a converted file would not decrypt; " +
  "run `sops decrypt --in-place` on it, convert it, and encrypt it again";

/**
 * The changes to the values of one release, wherever they are kept. They are made all together or not at all, since a
 * release whose values are half converted runs with the other half ignored.
 */
export class ReleasePlan {
  readonly parts: DocumentPlace[] = [];
  readonly changes: PlannedChange[] = [];
  /** Why it is left as it is. */
  readonly obstacles: { place: DocumentPlace; reason: string }[] = [];
  /** Where the release says which version of the chart it wants. */
  chartPin: DocumentPlace | undefined;

  constructor(
    readonly workspace: Workspace,
    /** The object or file that the values belong to. */
    readonly owner: DocumentPlace,
  ) {}

  /** Counts a place among those that hold this release's values. */
  include(place: DocumentPlace): void {
    this.parts.push(place);
    this.workspace.claim(place);
  }

  change(place: DocumentPlace, value: Value | undefined, moves?: Moves): void {
    const earlier = this.changes.find((change) => change.place.isSame(place));
    if (earlier === undefined) this.changes.push({ place, value, moves });
    else if (!isEqual(earlier.value, value)) this.holdBack(place, "the overlays that share this need different values");
  }

  holdBack(place: DocumentPlace, reason: string): void {
    this.obstacles.push({ place, reason });
  }

  get hasChanges(): boolean {
    return this.changes.some(({ place, value }) => !isEqual(place.value, value));
  }

  get isHeldBack(): boolean {
    return this.obstacles.length > 0;
  }
}

/** Makes the changes of the plans that nothing holds back, and names the others as not converted. */
export function carryOutPlans(plans: readonly ReleasePlan[]): void {
  holdBackSharedConflicts(plans);
  for (const plan of plans) {
    if (plan.isHeldBack) {
      warnAsNotConverted(plan);
      continue;
    }
    for (const { place, value, moves } of plan.changes) {
      const isEncrypted = mapAt(place.document.value, "sops")?.mac !== undefined;
      if (isEncrypted && !isEqual(place.value, value)) place.document.top.report.add("error", ["sops"], SOPS_REFUSAL);
      else place.document.set(place.path, value, moves);
    }
  }
}

/** Two releases may read one ConfigMap or values file. It can change only if both do, and in the same way. */
function holdBackSharedConflicts(plans: readonly ReleasePlan[]): void {
  const uses = plans.flatMap((plan) => plan.parts.map((place) => ({ plan, place })));
  const shared = [...groupBy(uses, ({ place }): DraftDocument => place.document).values()].filter(
    (users) => users.length > 1,
  );
  const outcome = (plan: ReleasePlan, place: DocumentPlace): Value | undefined => {
    const change = plan.isHeldBack ? undefined : plan.changes.find((each) => each.place.isSame(place));
    return change ? change.value : place.value;
  };
  for (let hasHeldBack = true; hasHeldBack;) {
    hasHeldBack = false;
    for (const users of shared) {
      for (const { plan, place } of users) {
        const own = outcome(plan, place);
        if (isEqual(own, place.value)) continue;
        const other = users.find((user) => user.place.isSame(place) && !isEqual(outcome(user.plan, place), own));
        if (other === undefined) continue;
        const reason = `it shares ${placeName(place)} with ${placeName(other.plan.owner)}, which needs other values there`;
        plan.holdBack(plan.owner, reason);
        hasHeldBack = true;
      }
    }
  }
}

function warnAsNotConverted({ owner, parts, obstacles }: ReleasePlan): void {
  for (const { place, reason } of obstacles) place.report.add("warning", [], `not converted: ${reason}`);
  const named = new Set(obstacles.map(({ place }) => place.input));
  const cause = placeName(obstacles[0]?.place ?? owner);
  for (const place of [owner, ...parts]) {
    if (!named.has(place.input))
      place.report.add("warning", [], `not converted: it must change together with ${cause}`);
    named.add(place.input);
  }
}

function placeName({ document, path }: DocumentPlace): string {
  const { file, line } = document.locate(path);
  return formatLocation({ file, line });
}
