// https://github.com/kubernetes/apiserver/blob/v0.34.0/pkg/cel/library/ip.go
// https://github.com/kubernetes/apiserver/blob/v0.34.0/pkg/cel/library/cidr.go

import { goQuote } from "../../go/quote.js";
import { parseIp } from "../../go/address.js";
import { scanCost, doubleScanCost } from "../cost/model.js";
import { fail, succeeds } from "../errors.js";
import { type Datum, Instance } from "../runtime/value.js";
import { BOOL, INT, opaque, STRING } from "../types.js";
import { func, method, type Overload } from "./overload.js";

export const IP = opaque<Ip>("net.IP");
export const CIDR = opaque<Prefix>("net.CIDR");

/** An address and a prefix length. The address may have bits set past the prefix. */
class Prefix extends Instance {
  readonly typeName = CIDR.name;

  constructor(
    readonly address: Ip,
    readonly length: number,
  ) {
    super();
  }

  contains(other: Ip): boolean {
    return other.bits === this.address.bits && other.leading(this.length) === this.address.leading(this.length);
  }

  covers(other: Prefix): boolean {
    return other.length >= this.length && this.contains(other.address);
  }

  masked(): Prefix {
    const { bits } = this.address;
    return new Prefix(new Ip(bits, this.address.leading(this.length) << BigInt(bits - this.length)), this.length);
  }

  equals(other: Datum): boolean {
    return other instanceof Prefix && other.length === this.length && other.address.equals(this.address);
  }
}

const PREFIX_ERROR = "network address parse error during conversion from string: ";

/** What is wrong with a text that is not an address, in the words of Go for the usual mistakes. */
function explain(text: string): string {
  const isDotted = /^\d*\.[\d.]*$/.test(text);
  const fields = text.split(".");
  let reason = "unable to parse IP";
  if (isDotted && fields.some((field) => /^0\d/.test(field))) reason = "IPv4 field has octet with leading zero";
  else if (isDotted && fields.some((field) => Number(field) > 255)) reason = "IPv4 field has value >255";
  else if (isDotted && fields.length !== 4) reason = `IPv4 address too ${fields.length < 4 ? "short" : "long"}`;
  return `ParseAddr(${goQuote(text)}): ${reason}`;
}

/** Refuses an IPv4 address that is written as IPv6, such as `::ffff:1.2.3.4`. */
function unmapped(address: Ip, text: string, context = ""): Ip {
  const isMapped = address.bits === 128 && address.leading(96) === 0xffffn;
  return isMapped ? fail(`${context}IPv4-mapped IPv6 address ${goQuote(text)} is not allowed`) : address;
}

function toAddress(text: string): Ip {
  const address = parseAddress(text);
  if (address !== undefined) return unmapped(address, text);
  if (/:.*%/.test(text.slice(0, 50))) fail(`IP address ${goQuote(text)} with zone value is not allowed`);
  return fail(`IP Address ${goQuote(text)} parse error during conversion from string: ${explain(text)}`);
}

function toPrefix(text: string): Prefix {
  // Kubernetes wraps the error twice in the same words.
  const refuse = (reason: string): never =>
    fail(`${PREFIX_ERROR}${PREFIX_ERROR}netip.ParsePrefix(${goQuote(text)}): ${reason}`);
  const slash = text.lastIndexOf("/");
  if (slash < 0) refuse("no '/'");
  const written = text.slice(0, slash);
  const length = text.slice(slash + 1);
  const address = parseAddress(written) ?? refuse(explain(written));
  if (!/^(0|[1-9]\d*)$/.test(length)) refuse(`bad bits after slash: ${goQuote(length)}`);
  if (Number(length) > address.bits) refuse("prefix length out of range");
  return new Prefix(unmapped(address, text, PREFIX_ERROR), Number(length));
}

const isUnspecified = (ip: Ip): boolean => ip.value === 0n;
const isLoopback = (ip: Ip): boolean => (ip.bits === 32 ? ip.leading(8) === 127n : ip.value === 1n);
const isMulticast = (ip: Ip): boolean => (ip.bits === 32 ? ip.leading(4) === 0xen : ip.leading(8) === 0xffn);
const isBroadcast = (ip: Ip): boolean => ip.bits === 32 && ip.value === 0xffffffffn;
const isLinkLocalUnicast = (ip: Ip): boolean =>
  ip.bits === 32 ? ip.leading(16) === 0xa9fen : ip.leading(10) === 0x3fan;
const isLinkLocalMulticast = (ip: Ip): boolean =>
  ip.bits === 32 ? ip.leading(24) === 0xe00000n : (ip.leading(16) & 0xff0fn) === 0xff02n;
const isGlobalUnicast = (ip: Ip): boolean =>
  ![isUnspecified, isBroadcast, isLoopback, isMulticast, isLinkLocalUnicast].some((test) => test(ip));

export function network(): Overload[] {
  const parsing = { cost: scanCost };
  const classes = { isUnspecified, isLoopback, isLinkLocalUnicast, isLinkLocalMulticast, isGlobalUnicast };
  return [
    func("ip", [[STRING], IP], toAddress, parsing),
    func("isIP", [[STRING], BOOL], (text) => succeeds(() => toAddress(text)), parsing),
    func("ip.isCanonical", [[STRING], BOOL], (text) => String(toAddress(text)) === text, { cost: doubleScanCost }),
    func("string", [[IP], STRING], String),
    method("family", [[IP], INT], (ip) => (ip.bits === 32 ? 4n : 6n)),
    ...Object.entries(classes).map(([name, test]) => method(name, [[IP], BOOL], test)),

    func("cidr", [[STRING], CIDR], toPrefix, parsing),
    func("isCIDR", [[STRING], BOOL], (text) => succeeds(() => toPrefix(text)), parsing),
    func("string", [[CIDR], STRING], ({ address, length }) => `${String(address)}/${length}`),
    method("ip", [[CIDR], IP], (prefix) => prefix.address),
    method("masked", [[CIDR], CIDR], (prefix) => prefix.masked()),
    method("prefixLength", [[CIDR], INT], (prefix) => BigInt(prefix.length)),
    method("containsIP", [[CIDR, IP], BOOL], (prefix, ip) => prefix.contains(ip), { cost: () => 4 }),
    method("containsIP", [[CIDR, STRING], BOOL], (prefix, text) => prefix.contains(toAddress(text)), {
      cost: (_, text) => 4 + scanCost(text),
    }),
    method("containsCIDR", [[CIDR, CIDR], BOOL], (prefix, other) => prefix.covers(other), { cost: () => 7 }),
    method("containsCIDR", [[CIDR, STRING], BOOL], (prefix, text) => prefix.covers(toPrefix(text)), {
      cost: (_, text) => 7 + scanCost(text),
    }),
  ];
}

/** An IP address: 32 or 128 bits. */
class Ip extends Instance {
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
    return other instanceof Ip && other.bits === this.bits && other.value === this.value;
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

function parseAddress(text: string): Ip | undefined {
  const address = parseIp(text);
  return address && new Ip(address.bits, address.value);
}
