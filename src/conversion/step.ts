import { compileTemplate, type Template } from "../template/index.js";
import type { RenderedMap } from "../template/types.js";
import { CozyschemaError } from "../errors/errors.js";
import { copyIds, idsOf, withIdsOf } from "../values/item-ids.js";
import { type Path, pathsIn } from "../values/path.js";
import { formatPattern, type PathPattern, patternOf } from "../values/path-pattern.js";
import type { Values } from "../values/value.js";
import { type CarryOver, planCarryOver } from "./carry-over.js";
import { checkpoint } from "./checkpoint.js";
import { isReservedKey } from "./fields.js";
import { findForbiddenChange } from "./metadata.js";
import type { Program } from "./rules/compile.js";
import { InexactValue, RuleError } from "./rules/rule.js";
import { applyTransfer, followTransfer, indexedListsOf, movesTopLevel, type Transfer } from "./rules/transfer.js";
import type { Version } from "./types.js";

/** Prunes and defaults the values of a version. Their items keep their ids. */
export function normalize(version: Version, values: Values): Values {
  return keepingIds(values, version.compiled.normalize(values) as Values); // Normalizing a map gives a map.
}

function keepingIds(values: Values, copy: Values): Values {
  if (idsOf(values) !== undefined) copyIds(values, copy);
  return copy;
}

interface StepOptions {
  /** The version that declares the conversion: `source` on the way to storage, and `result` on the way back. */
  owner: Version;
  source: Version;
  result: Version;
  program: Program;
}

/** One direction of the conversion between a version and its target. */
export class Step {
  readonly source: Version;
  readonly result: Version;
  /** What its rules do, in order. */
  readonly transfers: readonly Transfer[];
  /** The result's lists in which a rule writes one item by its index. */
  readonly indexedLists: readonly PathPattern[];
  readonly #owner: Version;
  readonly #direction: "to" | "from";
  readonly #template: Template | undefined;
  readonly #carryOver: CarryOver;

  constructor({ owner, source, result, program }: StepOptions) {
    this.source = source;
    this.result = result;
    this.transfers = program.transfers;
    this.indexedLists = indexedListsOf(program.transfers);
    this.#owner = owner;
    this.#direction = owner === source ? "to" : "from";
    this.#carryOver = planCarryOver(program.shape, result.compiled.root);
    const text = owner.conversion[this.#direction];
    const place = ["conversion", this.#direction];
    this.#template =
      text === undefined
        ? text
        : compileTemplate(text, { locate: (line, column) => owner.locate(place, { line, column }) });
  }

  get hasTemplate(): boolean {
    return this.#template !== undefined;
  }

  /** The rules, with the template's output over their result. It is not yet pruned, and may share parts with `values`. */
  run(values: Values): Values {
    checkpoint();
    let edited = values;
    let isOwnCopy = false;
    for (const [index, transfer] of this.transfers.entries()) {
      try {
        const before = edited;
        edited = applyTransfer(transfer, before, isOwnCopy);
        if (edited !== before) isOwnCopy = !movesTopLevel(transfer);
      } catch (error) {
        throw error instanceof InexactValue ? this.#ruleError(error, index, values) : error;
      }
    }
    const result = this.#template ? this.#withTemplate(this.#template, values, edited) : this.carryOver(edited);
    return withIdsOf(values, result);
  }

  /** What the rules left, without the fields that the result's schema has no place for. */
  carryOver(edited: Values): Values {
    return this.#carryOver(edited, {});
  }

  /** As `run`, pruned, and with no default applied. */
  runBare(values: Values): Values {
    const result = this.run(values);
    return keepingIds(result, this.result.compiled.prune(result) as Values); // Pruning a map gives a map.
  }

  /** Says where the first `count` transfers take each place of some values, on which they are known to succeed. */
  followRules(values: Values, count = this.transfers.length): (path: Path) => Path[] {
    const transfers = this.transfers.slice(0, count);
    const stages = [values];
    for (const transfer of transfers) stages.push(applyTransfer(transfer, stages.at(-1) ?? values));
    const isPath = (pattern: readonly unknown[]): pattern is Path => !pattern.some((step) => typeof step === "symbol");
    return (path) =>
      transfers.reduce(
        (paths, transfer, index) =>
          paths.flatMap((each) => followTransfer(transfer, each, stages[index]).filter(isPath)),
        [path],
      );
  }

  #withTemplate(template: Template, values: Values, edited: Values): Values {
    try {
      const output = template.renderValues(values, this.result.compiled.root);
      assertNoReservedKey(output);
      const result = this.#carryOver(edited, output);
      if (this.result.compiled.root.dialect === "crd" && output.metadata !== undefined)
        assertSameIdentity(values, result);
      return result;
    } catch (error) {
      if (!(error instanceof CozyschemaError)) throw error;
      const location = error.location ?? this.#owner.locate(["conversion", this.#direction]);
      const detail = `${this.#describe(`"${this.#direction}"`)}: ${error.detail}`;
      throw new CozyschemaError(error.code, detail, { location, cause: error });
    }
  }

  /** The value is at fault where the earlier rules have put it, and is named where the user did. */
  #ruleError({ message: problem, path: moved }: InexactValue, index: number, values: Values): RuleError {
    const follow = this.followRules(values, index);
    const path = originalPath(moved, values, follow);

    const rule = this.transfers[index]?.rule ?? 0;
    const describe = (place: PathPattern): string =>
      `${this.#describe(`rule ${rule + 1}`)}: ${formatPattern(place)} ${problem}`;
    // An earlier step may have made a key of a value.
    const redacted = describe(patternOf(this.source.compiled.root, path));
    const location = this.#owner.locate(["conversion", "rules", rule]);
    return new RuleError(describe(path), { path, version: this.source.name, problem, location, redacted });
  }

  #describe(part: string): string {
    return `converting ${this.source.name} to ${this.result.name} (${part} of ${this.#owner.name})`;
  }
}

/**
 * Where a place was in `values`, before `follow` moved it. It goes by the longest start of the place that came from
 * anywhere: after `{move: size, to: volume.size}`, `volume.size` was `size`.
 */
function originalPath(moved: Path, values: Values, follow: (path: Path) => Path[]): Path {
  const origins = new Map<string, Path>();
  for (const [path] of pathsIn(values)) {
    for (const place of follow(path).map(formatPattern)) {
      if (!origins.has(place)) origins.set(place, path);
    }
  }
  for (let length = moved.length; length >= 0; length--) {
    const origin = origins.get(formatPattern(moved.slice(0, length)));
    if (origin !== undefined) return [...origin, ...moved.slice(length)];
  }
  return moved;
}

function assertNoReservedKey(output: RenderedMap): void {
  const key = Object.keys(output).find(isReservedKey);
  if (key === undefined) return;
  const detail = `the output has the key ${JSON.stringify(key)}, but top-level keys that start with "_" are reserved`;
  throw new CozyschemaError("template-failed", detail);
}

function assertSameIdentity(before: Values, after: Values): void {
  const key = findForbiddenChange(before, after);
  if (key === undefined) return;
  const detail = `the output changes ${formatPattern(["metadata", key])}, but only labels and annotations can be changed`;
  throw new CozyschemaError("template-failed", detail);
}

/** For conversions that are only tried, where a template or a rule may rightly refuse the values. */
export function unlessConversionFails<T>(work: () => T): T | undefined {
  try {
    return work();
  } catch (error) {
    if (error instanceof CozyschemaError && ["template-failed", "rule-failed"].includes(error.code)) return undefined;
    throw error;
  }
}
