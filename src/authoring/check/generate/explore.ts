import { isProperty } from "../../../conversion/rules/field.js";
import { canonicalJson } from "../../../values/json.js";
import { expandPattern, formatPattern, isWithin, type PathPattern, patternOf } from "../../../values/path-pattern.js";
import { type Path, valueAt } from "../../../values/path.js";
import { filterKeys, isEqual, type Values } from "../../../values/value.js";
import { type TryValues, findStart } from "./find-start.js";
import { type SettableField, type PlainValues, type FieldValue, variantsOf } from "./plain-values.js";
import type { Random } from "./random.js";
import { pairingRounds, roundsOf } from "./rounds.js";

/** The search goes on until it has this many inputs, unless the schema allows no more. */
const ENOUGH_INPUTS = 24;
/** What share of the tries each stage may use, so that a chart which refuses much leaves some for the later ones. */
const SHARES = { choices: 0.5, others: 0.7, pairs: 0.9, nulls: 0.97, mixes: 1 };
const NULLS_AT_ONCE = 4;
const MAX_TRIES_WITH_NULLS = 16;
const MAX_DRAWS = 400;
const MAX_REFUSALS = 2;
const MAX_TRIES_FOR_AN_ENTRY = 4;
/** An enum with no more members is taken for a choice of modes, and one with more for a list of sizes or the like. */
const MAX_MODES = 10;

interface Exploration {
  plain: PlainValues;
  random: Random;
  /** Values that the chart is known to take. */
  known: readonly Values[];
  maxTries: number;
  /** It is asked once about any values. */
  tryValues: TryValues;
}

export interface Coverage {
  /** The enum members and switch positions that are in no input which the chart took. */
  untried: FieldValue[];
  /** The fields that no such input sets. One stands for all that are inside it. */
  unset: PathPattern[];
  /** Whether the search ran out of different values, and not of tries. */
  isExhausted: boolean;
}

/**
 * Searches for values that a chart takes and that between them set every field, enum member and switch. A chart
 * refuses much that its schema admits, and a try is slow. So many settings are tried at once on top of values that
 * worked, and a group that fails is halved until the settings at fault stand alone.
 */
export function explore(exploration: Exploration): Promise<Coverage> {
  return new Explorer(exploration).run();
}

class Explorer {
  readonly #answers = new Map<string, string | undefined>();
  readonly #accepted: Values[];
  #triesAllowed = 0;

  constructor(private readonly options: Exploration) {
    this.#accepted = [...options.known];
  }

  async run(): Promise<Coverage> {
    const { plain, maxTries } = this.options;
    const allow = (share: number): void => {
      this.#triesAllowed = Math.ceil(maxTries * share);
    };

    // Choices come first and alone, since another field may override them, as `resources` does a preset.
    allow(SHARES.choices);
    const start = (await findStart(plain, (values) => this.#failureOf(values))) ?? this.#accepted[0];
    if (start === undefined) return { untried: [], unset: [], isExhausted: false };
    const { values: opened, refused } = await this.#addEntries(start);
    const fields = plain.fields.filter(({ path }) => !refused.some((entry) => isWithin(path, entry)));
    const choices = fields.filter(({ isChoice }) => isChoice);
    const others = fields.filter(({ isChoice }) => !isChoice);
    const isSwitch = ({ values }: SettableField): boolean => values.every((value) => typeof value === "boolean");
    const switches = choices.filter(isSwitch);
    const enums = choices.filter((field) => !isSwitch(field));
    let switchedOn = opened;
    for (const round of roundsOf(switches)) switchedOn = await this.#add(switchedOn, round);
    await this.#addEach(switchedOn, roundsOf(enums));

    allow(SHARES.others);
    const [firstValues = [], ...laterValues] = roundsOf(others);
    let full = await this.#add(switchedOn, firstValues);
    // A choice that failed may only have needed the fields beside it, and a mode may only matter with those.
    for (const setting of this.#untried(switches)) full = await this.#add(full, [setting]);
    // Or it cannot be had together with another switch.
    const [allOff = []] = roundsOf(switches);
    const switchedOff = plain.apply(full, allOff);
    for (const setting of this.#untried(switches)) await this.#add(switchedOff, [setting]);
    const modes = enums.filter(({ values }) => values.length <= MAX_MODES);
    await this.#addEach(full, [...laterValues, ...roundsOf(modes)]);
    const untriedEnums = enums.map((field) => ({ ...field, values: this.#untried([field]).map(({ value }) => value) }));
    await this.#addEach(full, roundsOf(untriedEnums));

    allow(SHARES.pairs);
    for (const settings of pairingRounds(this.#flippedSwitches(switches))) await this.#add(opened, settings);
    await this.#addVariants(full, laterValues[0] ?? []);
    // A field must have no effect while its switch is off, and must not need its neighbour.
    const taken = firstValues.filter((setting) => this.#isTried(setting));
    await this.#add(opened, taken);
    await this.#add(plain.apply(opened, allOff), taken);
    for (const settings of pairingRounds(taken)) await this.#add(switchedOn, settings);

    allow(SHARES.nulls);
    this.#triesAllowed = Math.min(this.#triesAllowed, this.#answers.size + MAX_TRIES_WITH_NULLS);
    await this.#addNulls(switchedOn);

    allow(SHARES.mixes);
    const isExhausted = await this.#mix(start);
    const unset = this.#unset();
    const untried = this.#untried(plain.fields.filter(({ isChoice }) => isChoice));
    return { untried: untried.filter(({ path }) => !unset.some((each) => isWithin(path, each))), unset, isExhausted };
  }

  /** Tries the variants of an input that sets much, with the second values, which give each list two items. */
  async #addVariants(full: Values, secondValues: readonly FieldValue[]): Promise<void> {
    const lists = secondValues.filter((setting) => Array.isArray(setting.value) && this.#isTried(setting));
    for (const variant of variantsOf(await this.#add(full, lists))) await this.#try(variant);
  }

  /** Each switch in the position that is not its default, if the chart has taken that. */
  #flippedSwitches(switches: readonly SettableField[]): FieldValue[] {
    return switches
      .map(({ path }) => ({ path, value: this.options.plain.defaultAt(path) !== true }))
      .filter((setting) => this.#isTried(setting));
  }

  /** Gives maps and lists their entries. Where the chart refuses an entry, every field inside it would fail alone. */
  async #addEntries(start: Values): Promise<{ values: Values; refused: Path[] }> {
    const { plain } = this.options;
    const entries = plain.entries().filter(({ path }) => valueAt(start, ...path) === undefined);
    const whole = plain.apply(start, entries);
    if (await this.#try(whole)) return { values: whole, refused: [] };
    let values = start;
    const refused: Path[] = [];
    for (const entry of entries) {
      if (refused.some((path) => isWithin(entry.path, path))) continue;
      const search = { from: plain.apply(values, [entry]), near: entry.path, maxTries: MAX_TRIES_FOR_AN_ENTRY };
      const found = await findStart(plain, (each) => this.#failureOf(each), search);
      if (found !== undefined && valueAt(found, ...entry.path) !== undefined) values = found;
      else refused.push(entry.path);
    }
    return { values, refused };
  }

  /** Tries each round on top of `base`. It gives up on a field that the chart has refused a few times in a row. */
  async #addEach(base: Values, rounds: readonly FieldValue[][]): Promise<void> {
    const refusals = new Map<Path, number>();
    for (const round of rounds) {
      const settings = round.filter(({ path }) => (refusals.get(path) ?? 0) < MAX_REFUSALS);
      const result = await this.#add(base, settings);
      for (const { path, value } of settings) {
        refusals.set(path, isEqual(valueAt(result, ...path), value) ? 0 : (refusals.get(path) ?? 0) + 1);
      }
    }
  }

  /** Gives `base` with as many of the settings as the chart takes. */
  async #add(base: Values, settings: readonly FieldValue[]): Promise<Values> {
    const values = this.options.plain.apply(base, settings);
    if (await this.#try(values)) return values;
    if (settings.length <= 1) return base;
    const middle = Math.ceil(settings.length / 2);
    return this.#add(await this.#add(base, settings.slice(0, middle)), settings.slice(middle));
  }

  async #addNulls(base: Values): Promise<void> {
    for (const nulls of this.options.plain.nulls()) {
      for (let start = 0; start < nulls.length; start += NULLS_AT_ONCE) {
        await this.#add(base, nulls.slice(start, start + NULLS_AT_ONCE));
      }
    }
  }

  /** Makes up the number with parts of what worked and a few more settings. Says whether nothing new is left. */
  async #mix(start: Values): Promise<boolean> {
    const { plain, random } = this.options;
    for (let draws = 0; draws < MAX_DRAWS; draws++) {
      if (this.#accepted.length >= ENOUGH_INPUTS || this.#answers.size >= this.#triesAllowed) return false;
      const part = filterKeys(random.pick(this.#accepted), () => random.chance(0.7));
      const settings = [random.pick(plain.fields), random.pick(plain.fields)].flatMap((field) =>
        field ? [{ path: field.path, value: random.pick(field.values) ?? null }] : [],
      );
      await this.#try(plain.apply({ ...start, ...part }, settings.slice(random.below(3))));
    }
    return true;
  }

  async #try(values: Values): Promise<boolean> {
    return (await this.#failureOf(values)) === undefined;
  }

  async #failureOf(values: Values): Promise<string | undefined> {
    const key = canonicalJson(values);
    if (this.#answers.has(key)) return this.#answers.get(key);
    if (this.#answers.size >= this.#triesAllowed) return "no try is left";
    const failure = await this.options.tryValues(values);
    this.#answers.set(key, failure);
    if (failure === undefined) this.#accepted.push(values);
    return failure;
  }

  #untried(fields: readonly SettableField[]): FieldValue[] {
    return roundsOf(fields)
      .flat()
      .filter((setting) => !this.#isTried(setting));
  }

  #isTried({ path, value }: FieldValue): boolean {
    return this.#accepted.some((values) => isEqual(valueAt(values, ...path), value));
  }

  /** A field of a list's items or a map's entries counts as set if any of them has it. */
  #unset(): PathPattern[] {
    const { fields, schema } = this.options.plain;
    const isSet = (field: PathPattern): boolean =>
      this.#accepted.some((values) => expandPattern(field, values).some((path) => valueAt(values, ...path) !== null));
    const outermost = fields.flatMap(({ path }) => {
      const field = patternOf(schema.root, path);
      const length = field.findIndex((_, index) => !isSet(field.slice(0, index + 1)));
      const unset = field.slice(0, length + 1);
      // An open object is given keys that are made up, and that mean nothing to its author.
      return length < 0 || (typeof unset.at(-1) === "string" && !isProperty(schema.root, unset)) ? [] : [unset];
    });
    return [...new Map(outermost.map((field) => [formatPattern(field), field])).values()];
  }
}
