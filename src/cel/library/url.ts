import { isEqual } from "../../values/value.js";
import { scan } from "../cost/model.js";
import { attempt, fail, succeeds } from "../errors.js";
import { BuiltMap, List } from "../runtime/collections.js";
import { Instance, type Datum } from "../runtime/value.js";
import { BOOL, listOf, mapOf, opaque, STRING } from "../types.js";
import { func, method, type Overload } from "./overload.js";
import { assertRequestUrl, parseUrl, unescape, type UrlParts } from "./parse-url.js";

const URL = opaque<Url>("kubernetes.URL");

class Url extends Instance {
  readonly typeName = URL.name;

  constructor(readonly parts: UrlParts) {
    super();
  }

  equals(other: Datum): boolean {
    return other instanceof Url && isEqual({ ...other.parts }, { ...this.parts });
  }
}

function toUrl(text: string): Url {
  const url = attempt(() => new Url(parseUrl(text)));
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
const GETTERS: Record<string, (parts: UrlParts) => string> = {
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
    method("getQuery", [[URL], mapOf(STRING, listOf(STRING))], ({ parts }) => parseQuery(parts.query.slice(1))),
  ];
}
