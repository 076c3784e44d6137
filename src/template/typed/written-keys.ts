import { type TemplateFailure, QuotingFailure } from "../failure.js";
import { Boxed, type GoMap, type GoValue } from "../go/value.js";

export function duplicateKey(key: string, offset?: number): TemplateFailure {
  const shown = JSON.stringify(key.length > 253 ? `${key.slice(0, 253)}...` : key);
  return new QuotingFailure(`the key ${shown} is given twice, so one of its values would be lost`, shown, offset);
}

/** One run of a `range`. */
export interface RangeLoop {
  overList: boolean;
}

/** Who wrote a key of a dict. */
interface KeyWriter {
  /** The `set` or `dict` that wrote the key. */
  offset: number;
  loop: RangeLoop;
}

/**
 * Notices when a loop turns two items into one key of a dict, as `set $byName .name .` does for two users of one name.
 * An overwrite is deliberate, and allowed, if the template has read the key since, if another action wrote it, or if
 * the dict is a mere set of keys, as with `set $seen .name true`.
 */
export class WrittenKeys {
  private readonly byMap = new WeakMap<GoMap, Map<string, KeyWriter>>();

  /** Call it before the key is written. */
  record(map: GoMap, key: string, value: GoValue, writer: KeyWriter): void {
    let writers = this.byMap.get(map);
    if (writers === undefined) {
      writers = new Map();
      this.byMap.set(map, writers);
    }
    const earlier = writers.get(key);
    // Maps that are ranged over in turn are layers, in which the last is meant to win.
    const collides = earlier?.offset === writer.offset && (writer.loop.overList || earlier.loop === writer.loop);
    const isSetMember = value === map[key] && (typeof value === "boolean" || value === key || value instanceof Boxed);
    if (collides && !isSetMember) throw duplicateKey(key);
    writers.set(key, writer);
  }

  /** A key that is merged into another dict counts as written there by the same action. */
  carry(from: GoMap, to: GoMap, key: string): void {
    const writer = this.byMap.get(from)?.get(key);
    if (writer !== undefined && writer !== this.byMap.get(to)?.get(key)) this.record(to, key, from[key], writer);
  }

  forget(map: GoMap, key: string): void {
    this.byMap.get(map)?.delete(key);
  }
}
