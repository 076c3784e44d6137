/**
 * Tells a change in a text from chance, given the text from several renders of each of two charts.
 *
 * A trait is something that a text has a number of times, such as a line, two lines in a row, a word or a few characters. A
 * change is a trait that every render of one chart has more often than any render of the other. A random password is
 * in no two renders, and a shuffled list has each order now and then, so neither counts, and neither hides the rest.
 * With n renders of each chart, chance alone makes a trait look like a change about once in 4^n times.
 */

/** The lengths of the pieces that a line is cut into when it varies. */
const PIECE_LENGTHS = [4, 8, 16, 32, 64];
/** Stands for what varies, in a text in which that is blanked out. */
const BLANK = "\0";
const WORD_OR_MARK = /[\p{L}\p{N}]+|[^\n]/gu;
const PEM_BODY = /(?<=-----BEGIN [A-Z ]{1,40}-----)[\w+/=\s]+(?=-----END )/g;

type Counts = Map<string, number>;

export function hasChanged(oldTexts: readonly string[], newTexts: readonly string[]): boolean {
  const old = withoutFreshKeys(oldTexts);
  const current = withoutFreshKeys(newTexts);
  const varyingWords = varying([old, current], wordsOf);
  const varyingLines = varying([[...old, ...current]], (text) => text.split("\n"));
  const traitsOf = (text: string): Counts => {
    // With the password blanked out, "amy x7Kq admin" still ties amy to admin.
    const blanked = text.replace(WORD_OR_MARK, (word) => (varyingWords.has(word) ? BLANK : word));
    const pieces = text.split("\n").flatMap((line) => (varyingLines.has(line) ? piecesOf(line) : []));
    return countsOf([
      `length ${text.length}`,
      ...lineTraits(text).map((trait) => `plain ${trait}`),
      ...lineTraits(blanked.replace(/\0+/g, BLANK)).map((trait) => `blanked ${trait}`),
      ...wordsOf(text).map((word) => `word ${word}`),
      ...pieces.map((piece) => `piece ${piece}`),
    ]);
  };
  const oldTraits = old.map(traitsOf);
  const newTraits = current.map(traitsOf);
  return alwaysHasMore(oldTraits, newTraits) || alwaysHasMore(newTraits, oldTraits);
}

/**
 * Blanks out the keys and certificates that are new in each render. They have so many traits that some would agree by
 * chance for several renders, and to make a key is what takes Helm longest.
 */
function withoutFreshKeys(texts: readonly string[]): string[] {
  const isFresh = (body: string): boolean => texts.some((text) => !text.includes(body));
  return texts.map((text) => text.replace(PEM_BODY, (body) => (isFresh(body) ? "\n" : body)));
}

function wordsOf(text: string): string[] {
  return text.match(WORD_OR_MARK) ?? [];
}

/** The parts whose number differs between two texts of one group. */
function varying(groups: (readonly string[])[], partsOf: (text: string) => string[]): Set<string> {
  const found = new Set<string>();
  for (const texts of groups) {
    const renders = texts.map((text) => countsOf(partsOf(text)));
    for (const counts of renders) {
      for (const [part, count] of counts) if (renders.some((other) => other.get(part) !== count)) found.add(part);
    }
  }
  return found;
}

/** The whole text, each line, and each line with the one before it. */
function lineTraits(text: string): string[] {
  const lines = text.split("\n");
  const pairs = lines.map((line, index) => `${lines[index - 1] ?? ""}\n${line}`);
  return [`all ${text}`, ...lines, ...pairs];
}

function piecesOf(line: string): string[] {
  // The padding makes pieces of the first and the last characters too.
  const padded = `\n\n\n${line}\n\n\n`;
  return PIECE_LENGTHS.flatMap((length) =>
    Array.from({ length: Math.max(0, padded.length - length + 1) }, (_, start) => padded.slice(start, start + length)),
  );
}

function countsOf(parts: readonly string[]): Counts {
  const counts: Counts = new Map();
  for (const part of parts) counts.set(part, (counts.get(part) ?? 0) + 1);
  return counts;
}

function alwaysHasMore(renders: readonly Counts[], others: readonly Counts[]): boolean {
  for (const trait of renders[0]?.keys() ?? []) {
    const least = Math.min(...renders.map((counts) => counts.get(trait) ?? 0));
    if (least > 0 && others.every((counts) => (counts.get(trait) ?? 0) < least)) return true;
  }
  return false;
}
