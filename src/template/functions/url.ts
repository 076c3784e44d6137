// Sprig's `urlParse` and `urlJoin`: https://github.com/Masterminds/sprig/blob/v3.3.0/url.go
// Go's net/url leaves a URL much as it is, where JavaScript's normalizes it. go/url.ts is no use here: it takes only
// what Kubernetes takes, which is no relative URL, and its errors quote the text, which may hold a password.

import { getOwn } from "../../values/value.js";
import { fail } from "../failure.js";
import { byteAsText, joinBytes } from "../go/bytes.js";
import { describeGoType, isString, textOf, type GoMap } from "../go/value.js";
import type { TemplateRun } from "../run/run.js";
import { isAbsent } from "../typed/absence.js";
import { withCost, define, derived, missing, type Builtins } from "./builtin.js";
import { percentEncode } from "./printing.js";

// Go's net/url leaves a URL much as it is, where JavaScript's normalizes it.

const invalid = (part: string): never => fail(`the URL has an invalid ${part}`);

function decode(text: string): string {
  if (/%(?![\da-f]{2})/i.test(text)) invalid("escape");
  return joinBytes(text.replace(/%../g, (escape) => byteAsText(parseInt(escape.slice(1), 16))));
}

/** Splits at the first separator. */
function cut(text: string, separator: string): [string, string | undefined] {
  const at = text.indexOf(separator);
  return at < 0 ? [text, undefined] : [text.slice(0, at), text.slice(at + 1)];
}

function normalizeUser(userinfo: string): string {
  if (/[^\w.:~!$&'()*+,;=%@-]/.test(userinfo)) invalid("user");
  const parts = cut(userinfo, ":").filter((part) => part !== undefined);
  return parts.map((part) => decode(part).replace(/[^\w.~$&+,;=-]+/g, percentEncode)).join(":");
}

function parseHost(text: string, scheme: string): { host: string; hostname: string } {
  const isBracketed = text.includes("[");
  if (isBracketed && !/^\[[\da-f.]*:[\da-f:.]*(?:%25[^\]]+)?\](?::\d*)?$/i.test(text)) invalid("host");
  const colon = /^https?$/.test(scheme) ? text.indexOf(":") : text.lastIndexOf(":");
  if (!isBracketed && colon >= 0 && /\D/.test(text.slice(colon + 1))) invalid("port");
  if (/[^\w.~!$&'()*+,;=:[\]<>"%\x80-\uffff-]|%(?!25)[0-7]/.test(text)) invalid("host");
  const host = decode(text);
  return { host, hostname: host.replace(/:\d*$/, "").replace(/^\[(.*)\]$/, "$1") };
}

function urlParse(text: string): GoMap {
  const [address, fragment = ""] = cut(text, "#");
  if (/[^ -~\x80-\uffff]/.test(address)) invalid("character");
  const scheme = /^[a-z][a-z\d+.-]*(?=:)/i.exec(address)?.[0].toLowerCase() ?? "";
  const [rest, query = ""] = cut(address.slice(scheme === "" ? 0 : scheme.length + 1), "?");
  const url = { scheme, host: "", hostname: "", path: "", query, opaque: "", fragment: decode(fragment), userinfo: "" };
  if (scheme !== "" && !rest.startsWith("/")) return { ...url, opaque: rest };
  if (/^[^/]*:/.test(rest)) invalid("scheme");
  if (!rest.startsWith("//") || (scheme === "" && rest.startsWith("///"))) return { ...url, path: decode(rest) };
  const [authority, path] = cut(rest.slice(2), "/");
  const at = authority.lastIndexOf("@");
  const userinfo = at < 0 ? "" : normalizeUser(authority.slice(0, at));
  return {
    ...url,
    ...parseHost(authority.slice(at + 1), scheme),
    userinfo,
    path: path === undefined ? "" : decode(`/${path}`),
  };
}

function urlJoin(parts: GoMap, run: TemplateRun): string {
  const part = (name: string): string => {
    const value = getOwn(parts, name);
    if (value === undefined || (run.isTyped && isAbsent(value))) return "";
    if (!isString(value)) fail(`${name} must be a string, not ${describeGoType(value)}`);
    run.spend(4 * textOf(value).length);
    return textOf(value);
  };
  const scheme = part("scheme");
  const host = part("host");
  const userinfo = part("userinfo");
  const user = userinfo && `${normalizeUser(userinfo)}@`;
  let path = part("path") === "*" ? "*" : part("path").replace(/[^\w.~$&+,/:;=@-]+/g, percentEncode);
  if (host !== "" && path !== "" && !path.startsWith("/")) path = `/${path}`;
  const hasAuthority = host + user !== "" || (scheme !== "" && path !== "");
  const authority = hasAuthority ? `//${user}${host.replace(/[^\w.~!$&'()*+,;=:[\]<>"-]+/g, percentEncode)}` : "";
  if (scheme + authority === "" && /^[^/]*:/.test(path)) path = `./${path}`;
  const fragment = part("fragment").replace(/[^\w.~$&+,/:;=?@!()*-]+/g, percentEncode);
  const query = part("query");
  const afterScheme = part("opaque") || authority + path;
  return [scheme && `${scheme}:`, afterScheme, query && `?${query}`, fragment && `#${fragment}`].join("");
}

export const urlFunctions: Builtins = {
  urlParse: withCost(30, derived(define(["chars"], urlParse), 0, missing)),
  urlJoin: withCost(30, derived(define(["map"], urlJoin))),
};
