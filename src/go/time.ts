import { SECOND } from "./duration.js";

export interface Instant {
  /** Since 1970. */
  nanoseconds: bigint;
  /** The zone that it was written in, in seconds east of UTC. */
  offset: number;
}

const RFC_3339 = /^(\d{4})-(\d\d)-(\d\d)T(\d\d?):(\d\d):(\d\d)(?:[.,](\d+))?(?:Z|([+-])(\d\d):(\d\d))$/;

/**
 * Reads RFC 3339 as Go does, which also takes an hour of one digit and a decimal comma: https://pkg.go.dev/time#Parse
 */
export function parseRfc3339(text: string): Instant | undefined {
  const match = RFC_3339.exec(text);
  if (match === null) return undefined;
  const [, year, month, day, hour, minute, second, digits = "", sign, zoneHours = 0, zoneMinutes = 0] = match;
  const date = new Date(0);
  date.setUTCFullYear(Number(year), Number(month) - 1, Number(day));
  // A day that the month lacks has rolled over into another month.
  if (date.getUTCMonth() !== Number(month) - 1) return undefined;
  if (Number(hour) > 23 || Number(minute) > 59 || Number(second) > 59) return undefined;
  if (Number(zoneHours) > 24 || Number(zoneMinutes) > 60) return undefined;
  const offset = (sign === "-" ? -60 : 60) * (Number(zoneHours) * 60 + Number(zoneMinutes));
  const seconds = date.setUTCHours(Number(hour), Number(minute), Number(second)) / 1000 - offset;
  const fraction = BigInt(digits.slice(0, 9).padEnd(9, "0"));
  return { nanoseconds: BigInt(seconds) * SECOND + fraction, offset };
}
