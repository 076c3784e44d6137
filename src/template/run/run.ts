import { setOwn, type Value } from "../../values/value.js";
import { fail } from "../failure.js";
import { deepCopy } from "../go/copy.js";
import { sprint } from "../go/format.js";
import { isNil, Text, type GoMap, type GoValue } from "../go/value.js";
import { Budget, checkListLength, exceed, MAX_CALL_DEPTH } from "../limits.js";
import type { WrittenKeys, RangeLoop } from "../typed/written-keys.js";
import { Fragment, Slot } from "../typed/fragment.js";
import type { PlanCache } from "../typed/plan-cache.js";

/** What is being evaluated, for the message if it fails. */
export interface CallSite {
  offset: number;
  /** The function that is called there. */
  name?: string;
}

export type Evaluate = (run: TemplateRun, dot: GoValue) => GoValue;
export type Execute = (run: TemplateRun, dot: GoValue) => "break" | "continue" | undefined;

/** The main template or a named one, compiled. */
type Routine = Execute;

export interface TemplateProgram {
  main: Routine;
  definitions: ReadonlyMap<string, Routine>;
  /** Whether it can change a map. If not, nothing needs to be copied. */
  mutates: boolean;
}

/** What all runs of one template in one mode share. */
export interface Engine {
  program: TemplateProgram;
  /** True in a conversion, false where the output is Helm's text. */
  isTyped: boolean;
  plans: PlanCache;
  /** Compiles the source that `tpl` was given. */
  compile(source: string, options: { offset: number; holes: Text[] }): TemplateProgram;
}

/** The state of one rendering. */
export class TemplateRun extends Budget {
  readonly engine: Engine;
  readonly isTyped: boolean;
  definitions: ReadonlyMap<string, Routine>[];
  site: CallSite = { offset: 0 };
  variables: GoValue[] = [];
  output: Text[] = [];
  /** The innermost `range`. */
  loop: RangeLoop | undefined;
  /** The keys that loops have written into dicts. */
  writtenKeys: WrittenKeys | undefined;
  /** The regular expressions whose compiling has been paid for. */
  patterns: Set<string> | undefined;
  private sizes: WeakMap<GoMap, number> | undefined;
  private depth = 0;
  private readonly print = (value: GoValue): string => (isNil(value) ? "" : sprint(value, this));

  constructor(engine: Engine, input: Value) {
    super(input);
    this.engine = engine;
    this.isTyped = engine.isTyped;
    this.definitions = [engine.program.definitions];
  }

  /** Starts a call whose arguments are ready. */
  enter(site: CallSite, steps: number): void {
    this.site = site;
    this.spend(steps);
  }

  emit(text: Text): void {
    this.spend(1);
    checkListLength(this.output.push(text));
  }

  /** A value as it is now, which no later `set` can alter. */
  snapshot(value: GoValue): GoValue {
    return this.engine.program.mutates ? deepCopy(value, this) : value;
  }

  /** A value as a part of a text. */
  toText(value: GoValue, offset = this.site.offset): Text {
    return value instanceof Text ? value : new Slot("datum", this.snapshot(value), offset, this.print).madeIn(this);
  }

  /** Looks a key up. A loop that has read a key may write it again: it is adding to a group, not losing an item. */
  read(map: GoMap, key: string): GoValue {
    this.writtenKeys?.forget(map, key);
    return Object.hasOwn(map, key) ? map[key] : undefined;
  }

  write(map: GoMap, key: string, value: GoValue): void {
    if (!Object.hasOwn(map, key)) this.resize(map, 1);
    setOwn(map, key, value);
  }

  remove(map: GoMap, key: string): void {
    this.writtenKeys?.forget(map, key);
    if (!Object.hasOwn(map, key)) return;
    this.resize(map, -1);
    delete map[key];
  }

  /** Counting keys takes linear time, even to tell whether there are any, so a large map is counted once. */
  sizeOf(map: GoMap): number {
    const known = this.sizes?.get(map);
    if (known !== undefined) return known;
    const { length } = Object.keys(map);
    this.spend(length);
    if (length > 32) (this.sizes ??= new WeakMap()).set(map, length);
    return length;
  }

  private resize(map: GoMap, change: number): void {
    const size = this.sizes?.get(map);
    if (size !== undefined) this.sizes?.set(map, size + change);
  }

  routine(name: string, shownName: string): Routine {
    const routine = this.definitions.findLast((definitions) => definitions.has(name))?.get(name);
    return routine ?? fail(`no template ${shownName} is defined`);
  }

  invoke(routine: Routine, dot: GoValue): void {
    if (++this.depth > MAX_CALL_DEPTH) exceed(`templates call each other more than ${MAX_CALL_DEPTH} deep`);
    this.spend(4);
    const { variables } = this;
    this.variables = [dot];
    routine(this, dot);
    this.variables = variables;
    this.depth--;
  }

  /** Invokes a routine for its output. */
  capture(routine: Routine, dot: GoValue): Fragment {
    const { output, site } = this;
    this.output = [];
    this.invoke(routine, dot);
    const captured = new Fragment(this.output, this);
    this.output = output;
    this.site = site;
    return captured;
  }
}
