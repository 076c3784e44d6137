// IP addresses as Go reads them: https://pkg.go.dev/net/netip#ParseAddr

export interface IpAddress {
  bits: 32 | 128;
  value: bigint;
}

function parseVersion4(text: string): bigint | undefined {
  const parts = text.split(".");
  if (parts.length !== 4 || !parts.every((part) => /^(0|[1-9]\d{0,2})$/.test(part) && Number(part) < 256))
    return undefined;
  return parts.reduce((value, part) => (value << 8n) | BigInt(part), 0n);
}

function parseVersion6(text: string): bigint | undefined {
  // The last two groups may be written as IPv4, as in `::ffff:1.2.3.4`.
  const tailStart = text.lastIndexOf(":") + 1;
  const tail = parseVersion4(text.slice(tailStart));
  const written = tail === undefined ? text : `${text.slice(0, tailStart)}0:0`;
  const [before = [], after, extra] = written.split("::").map((half) => (half === "" ? [] : half.split(":")));
  const missing = 8 - before.length - (after?.length ?? 0);
  if (extra !== undefined || (after === undefined ? missing !== 0 : missing < 1)) return undefined;
  const groups = [...before, ...Array<string>(missing).fill("0"), ...(after ?? [])];
  if (!groups.every((group) => /^[\da-f]{1,4}$/i.test(group))) return undefined;
  return groups.reduce((value, group) => (value << 16n) | BigInt(`0x${group}`), 0n) | (tail ?? 0n);
}

/** Reads an address without a zone and without leading zeros in decimal parts. */
export function parseIp(text: string): IpAddress | undefined {
  const bits = text.includes(":") ? 128 : 32;
  const value = bits === 32 ? parseVersion4(text) : parseVersion6(text);
  return value === undefined ? undefined : { bits, value };
}
