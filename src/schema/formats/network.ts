/** How the numbers of an address are written. Only `ipv6` refuses extra leading zeros. */
interface Digits {
  octet: RegExp;
  group: RegExp;
}

const STRICT: Digits = { octet: /^(0|[1-9]\d{0,2})$/, group: /^[0-9a-f]{1,4}$/i };
const LENIENT: Digits = { octet: /^\d+$/, group: /^0*[0-9a-f]{1,4}$/i };

function isDotted(text: string, digits: Digits): boolean {
  const octets = text.split(".", 5);
  return octets.length === 4 && octets.every((octet) => digits.octet.test(octet) && Number(octet) < 256);
}

function isColonSeparated(text: string, digits: Digits): boolean {
  const tailStart = text.lastIndexOf(":") + 1;
  const hexOnly = isDotted(text.slice(tailStart), digits) ? `${text.slice(0, tailStart)}0:0` : text;
  const halves = hexOnly.split("::", 3);
  const groups = halves.flatMap((half) => (half === "" ? [] : half.split(":", 9)));
  const isComplete = halves.length === 1 ? groups.length === 8 : halves.length === 2 && groups.length < 8;
  return isComplete && groups.every((group) => digits.group.test(group));
}

/** An IPv6 address that ends in an IPv4 one counts. */
export function isIpv4(text: string): boolean {
  return text.includes(".") && (isDotted(text, LENIENT) || isColonSeparated(text, LENIENT));
}

export function isIpv6(text: string): boolean {
  return isColonSeparated(text, STRICT);
}

export function isCidr(text: string): boolean {
  const [, address = "", prefix] = /^([^/]*)\/(\d+)$/.exec(text) ?? [];
  if (isDotted(address, LENIENT)) return Number(prefix) <= 32;
  return isColonSeparated(address, LENIENT) && Number(prefix) <= 128;
}

export function isMac(text: string): boolean {
  if (text.length > 59) return false;
  const isWellFormed = /^([0-9a-f]{2}((:[0-9a-f]{2})+|(-[0-9a-f]{2})+)|[0-9a-f]{4}(\.[0-9a-f]{4})+)$/i.test(text);
  return isWellFormed && [6, 8, 20].includes(text.replace(/[-:.]/g, "").length / 2);
}

export function isIpAddress(text: string): boolean {
  return isDotted(text, STRICT) || isIpv6(text);
}
