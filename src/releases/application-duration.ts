const UNIT_MS = new Map([
  ["ms", 1],
  ["s", 1000],
  ["m", 60_000],
  ["h", 3_600_000],
]);
const PART = /(\d+(?:\.\d+)?)(ms|s|m|h)/g;

/** A positive duration that Flux accepts, such as `90m`, as Go writes it: `1h30m0s`. Nothing for any other text. */
export function normalizeDuration(text: string): string | undefined {
  if (text.replace(PART, "") !== "") return undefined;
  const parts = [...text.matchAll(PART)].map(([, count, unit = ""]) => Number(count) * (UNIT_MS.get(unit) ?? 0));
  const total = Math.round(parts.reduce((sum, part) => sum + part, 0));
  if (total === 0 || !Number.isSafeInteger(total)) return undefined;
  if (total < 1000) return `${total}ms`;
  const [hours, minutes] = [Math.floor(total / 3_600_000), Math.floor(total / 60_000) % 60];
  return `${hours > 0 ? `${hours}h` : ""}${total >= 60_000 ? `${minutes}m` : ""}${(total % 60_000) / 1000}s`;
}
