// Kubernetes allows extra leading zeros in `ipv4` and `cidr`, and not in `ipv6`:
// https://github.com/kubernetes/kube-openapi/blob/589584f1c912/pkg/validation/strfmt/default.go
import { parseIp } from "../../go/address.js";
import { utf8Length } from "../../host/index.js";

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
  return parseIp(text)?.bits === 128;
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

/**
 * Kubernetes allows any letter or symbol. A name of one label may have a dash only in second place. See
 * `HostnamePattern` in https://github.com/kubernetes/kube-openapi/blob/589584f1c912/pkg/validation/strfmt/default.go
 */
export function isHostname(text: string): boolean {
  if (utf8Length(text) > 255) return false;
  const labels = text.split(".");
  if (labels.some((label) => utf8Length(label) > 63)) return false;
  const last = labels.pop() ?? "";
  if (labels.length === 0) return /^[\d\p{S}\p{L}]-?[\d\p{S}\p{L}]*$/u.test(last);
  return /^\p{L}{2,}$/u.test(last) && labels.every((label) => /^(?!-)[-\d\p{S}\p{L}]+(?<!-)$/u.test(label));
}
