import { Instance, type Datum } from "../runtime/value.js";

/** An IP address: 32 or 128 bits. */
export class Address extends Instance {
  readonly typeName = "net.IP";

  constructor(
    readonly bits: 32 | 128,
    readonly value: bigint,
  ) {
    super();
  }

  /** The number that its first bits make. */
  leading(count: number): bigint {
    return this.value >> BigInt(this.bits - count);
  }

  equals(other: Datum): boolean {
    return other instanceof Address && other.bits === this.bits && other.value === this.value;
  }

  /** The canonical form of RFC 5952. */
  override toString(): string {
    const width = this.bits === 32 ? 8 : 16;
    const parts = Array.from({ length: this.bits / width }, (_, i) =>
      BigInt.asUintN(width, this.leading(width * (i + 1))),
    );
    if (this.bits === 32) return parts.join(".");
    const text = parts.map((part) => part.toString(16)).join(":");
    const [longest] = [...text.matchAll(/\b0(?::0)+\b/g)].sort((left, right) => right[0].length - left[0].length);
    if (longest === undefined) return text;
    return `${text.slice(0, Math.max(longest.index - 1, 0))}::${text.slice(longest.index + longest[0].length + 1)}`;
  }
}

function parseVersion4(text: string): bigint | undefined {
  const parts = text.split(".");
  if (parts.length !== 4 || !parts.every((part) => /^(0|[1-9]\d{0,2})$/.test(part) && Number(part) < 256))
    return undefined;
  return parts.reduce((value, part) => (value << 8n) | BigInt(part), 0n);
}

function parseVersion6(text: string): bigint | undefined {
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
export function parseAddress(text: string): Address | undefined {
  const bits = text.includes(":") ? 128 : 32;
  const value = bits === 32 ? parseVersion4(text) : parseVersion6(text);
  return value === undefined ? undefined : new Address(bits, value);
}
