// https://github.com/kubernetes/apiserver/blob/v0.34.0/pkg/cel/library/urls.go

import { isEqual } from "../../values/value.js";
import { scanCost } from "../cost/model.js";
import { fail } from "../errors.js";
import { BuiltMap, List } from "../runtime/collections.js";
import { Instance, type Datum } from "../runtime/value.js";
import { BOOL, listOf, mapOf, opaque, STRING } from "../types.js";
import { func, method, type Overload } from "./overload.js";
import { parseUrl, requestUrlProblem, unescape, UrlError, type UrlParts } from "../../go/url.js";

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
  return new Url(failingAsCel(() => parseUrl(text), "URL parse error during conversion from string: "));
}

/** Pairs that are malformed are passed over. */
function parseQuery(query: string): BuiltMap {
  const values = new Map<string, string[]>();
  for (const pair of query.split("&")) {
    if (pair === "" || /;|%(?![\da-f]{2})/i.test(pair)) continue;
    const [key = "", ...value] = pair.split("=").map((part) => failingAsCel(() => unescape(part.replaceAll("+", " "))));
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
    func("url", [[STRING], URL], toUrl, { cost: scanCost, size: (size) => size }),
    func("isURL", [[STRING], BOOL], (text) => requestUrlProblem(text) === undefined),
    ...Object.entries(GETTERS).map(([name, get]) => method(name, [[URL], STRING], ({ parts }) => get(parts))),
    method("getQuery", [[URL], mapOf(STRING, listOf(STRING))], ({ parts }) => parseQuery(parts.query.slice(1))),
  ];
}

function failingAsCel<T>(work: () => T, prefix = ""): T {
  try {
    return work();
  } catch (error) {
    if (error instanceof UrlError) fail(prefix + error.message);
    throw error;
  }
}
