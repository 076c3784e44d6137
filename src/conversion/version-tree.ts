import { contentSchema } from "../schema/content-schema.js";
import { checkStructuralSchema, compileStructuralSchema } from "../schema/index.js";
import type { CompiledSchema, SchemaOptions } from "../schema/types.js";
import { CozyschemaError } from "../errors/errors.js";
import type { Path } from "../values/path.js";
import { didYouMean } from "../errors/did-you-mean.js";
import type { Values } from "../values/value.js";
import { valuesFileOf } from "./chart/defaults.js";
import { specProjector } from "./chart/project-spec.js";
import { usesMetadata, withMetadataSchema } from "./metadata.js";
import { compileRules } from "./rules/compile.js";
import { normalize, Step, unlessConversionFails } from "./step.js";
import type { Version, VersionSource } from "./types.js";

/** The versions of one application, linked by `conversion.target` into a tree. */
export class VersionTree {
  readonly versions: readonly Version[];
  /** The version that all targets lead to. */
  readonly root: Version;
  /** Whether the values of a CRD's objects include some of their `metadata`, because a conversion asks for it. */
  readonly usesMetadata: boolean;
  /** Whether the values are those of a Helm chart, and not of a CRD's objects. */
  readonly isChart: boolean;
  readonly #specProjectors = new Map<Step, (values: Values) => Values>();
  readonly #byName = new Map<string, Version>();
  readonly #steps = new Map<Version, { to: Step; from: Step }>();

  /** Compiles every schema and template, so that whatever can be wrong with them shows now. */
  constructor(sources: readonly VersionSource[], options: SchemaOptions) {
    const rootName = findRoot(sources).name;
    this.usesMetadata = options.rootField === "" && sources.some(usesMetadata);
    this.isChart = options.dialect === "helm";
    this.versions = sources.map((source) => {
      const compiled = compileVersion(source, options, this.usesMetadata);
      const target = source.storage ? undefined : (source.conversion.target ?? rootName);
      const defaults = this.isChart && sources.length > 1 ? valuesFileOf(compiled, source.chartDefaults) : {};
      return { ...source, compiled, target, defaults, losses: source.conversion.losses };
    });
    for (const version of this.versions) {
      if (this.#byName.has(version.name))
        refuseVersion(version, ["version"], `version ${version.name} is declared twice`);
      this.#byName.set(version.name, version);
    }
    this.root = this.get(rootName);
    for (const version of this.versions) {
      const target = this.ancestry(version)[1];
      if (target === undefined) continue;
      const rules = compileRules(version, version.compiled.root, { name: target.name, root: target.compiled.root });
      version.losses = [...version.losses, ...rules.losses];
      const to = new Step({ owner: version, source: version, result: target, program: rules.to });
      const from = new Step({ owner: version, source: target, result: version, program: rules.from });
      this.#steps.set(version, { to, from });
      if (this.isChart) this.#specProjectors.set(to, specProjector(to, from)).set(from, specProjector(from, to));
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
        refuseVersion(last, ["conversion", "target"], describeUnknownVersion(last.target, this.versions));
      if (chain.includes(next)) {
        const cycle = [...chain, next].map(({ name }) => name).join(" -> ");
        refuseVersion(last, ["conversion", "target"], `the targets form a cycle (${cycle}); they must lead to storage`);
      }
      chain.push(next);
      last = next;
    }
    return chain;
  }

  /** The neighbour of `version` that is one step nearer to `goal`, which must be another version. */
  toward(version: Version, goal: Version): Version {
    if (version.target === goal.name || goal.target === version.name) return goal;
    const chain = this.ancestry(goal);
    return chain[chain.indexOf(version) - 1] ?? this.get(version.target ?? "");
  }

  /** The versions on the way from one to another, without the last. */
  route(from: Version, to: Version): Version[] {
    return from === to ? [] : [from, ...this.route(this.toward(from, to), to)];
  }

  /** The conversion between two neighbours. */
  step(from: Version, to: Version): Step {
    const step = from.target === to.name ? this.#steps.get(from)?.to : this.#steps.get(to)?.from;
    if (step === undefined) throw new Error(`${from.name} and ${to.name} are not neighbours`);
    return step;
  }

  steps(from: Version, to: Version): Step[] {
    return this.route(from, to).map((version) => this.step(version, this.toward(version, to)));
  }

  /** Converts normalized values through as many steps as it takes, each with its version's defaults. */
  project(values: Values, from: Version, to: Version): Values {
    return this.steps(from, to).reduce((current, step) => normalize(step.result, step.run(current)), values);
  }

  /** Converts a spec to a neighbouring version. That of a chart may have deleted defaults, which stay deleted. */
  projectSpec(values: Values, from: Version, to: Version): Values {
    const step = this.step(from, to);
    return this.#specProjectors.get(step)?.(values) ?? normalize(to, step.run(values));
  }

  /** What the conversions make of values when no default is applied. Nothing, if they refuse them so. */
  projectBare(values: Values, from: Version, to: Version): Values | undefined {
    return unlessConversionFails(() => this.steps(from, to).reduce((current, step) => step.runBare(current), values));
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
      refuseVersion(second, [flag], `${first.name} and ${second.name} both have ${flag}: true; only one may`);
  }
  const root = sources.find((source) => source.storage);
  if (root === undefined) {
    const location = sources[0]?.locate(["storage"]);
    throw new CozyschemaError("invalid-package", "no version has storage: true; exactly one must", { location });
  }
  const { target, rules, to, from, losses, tightened } = root.conversion;
  if ((target ?? rules[0] ?? to ?? from ?? losses[0] ?? tightened[0]) !== undefined) {
    refuseVersion(root, ["conversion"], `${root.name} is the storage version, so it takes no conversion`);
  }
  return root;
}

/** Compiles the schema of a version. An error names its place in the file. */
export function compileVersion(source: VersionSource, options: SchemaOptions, withMetadata = false): CompiledSchema {
  try {
    const schema = options.rootField === "" ? contentSchema(source.schema) : source.schema;
    return compileStructuralSchema(withMetadata ? withMetadataSchema(schema) : schema, options);
  } catch (error) {
    if (!(error instanceof CozyschemaError)) throw error;
    const finding = checkStructuralSchema(source.schema, options)[0];
    const location = source.locate(["schema", ...(finding?.path ?? [])]);
    const detail = finding ? `${finding.field}: ${finding.message}` : error.detail;
    throw new CozyschemaError(error.code, detail, { location, cause: error });
  }
}

function refuseVersion(source: VersionSource, path: Path, detail: string): never {
  throw new CozyschemaError("invalid-package", detail, { location: source.locate(path) });
}
