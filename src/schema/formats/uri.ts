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
  const isBracketed = host.startsWith("[");
  const portStart = isBracketed ? host.lastIndexOf("]") + 1 : host.includes(":") ? host.lastIndexOf(":") : host.length;
  if ((isBracketed && portStart === 0) || !/^(:\d*)?$/.test(host.slice(portStart))) return false;
  const zoneStart = isBracketed ? host.indexOf("%25") : -1;
  const name = host.slice(0, zoneStart < 0 ? portStart : zoneStart);
  // Only what is not ASCII may be escaped in a name. In a zone it is the other way round.
  const zone = host
    .slice(name.length, portStart)
    .replace(/%(20|25)/g, "")
    .replace(/%[0-9a-f]{2}/gi, unescapeAscii);
  return isHostText(name.replace(/%(25|[89a-f][0-9a-f])/gi, "")) && isHostText(zone);
}

function unescapeAscii(escape: string): string {
  const code = parseInt(escape.slice(1), 16);
  return code < 0x80 ? String.fromCharCode(code) : "%";
}

function isHostText(text: string): boolean {
  return /^[\w\-.~!$&'()*+,;=:[\]<>"\u0080-\uffff]*$/.test(text);
}
