/** A bound on backtracking: the routes through a pattern's alternatives, and the most repeats on any one route. */
interface Choices {
  routes: number;
  repeats: number;
}

const MAX_ROUTES = 256;
/** How many ways there may be to share a text among the repeats of one route. */
const MAX_SPLITS = 2000;
const MAX_PATTERN_LENGTH = 500;
/** RE2 refuses a higher count. */
const MAX_COUNT = 1000;

const PUNCTUATION = String.raw`[!-/:-@[-\x60{-~]`;
const CLASS_MEMBER = String.raw`(?:(?![-[\]\\])[ -~]|\\${PUNCTUATION})`;
const CLASS = String.raw`\[(?!\^?\])\^?-?(?:${CLASS_MEMBER}(?:-${CLASS_MEMBER})?|\\[dw])*-?\]`;
/** What stands for one character, in a form that RE2 and JavaScript read alike. */
const CHARACTER = new RegExp(String.raw`(?![$()*+?[\\\]^{|}])[ -~]|\\${PUNCTUATION}|\\[dDwW]|${CLASS}`, "y");
const QUANTIFIER = /[*+?]|\{(0|[1-9]\d*)(,(0|[1-9]\d*)?)?\}/y;

/**
 * The pattern as a RegExp, if it keeps to the plain syntax that means the same in RE2 and is sure to be valid there.
 * A RegExp backtracks, so it may be given texts only up to `maxLength`, where its work is bounded by a constant.
 */
export function toNativePattern(pattern: string): { regExp: RegExp; maxLength: number } | undefined {
  if (pattern.length > MAX_PATTERN_LENGTH) return undefined;
  const reader = new PatternReader(pattern);
  const choices = reader.alternatives();
  if (!choices || !reader.isDone) return undefined;
  const source = pattern.replace(/\\(.)|\[(?:\\.|[^\]])*\]|\./g, (token) =>
    token === "."
      ? "[^\\n]"
      : token.replace(/\\([^dDwW])/g, (_, sign: string) => `\\x${sign.charCodeAt(0).toString(16)}`),
  );
  try {
    // The search for a place to start is one more repeat.
    const repeats = choices.repeats + (reader.isAnchored ? 0 : 1);
    return { regExp: new RegExp(source, "u"), maxLength: choices.routes > MAX_ROUTES ? -1 : longestText(repeats) };
  } catch {
    // A range runs backwards. RE2 has the words for that.
    return undefined;
  }
}

function longestText(repeats: number): number {
  let length = 0;
  for (let splits = 1; length < MAX_SPLITS; length++) {
    splits = (splits * (length + 1 + repeats)) / (length + 1);
    if (splits > MAX_SPLITS) break;
  }
  return length;
}

/** Each method gives `undefined` at the first thing that is not plain. */
class PatternReader {
  isAnchored: boolean;
  private offset = 0;
  private depth = 0;

  constructor(private readonly pattern: string) {
    this.isAnchored = pattern.startsWith("^");
  }

  get isDone(): boolean {
    return this.offset === this.pattern.length;
  }

  alternatives(): Choices | undefined {
    const first = this.sequence();
    if (!first || !this.take(/\|/y)) return first;
    if (this.depth === 0) this.isAnchored = false;
    const rest = this.alternatives();
    return rest && { routes: first.routes + rest.routes, repeats: Math.max(first.repeats, rest.repeats) };
  }

  private sequence(): Choices | undefined {
    const all = { routes: 1, repeats: 0 };
    while (!this.isDone && !"|)".includes(this.pattern.charAt(this.offset))) {
      if (this.take(/[$^]/y)) continue;
      const part = this.take(/\((\?:)?/y) ? this.group() : this.character();
      if (!part) return undefined;
      all.routes *= part.routes;
      all.repeats += part.repeats;
    }
    return all;
  }

  private group(): Choices | undefined {
    this.depth++;
    const inner = this.alternatives();
    this.depth--;
    if (!inner || !this.take(/\)/y)) return undefined;
    if (this.take(/\?/y)) return { ...inner, routes: inner.routes + 1 };
    return this.take(/[*+]/y) ? { ...inner, routes: Infinity } : inner;
  }

  private character(): Choices | undefined {
    if (!this.take(CHARACTER)) return undefined;
    const [quantifier, min, range, max] = this.take(QUANTIFIER) ?? [];
    if (Number(min) > MAX_COUNT || Number(max) > MAX_COUNT) return undefined;
    if (quantifier === "?") return { routes: 2, repeats: 0 };
    return { routes: 1, repeats: quantifier === undefined || (min !== undefined && !range) ? 0 : 1 };
  }

  private take(token: RegExp): RegExpExecArray | null {
    token.lastIndex = this.offset;
    const match = token.exec(this.pattern);
    if (match) this.offset = token.lastIndex;
    return match;
  }
}
