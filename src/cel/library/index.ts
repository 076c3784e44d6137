import { DYN, listOf, mapOf, NULL, optionalOf, ORDERED, typeOf, type Type } from "../types.js";
import { authorization } from "./authorizer.js";
import { conversions } from "./conversions.js";
import { formatting } from "./formatting.js";
import { listExtensions } from "./list-extensions.js";
import { lists } from "./lists.js";
import { namedFormats } from "./named-formats.js";
import { CIDR, IP, network } from "./network.js";
import { operators } from "./operators.js";
import { optionals } from "./optionals.js";
import type { Overload } from "./overload.js";
import { quantities } from "./quantity.js";
import { patterns } from "./regex.js";
import { versions } from "./semver.js";
import { strings } from "./strings.js";
import { times } from "./time.js";
import { urls } from "./url.js";

interface CelLibrary {
  readonly functions: ReadonlyMap<string, readonly Overload[]>;
  /** The types that an expression can name. */
  readonly types: ReadonlyMap<string, Type>;
}

let built: CelLibrary | undefined;

/**
 * What Kubernetes 1.34 offers to the rules of a CRD and to admission. It is built on first use. The list is `baseOpts`
 * in https://github.com/kubernetes/apiserver/blob/v0.34.0/pkg/cel/environment/base.go.
 */
export function library(): CelLibrary {
  if (built !== undefined) return built;
  const standard = [operators, conversions, times, optionals];
  const extensions = [strings, formatting, patterns, lists, listExtensions];
  const kubernetes = [urls, network, quantities, versions, namedFormats, authorization];
  const functions = new Map<string, Overload[]>();
  for (const overload of [...standard, ...extensions, ...kubernetes].flatMap((declare) => declare())) {
    const known = functions.get(overload.name);
    if (known === undefined) functions.set(overload.name, [overload]);
    else known.push(overload);
  }
  const types = [...ORDERED, NULL, listOf(DYN), mapOf(DYN, DYN), optionalOf(DYN), typeOf(DYN), IP, CIDR];
  built = { functions, types: new Map(types.map((type) => [type.name, type])) };
  return built;
}

/** Whether a name is that of a function or a type. It may have dots in it, as `sets.contains` has. */
export function isInLibrary(name: string): boolean {
  const { functions, types } = library();
  return functions.has(name) || types.has(name);
}
