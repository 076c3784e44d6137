const DATE = /^(\d{4})-(\d\d?)-(\d\d?)/;
const TIME =
  /^(?:[Tt](\d\d?):(\d\d?):(\d\d?)(?:[.,]\d+)?(?:Z|[+-](\d\d):(\d\d))| +(\d\d?):(\d\d?):(\d\d?)(?:[.,]\d+)?)$/;
const TIME_LIMITS = [23, 59, 59, 24, 60, 23, 59, 59];

/** Whether Helm takes a text for a point in time. It still reads one as text, but it writes one in quotes. */
export function isTimestamp(text: string): boolean {
  const date = DATE.exec(text);
  if (!date) return false;
  // The calendar repeats every 400 years, and Date misreads years below 100.
  const year = 2000 + (Number(date[1]) % 400);
  const month = Number(date[2]);
  const day = Number(date[3]);
  if (month < 1 || month > 12 || day < 1 || day > new Date(Date.UTC(year, month, 0)).getUTCDate()) return false;
  if (date[0] === text) return true;
  const time = TIME.exec(text.slice(date[0].length));
  return time !== null && TIME_LIMITS.every((limit, i) => Number(time[i + 1] ?? 0) <= limit);
}
