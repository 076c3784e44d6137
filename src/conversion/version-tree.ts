import { contentSchema } from "../schema/content-schema.js";
import { checkSchema, compileSchema } from "../schema/index.js";
import type { CompiledSchema, SchemaOptions } from "../schema/types.js";
import { CozyschemaError } from "../values/errors.js";
import type { Path } from "../values/path.js";
import { didYouMean } from "../values/suggest.js";
import type { Values } from "../values/value.js";
import { compileStep, type Step } from "./step.js";
import type { Version, VersionSource } from "./types.js";

/** The versions of one application, linked by `conversion.target` into a tree. */
export class VersionTree {
  readonly versions: readonly Version[];
  /** The version that all targets lead to. */
  readonly root: Version;
  readonly #byName = new Map<string, Version>();
  readonly #steps = new Map<Version, { to: Step; from: Step }>();

  /** Compiles every schema and template, so that whatever can be wrong with them shows now. */
  constructor(sources: readonly VersionSource[], options: SchemaOptions) {
    const rootName = findRoot(sources).name;
    this.versions = sources.map((source) => ({
      ...source,
      compiled: compileVersion(source, options),
      target: source.storage ? undefined : (source.conversion.target ?? rootName),
    }));
    for (const version of this.versions) {
      if (this.#byName.has(version.name)) refuse(version, ["version"], `version ${version.name} is declared twice`);
      this.#byName.set(version.name, version);
    }
    this.root = this.get(rootName);
    for (const version of this.versions) {
      const target = this.ancestry(version)[1];
      if (target === undefined) continue;
      this.#steps.set(version, { to: compileStep(version, target, "to"), from: compileStep(version, target, "from") });
    }
  }

  find(name: string): Version | undefined {
    return this.#byName.get(name);
  }

  get(name: string): Version {
    const version = this.find(name);
    if (version === undefined)
      throw new CozyschemaError("unknown-version", describeUnknownVersion(name, this.versions));
    return version;
  }

  /** A version, its target, the target of that, and so on to the root. */
  ancestry(version: Version): Version[] {
    const chain = [version];
    for (let last = version; last.target !== undefined;) {
      const next = this.find(last.target);
      if (next === undefined)
        refuse(last, ["conversion", "target"], describeUnknownVersion(last.target, this.versions));
      if (chain.includes(next)) {
        const cycle = [...chain, next].map(({ name }) => name).join(" -> ");
        refuse(last, ["conversion", "target"], `the targets form a cycle (${cycle}); they must lead to storage`);
      }
      chain.push(next);
      last = next;
    }
    return chain;
  }

  /** The neighbour of `version` that is one step nearer to `goal`, which must be another version. */
  toward(version: Version, goal: Version): Version {
    const chain = this.ancestry(goal);
    return chain[chain.indexOf(version) - 1] ?? this.get(version.target ?? "");
  }

  /** The versions on the way from one to another, without the last. */
  route(from: Version, to: Version): Version[] {
    return from === to ? [] : [from, ...this.route(this.toward(from, to), to)];
  }

  /** Converts normalized values through as many steps as it takes. */
  project(values: Values, from: Version, to: Version): Values {
    if (from === to) return values;
    const next = this.toward(from, to);
    const step = from.target === next.name ? this.#steps.get(from)?.to : this.#steps.get(next)?.from;
    if (step === undefined) throw new Error(`${from.name} and ${next.name} are not neighbours`);
    return this.project(step(values), next, to);
  }
}

export function describeUnknownVersion(name: string, versions: readonly VersionSource[]): string {
  const names = versions.map((version) => version.name);
  return `there is no version ${JSON.stringify(name)}, only ${names.join(", ")}${didYouMean(name, names)}`;
}

function findRoot(sources: readonly VersionSource[]): VersionSource {
  for (const flag of ["storage", "legacyDefault"] as const) {
    const [first, second] = sources.filter((source) => source[flag]);
    if (first && second)
      refuse(second, [flag], `${first.name} and ${second.name} both have ${flag}: true; only one may`);
  }
  const root = sources.find((source) => source.storage);
  if (root === undefined) {
    const location = sources[0]?.locate(["storage"]);
    throw new CozyschemaError("invalid-package", "no version has storage: true; exactly one must", { location });
  }
  const { target, to, from, losses } = root.conversion;
  if ((target ?? to ?? from ?? losses[0]) !== undefined) {
    refuse(root, ["conversion"], `${root.name} is the storage version, so it takes no conversion`);
  }
  return root;
}

/** Compiles the schema of a version. An error names its place in the file. */
export function compileVersion(source: VersionSource, options: SchemaOptions): CompiledSchema {
  try {
    return compileSchema(options.rootField === "" ? contentSchema(source.schema) : source.schema, options);
  } catch (error) {
    if (!(error instanceof CozyschemaError)) throw error;
    const finding = checkSchema(source.schema, options)[0];
    const location = source.locate(["schema", ...(finding?.path ?? [])]);
    const detail = finding ? `${finding.field}: ${finding.message}` : error.detail;
    throw new CozyschemaError(error.code, detail, { location, cause: error });
  }
}

function refuse(source: VersionSource, path: Path, detail: string): never {
  throw new CozyschemaError("invalid-package", detail, { location: source.locate(path) });
}
