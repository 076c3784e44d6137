// Which settings are tried together. Rendering is slow, so each round sets as much as it can.

import type { FieldValue, SettableField } from "./plain-values.js";

/** The first value of each field, then the second of each that has one, and so on. Switches end up on. */
export function roundsOf(fields: readonly SettableField[]): FieldValue[][] {
  const length = Math.max(0, ...fields.map(({ values }) => values.length));
  return Array.from({ length }, (_, round) =>
    fields.flatMap(({ path, values }) => values.slice(round, round + 1).map((value) => ({ path, value }))),
  );
}

/**
 * Groups of settings such that any two are together in one, and each is in one that lacks the other. A chart may let one
 * switch follow another unless it is set, as TLS may follow `external`. Setting i is in the group for each bit that is 1
 * in i, and in the opposite group for each bit that is 0, so 16 switches take 9 groups.
 */
export function pairingRounds(settings: readonly FieldValue[]): FieldValue[][] {
  const rounds = [[...settings]];
  for (let bit = 1; bit < settings.length; bit *= 2) {
    rounds.push(
      settings.filter((_, index) => (index & bit) !== 0),
      settings.filter((_, index) => (index & bit) === 0),
    );
  }
  return rounds;
}
