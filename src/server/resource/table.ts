import { listAt, stringAt } from "../../values/path.js";
import type { Value, Values } from "../../values/value.js";

export const TABLE_COLUMNS: Values[] = [
  { name: "Name", type: "string", format: "name", description: "The name of the application.", priority: 0 },
  { name: "Ready", type: "string", format: "", description: "Whether Flux reports the release as ready.", priority: 0 },
  { name: "Age", type: "string", format: "", description: "The time since the application was created.", priority: 0 },
  { name: "Version", type: "string", format: "", description: "The chart revision last attempted.", priority: 0 },
];

const MINUTE = 60;
const HOUR = 3600;
const DAY = 86_400;
const YEAR = 365 * 86_400;
const UNIT_SECONDS = { s: 1, m: MINUTE, h: HOUR, d: DAY, y: YEAR };
type AgeUnit = keyof typeof UNIT_SECONDS;

/**
 * The units in which kubectl shows an age that is below each bound.
 * https://github.com/kubernetes/apimachinery/blob/v0.35.0/pkg/util/duration/duration.go
 */
const AGE_FORMATS: { below: number; major: AgeUnit; minor?: AgeUnit }[] = [
  { below: 2 * MINUTE, major: "s" },
  { below: 10 * MINUTE, major: "m", minor: "s" },
  { below: 3 * HOUR, major: "m" },
  { below: 8 * HOUR, major: "h", minor: "m" },
  { below: 2 * DAY, major: "h" },
  { below: 8 * DAY, major: "d", minor: "h" },
  { below: 2 * YEAR, major: "d" },
  { below: 8 * YEAR, major: "y", minor: "d" },
];

export function tableRow(application: Values, object: Value): Values {
  const ready = listAt(application, "status", "conditions").find(
    (condition) => stringAt(condition, "type") === "Ready",
  );
  const status = stringAt(ready, "status");
  const created = Date.parse(stringAt(application, "metadata", "creationTimestamp") ?? "");
  const cells = [
    stringAt(application, "metadata", "name") ?? "",
    status === "True" || status === "False" ? status : "Unknown",
    Number.isNaN(created) ? "<unknown>" : formatAge(Math.max(0, (Date.now() - created) / 1000)),
    stringAt(application, "status", "version")?.split("+").at(-1) || "<unknown>",
  ];
  return { cells, object };
}

export function formatAge(seconds: number): string {
  const { major = "y", minor } = AGE_FORMATS.find(({ below }) => seconds < below) ?? {};
  const rest = minor === undefined ? 0 : Math.floor((seconds % UNIT_SECONDS[major]) / UNIT_SECONDS[minor]);
  return `${Math.floor(seconds / UNIT_SECONDS[major])}${major}${rest > 0 ? `${rest}${minor}` : ""}`;
}
