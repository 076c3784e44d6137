import { isEqual } from "../../values/value.js";
import { scan } from "../cost/model.js";
import { attempt, EvaluationError, fail, succeeds } from "../errors.js";
import { BuiltMap, List } from "../runtime/collections.js";
import { Instance, type Datum } from "../runtime/value.js";
import { BOOL, listOf, mapOf, opaque, STRING } from "../types.js";
import { parseAddress } from "./address.js";
import { quoteAsGo } from "./formatting.js";
import { func, method, type Overload } from "./overload.js";

const URL = opaque<Url>("kubernetes.URL");

interface Parts {
  readonly scheme: string;
  /** What follows the scheme when no slash does, as in `mailto:`. */
  readonly opaque: string;
  readonly user: string;
  readonly host: string;
  readonly escapedPath: string;
  readonly query: string;
}

class Url extends Instance {
  readonly typeName = URL.name;

  constructor(
    readonly parts: Parts,
    private readonly fragment: string,
  ) {
    super();
  }

  equals(other: Datum): boolean {
    return other instanceof Url && other.fragment === this.fragment && isEqual({ ...other.parts }, { ...this.parts });
  }
}

/** The bytes that a part of a URL stands for. */
function unescape(text: string): Buffer {
  const bad = /%(?![\da-f]{2}).{0,2}/i.exec(text);
  if (bad !== null) fail(`invalid URL escape ${quoteAsGo(bad[0])}`);
  const bytes = Buffer.from(text).toString("latin1");
  return Buffer.from(
    bytes.replace(/%(..)/g, (_, hex: string) => String.fromCharCode(parseInt(hex, 16))),
    "latin1",
  );
}

function escapePath(path: string): string {
  const bytes = unescape(path).toString("latin1");
  if (/^[\w!$&'()*+,;=:@[\]%/.~-]*$/.test(path)) return path;
  const escape = (byte: string): string => `%${Buffer.from(byte, "latin1").toString("hex").toUpperCase()}`;
  return bytes.replace(/[^\w$&+,/:;=@.~-]/g, escape);
}

function parseAuthority(authority: string): Pick<Parts, "user" | "host"> {
  const at = authority.lastIndexOf("@");
  const [user, host] = [authority.slice(0, Math.max(at, 0)), authority.slice(at + 1)];
  const isBracketed = host.includes("[");
  if (isBracketed && !host.includes("]")) fail("missing ']' in host");
  const port = isBracketed ? host.slice(host.lastIndexOf("]") + 1) : (/:[^:]*$/.exec(host)?.[0] ?? "");
  if (!/^(:\d*)?$/.test(port)) fail(`invalid port ${quoteAsGo(port)} after host`);
  const bad = /[ #/?@\\^`{|}]/.exec(host);
  if (bad !== null) fail(`invalid character ${quoteAsGo(bad[0])} in host name`);
  const [name = ""] = isBracketed ? host.slice(host.lastIndexOf("[") + 1, host.lastIndexOf("]")).split("%25") : [host];
  const ascii = /%(?!25)[0-7][\da-f]/i.exec(name);
  if (ascii !== null) fail(`invalid URL escape ${quoteAsGo(ascii[0])}`);
  if (isBracketed && parseAddress(name)?.bits !== 128) fail("invalid IP-literal");
  if (!/^[\w.:~!$&'()*+,;=%@-]*$/.test(user)) fail("net/url: invalid userinfo");
  return { user: unescape(user).toString(), host: unescape(host).toString() };
}

/** Reads a URL as Go does. In a request's URL a `#` is an ordinary character, and `//` does not start a host. */
function parseParts(text: string, { isRequest }: { isRequest: boolean }): Parts {
  if (/[^ -~\x80-\uffff]/.test(text)) fail("net/url: invalid control character in URL");
  if (text === "") fail("empty url");
  if (text.startsWith(":")) fail("missing protocol scheme");
  const [, scheme = "", rest = "", query = ""] = /^(?:([a-z][a-z\d+.-]*):)?([^?]*)\??([^]*)$/i.exec(text) ?? [];
  const parts = {
    scheme: scheme.toLowerCase(),
    opaque: rest,
    user: "",
    host: "",
    escapedPath: text === "*" ? text : "",
    query,
  };
  if (!rest.startsWith("/")) return scheme !== "" || text === "*" ? parts : fail("invalid URI for request");
  const hasHost = scheme !== "" || (!isRequest && !rest.startsWith("///"));
  const [, authority = "", path = rest] = (hasHost ? /^\/\/([^/]*)([^]*)$/.exec(rest) : null) ?? [];
  return { ...parts, ...parseAuthority(authority), opaque: "", escapedPath: escapePath(path) };
}

/** Fails unless the text is an absolute URL or an absolute path. */
export function assertRequestUrl(text: string): void {
  const outcome = attempt(() => parseParts(text, { isRequest: true }));
  if (outcome instanceof EvaluationError) fail(`parse ${quoteAsGo(text)}: ${outcome.message}`);
}

function toUrl(text: string): Url {
  const url = attempt(() => {
    assertRequestUrl(text);
    const [address = "", ...fragment] = text.split("#");
    return new Url(parseParts(address, { isRequest: false }), unescape(fragment.join("#")).toString());
  });
  return url instanceof Url ? url : fail(`URL parse error during conversion from string: ${url.message}`);
}

/** Pairs that are malformed are passed over. */
function parseQuery(query: string): BuiltMap {
  const values = new Map<string, string[]>();
  for (const pair of query.split("&")) {
    if (pair === "" || /;|%(?![\da-f]{2})/i.test(pair)) continue;
    const [key = "", ...value] = pair.split("=").map((part) => unescape(part.replaceAll("+", " ")).toString());
    const known = values.get(key) ?? [];
    known.push(value.join("="));
    values.set(key, known);
  }
  return new BuiltMap(Array.from(values, ([key, list]) => [key, List.of(list)]));
}

const PORT = /:(\d*)$/;
const GETTERS: Record<string, (parts: Parts) => string> = {
  getScheme: ({ scheme }) => scheme,
  getHost: ({ host }) => host,
  getHostname: ({ host }) => host.replace(PORT, "").replace(/^\[(.*)\]$/, "$1"),
  getPort: ({ host }) => PORT.exec(host)?.[1] ?? "",
  getEscapedPath: ({ escapedPath }) => escapedPath,
};

export function urls(): Overload[] {
  return [
    func("url", [[STRING], URL], toUrl, { cost: scan, size: (size) => size }),
    func("isURL", [[STRING], BOOL], (text) => succeeds(() => assertRequestUrl(text))),
    ...Object.entries(GETTERS).map(([name, get]) => method(name, [[URL], STRING], ({ parts }) => get(parts))),
    method("getQuery", [[URL], mapOf(STRING, listOf(STRING))], ({ parts }) => parseQuery(parts.query)),
  ];
}
