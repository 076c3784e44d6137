import { type Failure, QuotingFailure } from "../failure.js";
import { Boxed, type GoMap, type GoValue } from "../go/value.js";

export function duplicateKey(key: string, offset?: number): Failure {
  const shown = JSON.stringify(key.length > 253 ? `${key.slice(0, 253)}...` : key);
  return new QuotingFailure(`the key ${shown} is given twice, so one of its values would be lost`, shown, offset);
}

/** One run of a `range`. */
export interface Loop {
  overList: boolean;
}

interface Claim {
  /** The `set` or `dict` that wrote the key. */
  offset: number;
  loop: Loop;
}

/**
 * Notices when a loop turns two items into one key of a dict. An overwrite is deliberate, and allowed, if the template
 * has read the key since, if another action wrote it, or if the dict is a mere set of keys.
 */
export class Claims {
  private readonly byMap = new WeakMap<GoMap, Map<string, Claim>>();

  /** Call it before the key is written. */
  claim(map: GoMap, key: string, value: GoValue, claim: Claim): void {
    let claims = this.byMap.get(map);
    if (claims === undefined) this.byMap.set(map, (claims = new Map<string, Claim>()));
    const earlier = claims.get(key);
    // Maps that are ranged over in turn are layers, in which the last is meant to win.
    const collides = earlier?.offset === claim.offset && (claim.loop.overList || earlier.loop === claim.loop);
    const isMark = value === map[key] && (typeof value === "boolean" || value === key || value instanceof Boxed);
    if (collides && !isMark) throw duplicateKey(key);
    claims.set(key, claim);
  }

  /** A key that is merged into another dict takes its claim along. */
  carry(from: GoMap, to: GoMap, key: string): void {
    const claim = this.byMap.get(from)?.get(key);
    if (claim !== undefined && claim !== this.byMap.get(to)?.get(key)) this.claim(to, key, from[key], claim);
  }

  release(map: GoMap, key: string): void {
    this.byMap.get(map)?.delete(key);
  }
}
