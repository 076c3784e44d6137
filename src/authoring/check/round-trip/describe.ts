import type { Version } from "../../../conversion/types.js";
import type { Location } from "../../../values/errors.js";
import { formatPath } from "../../../values/path.js";
import type { Change } from "./changes.js";
import type { Fault, Route, Trip } from "./trip.js";
import { show } from "../../show.js";

const VERBS: Record<Change["kind"], string> = {
  dropped: "drops",
  added: "adds",
  changed: "changes",
  reordered: "reorders",
  harmless: "changes only the form of",
};

/** What a fault is and where to mend it, with none of the values. */
export function describeFault(route: Route, trip: Trip, fault: Fault): { message: string; location: Location } {
  const { start, via, owner } = route;
  if (fault.kind === "failed") {
    return { message: fault.error.detail, location: fault.error.location ?? owner.locate(["conversion"]) };
  }
  if (fault.kind === "invalid") {
    const message = `valid ${start.name} values become invalid in ${via.name}, at ${fault.field || "the top"}`;
    return { message, location: locateMention(owner, owner === start ? "to" : "from", fault.field) };
  }
  const direction = trip.blame();
  const subject = owner.conversion[direction] === undefined ? "carry-over" : `"${direction}"`;
  const advice =
    fault.kind === "harmless"
      ? ""
      : `; ${fault.kind === "dropped" ? "map it" : "mend the template"} or declare the loss`;
  return {
    message: `${subject} ${VERBS[fault.kind]} ${fault.field} (${start.name} -> ${via.name} -> ${start.name})${advice}`,
    location: locateMention(owner, direction, fault.field),
  };
}

/** The values behind a fault, for those that were generated and so hold no secrets. */
export function faultDetails(fault: Fault): string[] {
  if (fault.kind === "failed") return [];
  if (fault.kind === "invalid") return [`${fault.error.field}: ${fault.error.message}`];
  return [`${formatPath(fault.path)}: ${show(fault.before)} comes back as ${show(fault.after)}`];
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
  return owner.locate(["conversion", direction]);
}
