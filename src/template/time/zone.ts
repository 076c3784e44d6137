export interface Zone {
  /** The abbreviation, which may be empty. */
  name: string;
  /** Seconds east of UTC. */
  offset: number;
}

export const UTC: Zone = { name: "UTC", offset: 0 };

/** Each locale knows the abbreviations of its own region only. */
const LOCALES = ["en-US", "en-GB", "en-AU", "en-IN", "en-NZ", "en-ZA"];

/** A zone of the IANA database at one moment. As in Sprig, an unknown one is UTC. */
export function zoneAt(timeZone: string, milliseconds: number): Zone {
  if (!/^[A-Z][\w/+-]{1,40}$/.test(timeZone) || timeZone === "UTC") return UTC;
  const nameIn = (locale: string, timeZoneName: "short" | "longOffset"): string => {
    const parts = new Intl.DateTimeFormat(locale, { timeZone, timeZoneName }).formatToParts(milliseconds);
    return parts.find((part) => part.type === "timeZoneName")?.value ?? "";
  };
  try {
    const [, sign = "+", hours = "00", minutes = "00", seconds = "00"] =
      /([+-])(\d+):(\d+)(?::(\d+))?/.exec(nameIn("en-US", "longOffset")) ?? [];
    const offset = Number(`${sign}1`) * (3600 * Number(hours) + 60 * Number(minutes) + Number(seconds));
    const locale = LOCALES.find((candidate) => /^[A-Z]+$/.test(nameIn(candidate, "short")));
    return { offset, name: locale ? nameIn(locale, "short") : sign + hours + (minutes === "00" ? "" : minutes) };
  } catch {
    return UTC;
  }
}
