import { distance } from "fastest-levenshtein";

/** `; did you mean "x"?` for the candidate that `word` is most likely a typo of, or "" when none is near. */
export function didYouMean(word: string, candidates: Iterable<string>): string {
  let best: string | undefined;
  let bestDistance = Math.max(2, Math.floor(word.length / 3)) + 1;
  for (const candidate of candidates) {
    if (Math.abs(candidate.length - word.length) >= bestDistance) continue;
    const candidateDistance = distance(word.toLowerCase(), candidate.toLowerCase());
    if (candidateDistance < Math.min(bestDistance, Math.max(word.length, candidate.length))) {
      best = candidate;
      bestDistance = candidateDistance;
    }
  }
  return best === undefined ? "" : `; did you mean ${JSON.stringify(best)}?`;
}
