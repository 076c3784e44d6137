import { isIpv6 } from "./network.js";

const BAD_ESCAPE = /%(?![0-9a-f]{2})/i;

/** An absolute URI or an absolute path, as Go reads the target of an HTTP request. */
export function isRequestUri(text: string): boolean {
  if (text === "*") return true;
  if (/[^ -~\u0080-\uffff]/.test(text)) return false;
  const scheme = /^[a-z][a-z0-9+.-]*:/i.exec(text)?.[0] ?? "";
  const [rest = ""] = text.slice(scheme.length).split("?", 1);
  if (!rest.startsWith("/")) return scheme !== "";
  const authority = scheme === "" ? undefined : /^\/\/([^/]*)/.exec(rest)?.[1];
  if (authority === undefined) return !BAD_ESCAPE.test(rest);
  const hostStart = authority.lastIndexOf("@") + 1;
  const isUser = /^[\w\-.:~!$&'()*+,;=%@]*$/.test(authority.slice(0, hostStart));
  return isUser && isHost(authority.slice(hostStart)) && !BAD_ESCAPE.test(rest);
}

function isHost(host: string): boolean {
  const bracket = host.lastIndexOf("[");
  // Only what is not ASCII may be escaped in a name. In a zone it is the other way round.
  if (bracket < 0) return /^(.*:\d*|[^:]*)$/s.test(host) && isHostText(host.replace(/%(25|[89a-f][0-9a-f])/gi, ""));
  const [, address = "", zone = ""] = /^\[([^%\]]*)(?:%25(.+))?\](?::\d*)?$/s.exec(host.slice(bracket)) ?? [];
  return isIpv6(address) && isHostText(zone.replace(/%(20|25)/g, "_").replace(/%[0-9a-f]{2}/gi, unescapeAscii));
}

function unescapeAscii(escape: string): string {
  const code = parseInt(escape.slice(1), 16);
  return code < 0x80 ? String.fromCharCode(code) : "%";
}

function isHostText(text: string): boolean {
  return /^[\w\-.~!$&'()*+,;=:[\]<>"\u0080-\uffff]*$/.test(text);
}
