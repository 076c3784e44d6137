// URLs as Go 1.25 reads them, which kube-apiserver 1.34 is built with: https://go.dev/src/net/url/url.go

import { bytesOf, textOfBytes } from "../host/index.js";
import { goQuote } from "./quote.js";
import { parseIp } from "./address.js";

/** A text that is no URL. The message is Go's. */
export class UrlError extends Error {}

function fail(message: string): never {
  throw new UrlError(message);
}

/** Two URLs are equal if these are. */
export interface UrlParts {
  readonly scheme: string;
  /** What follows the scheme when no slash does, as in `mailto:`. */
  readonly opaque: string;
  /** Tells `file:///a` from `file:/a`. */
  readonly hasAuthority: boolean;
  /** With its `@`. */
  readonly user: string;
  readonly host: string;
  readonly escapedPath: string;
  /** With its `?`. */
  readonly query: string;
  readonly escapedFragment: string;
}

/** The bytes that a part of a URL stands for, with one character for each. */
function unescapeToBytes(text: string): string {
  const bad = /%(?![\da-f]{2}).{0,2}/i.exec(text);
  if (bad !== null) fail(`invalid URL escape ${goQuote(bad[0])}`);
  const bytes = textOfBytes(bytesOf(text), "latin1");
  return bytes.replace(/%(..)/g, (_, hex: string) => String.fromCharCode(parseInt(hex, 16)));
}

/** The text that a part of a URL stands for. */
export function unescape(text: string): string {
  return textOfBytes(bytesOf(unescapeToBytes(text), "latin1"));
}

function escapePath(path: string): string {
  const bytes = unescapeToBytes(path);
  if (/^[\w!$&'()*+,;=:@[\]%/.~-]*$/.test(path)) return path;
  const escape = (byte: string): string => `%${byte.charCodeAt(0).toString(16).padStart(2, "0").toUpperCase()}`;
  return bytes.replace(/[^\w$&+,/:;=@.~-]/g, escape);
}

/** Only a character beyond ASCII may be escaped in a host's name, and the percent sign. */
const BAD_ESCAPE_IN_NAME = /%(?!25)[0-7][\da-f]/i;
/** In the zone of an address, only a space and what could stand there as it is: nothing beyond ASCII. */
const BAD_ESCAPE_IN_ZONE = /%(?:[0189a-f][\da-f]|2[3f]|3f|40|5[ce]|60|7[b-df])/i;

function unescapeHost(text: string, badEscape: RegExp): string {
  const [character] = /[ #/?@\\^`{|}]/.exec(text) ?? [];
  if (character !== undefined) fail(`invalid character ${goQuote(character)} in host name`);
  const [escape] = badEscape.exec(text) ?? [];
  if (escape !== undefined) fail(`invalid URL escape ${goQuote(escape)}`);
  return unescape(text);
}

function assertPort(port: string): void {
  if (!/^(:\d*)?$/.test(port)) fail(`invalid port ${goQuote(port)} after host`);
}

/** Whatever comes before the last `[` is dropped unread. */
function parseHost(host: string): string {
  const open = host.lastIndexOf("[");
  const close = host.lastIndexOf("]");
  if (open < 0) {
    assertPort(/:[^:]*$/.exec(host)?.[0] ?? "");
    return unescapeHost(host, BAD_ESCAPE_IN_NAME);
  }
  if (close < 0) fail("missing ']' in host");
  assertPort(host.slice(close + 1));
  const [, address = "", zone = ""] = /^([^]*?)(%25[^]*)?$/.exec(host.slice(open + 1, close)) ?? [];
  const literal = unescapeHost(address, BAD_ESCAPE_IN_NAME) + unescapeHost(zone, BAD_ESCAPE_IN_ZONE);
  if (parseIp(address)?.bits !== 128 || zone === "%25") fail("invalid IP-literal");
  return `[${literal}${host.slice(close)}`;
}

function parseAuthority(authority: string): Pick<UrlParts, "user" | "host"> {
  const user = authority.slice(0, authority.lastIndexOf("@") + 1);
  const host = parseHost(authority.slice(user.length));
  if (!/^[\w.:~!$&'()*+,;=%@-]*$/.test(user)) fail("net/url: invalid userinfo");
  return { user: unescape(user), host };
}

/** In a request's URL a `#` is an ordinary character, and `//` does not start a host. */
function parseParts(text: string, { isRequest }: { isRequest: boolean }): UrlParts {
  if (/[^ -~\x80-\uffff]/.test(text)) fail("net/url: invalid control character in URL");
  if (text === "") fail("empty url");
  if (text.startsWith(":")) fail("missing protocol scheme");
  const [, scheme = "", rest = "", query = ""] = /^(?:([a-z][a-z\d+.-]*):)?([^?]*)([^]*)$/i.exec(text) ?? [];
  const parts = {
    scheme: scheme.toLowerCase(),
    opaque: rest,
    hasAuthority: false,
    user: "",
    host: "",
    escapedPath: text === "*" ? text : "",
    query,
    escapedFragment: "",
  };
  if (!rest.startsWith("/")) return scheme !== "" || text === "*" ? parts : fail("invalid URI for request");
  const hasHost = scheme !== "" || (!isRequest && !rest.startsWith("///"));
  const [, authority, path = rest] = (hasHost ? /^\/\/([^/]*)([^]*)$/.exec(rest) : null) ?? [];
  const hasAuthority = authority !== undefined;
  return { ...parts, ...parseAuthority(authority ?? ""), hasAuthority, opaque: "", escapedPath: escapePath(path) };
}

function quotingFailures(text: string, parse: () => UrlParts): UrlParts {
  try {
    return parse();
  } catch (error) {
    if (error instanceof UrlError) fail(`parse ${goQuote(text)}: ${error.message}`);
    throw error;
  }
}

function assertRequestUrl(text: string): void {
  quotingFailures(text, () => parseParts(text, { isRequest: true }));
}

/** Why a text is neither an absolute URL nor an absolute path, if it is not. */
export function requestUrlProblem(text: string): string | undefined {
  try {
    assertRequestUrl(text);
    return undefined;
  } catch (error) {
    if (error instanceof UrlError) return error.message;
    throw error;
  }
}

/** A request's URL has no fragment, so Kubernetes reads the text a second time to find it. */
export function parseUrl(text: string): UrlParts {
  assertRequestUrl(text);
  return quotingFailures(text, () => {
    const [address = "", ...fragment] = text.split("#");
    return { ...parseParts(address, { isRequest: false }), escapedFragment: escapePath(fragment.join("#")) };
  });
}
