// Kubernetes allows extra leading zeros in `ipv4` and `cidr`, and not in `ipv6`.
import { parseAddress } from "../../cel/library/address.js";

function isDotted(text: string): boolean {
  const octets = text.split(".", 5);
  return octets.length === 4 && octets.every((octet) => /^\d+$/.test(octet) && Number(octet) < 256);
}

function isColonSeparated(text: string): boolean {
  const tailStart = text.lastIndexOf(":") + 1;
  const hexOnly = isDotted(text.slice(tailStart)) ? `${text.slice(0, tailStart)}0:0` : text;
  const halves = hexOnly.split("::", 3);
  const groups = halves.flatMap((half) => (half === "" ? [] : half.split(":", 9)));
  const isComplete = halves.length === 1 ? groups.length === 8 : halves.length === 2 && groups.length < 8;
  return isComplete && groups.every((group) => /^0*[0-9a-f]{1,4}$/i.test(group));
}

/** An IPv6 address that ends in an IPv4 one counts. */
export function isIpv4(text: string): boolean {
  return text.includes(".") && (isDotted(text) || isColonSeparated(text));
}

export function isIpv6(text: string): boolean {
  return parseAddress(text)?.bits === 128;
}

export function isCidr(text: string): boolean {
  const [, address = "", prefix] = /^([^/]*)\/(\d+)$/.exec(text) ?? [];
  if (isDotted(address)) return Number(prefix) <= 32;
  return isColonSeparated(address) && Number(prefix) <= 128;
}

export function isMac(text: string): boolean {
  if (text.length > 59) return false;
  const isWellFormed = /^([0-9a-f]{2}((:[0-9a-f]{2})+|(-[0-9a-f]{2})+)|[0-9a-f]{4}(\.[0-9a-f]{4})+)$/i.test(text);
  return isWellFormed && [6, 8, 20].includes(text.replace(/[-:.]/g, "").length / 2);
}
