/** The characters from 7 to 13 have letters. */
export function escapeControls(text: string): string {
  return text.replace(/["\\]|\p{Cc}/gu, (character) => {
    const letter = "abtnvfr"[character.charCodeAt(0) - 7] ?? (/["\\]/.test(character) ? character : undefined);
    return letter === undefined ? character : `\\${letter}`;
  });
}

/** Go's `%q`. */
export function quoteAsGo(text: string): string {
  const escaped = escapeControls(text).replace(/[^\p{L}\p{M}\p{N}\p{P}\p{S} ]/gu, (character) => {
    const code = character.codePointAt(0) ?? 0;
    const [letter, width] = code < 0x80 ? ["x", 2] : code < 0x10000 ? ["u", 4] : ["U", 8];
    return `\\${letter}${code.toString(16).padStart(width, "0")}`;
  });
  return `"${escaped}"`;
}
