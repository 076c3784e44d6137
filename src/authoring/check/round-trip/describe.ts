import type { Version } from "../../../conversion/types.js";
import { PRESERVE_UNKNOWN } from "../../../schema/keywords.js";
import type { Location } from "../../../errors/errors.js";
import { formatPattern, nodeAtPattern, patternOf } from "../../../values/path-pattern.js";
import type { Value } from "../../../values/value.js";
import type { TripChange } from "./changes.js";
import type { TripRoute } from "./route.js";
import type { SchemaRefusal, TripFailure, Trip } from "./trip.js";
import { show } from "../../show.js";

const VERBS: Record<TripChange["kind"], string> = {
  dropped: "drops",
  added: "adds",
  changed: "changes",
  reordered: "reorders",
  harmless: "changes only the form of",
};

/** What a fault is and where to fix it, with none of the values. */
export function describeFault(
  route: TripRoute,
  trip: Trip,
  fault: TripFailure,
): { message: string; location: Location } {
  const { start, via, owner } = route;
  if (fault.kind === "failed") {
    return { message: fault.error.detail, location: fault.error.location ?? owner.locate(["conversion"]) };
  }
  if (fault.kind === "invalid") {
    const message = `valid ${start.name} values become invalid in ${via.name}, at ${fault.field || "the top"}`;
    return {
      message: message + adviceOnRefusal(fault),
      location: locateMention(owner, owner === start ? "to" : "from", fault.field),
    };
  }
  const direction = trip.blame();
  const hasTemplate = owner.conversion[direction] !== undefined;
  const withoutTemplate = owner.conversion.rules.length > 0 ? "the conversion" : "carry-over";
  const subject = hasTemplate ? `"${direction}"` : withoutTemplate;
  const remedies = hasTemplate ? ["map it", "mend the template"] : ["add a rule for it", "mend the rules"];
  const remedy = isLostByClosing(route, fault)
    ? `${start.name} takes any key there and ${via.name} does not, so give that object ${PRESERVE_UNKNOWN} in ${via.name}`
    : remedies[fault.kind === "dropped" ? 0 : 1];
  const advice = fault.kind === "harmless" ? "" : `; ${remedy} or declare the loss`;
  return {
    message: `${subject} ${VERBS[fault.kind]} ${fault.field} (${start.name} -> ${via.name} -> ${start.name})${advice}`,
    location: locateMention(owner, direction, fault.field),
  };
}

function adviceOnRefusal({ error, respelled }: SchemaRefusal): string {
  if (respelled !== undefined) return `; map the value to ${respelled}, as with a rule's "values"`;
  return error.reason === "FieldValueTypeInvalid" ? "" : "; if that is meant, list the field under tightened";
}

/** Whether a key goes because its object is open in one version and closed in the other. No rule can carry it. */
function isLostByClosing(route: TripRoute, { kind, path }: TripChange): boolean {
  const { root } = route.start.compiled;
  const parentPath = path.slice(0, -1);
  if (kind !== "dropped" || nodeAtPattern(root, path) !== undefined) return false;
  if (nodeAtPattern(root, parentPath)?.keepsUnknown !== true) return false;
  return route.fieldsInVia(patternOf(root, parentPath)).some((field) => {
    const node = nodeAtPattern(route.via.compiled.root, field);
    return node?.type === "object" && !node.keepsUnknown && node.additional === undefined;
  });
}

/** The values behind a fault, for those that were generated and so hold no secrets. */
export function faultDetails(fault: TripFailure): string[] {
  if (fault.kind === "failed") return [];
  if (fault.kind === "invalid") return [`${fault.error.field}: ${fault.error.message}`];
  return [`${formatPattern(fault.path)}: ${show(fault.before)} comes back as ${show(fault.after)}`];
}

/** The first place where a template names the field, or else the nearest field that holds it. */
function locateMention(owner: Version, direction: "to" | "from", field: string): Location {
  const lines = owner.conversion[direction]?.split("\n") ?? [];
  for (const key of (field.match(/[\w-]+/g) ?? []).reverse()) {
    const mention = new RegExp(`(?<![\\w-])${key}(?![\\w-])`);
    const index = lines.findIndex((line) => mention.test(line));
    const column = (lines[index]?.search(mention) ?? 0) + 1;
    if (index >= 0) return owner.locate(["conversion", direction], { line: index + 1, column });
  }
  if (lines.length > 0) return owner.locate(["conversion", direction]);
  const isAbout = (path: Value | undefined): boolean => typeof path === "string" && field.startsWith(path);
  const index = owner.conversion.rules.findLastIndex(({ fields }) => Object.values(fields).flat().some(isAbout));
  return owner.locate(index < 0 ? ["conversion", direction] : ["conversion", "rules", index]);
}
