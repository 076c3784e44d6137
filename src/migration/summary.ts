import type { Definition } from "../definitions/types.js";
import { keyOf } from "../releases/identity.js";
import type { Values } from "../values/value.js";
import { readRecord } from "./record/record.js";
import { countedVersion, type MigrationState, STATES, type WaitingCause } from "./state.js";
import { type Verdict, verdictOn } from "./verdict.js";

/** Where one release stands. It holds none of its values. */
export interface Standing {
  namespace: string;
  name: string;
  version: string;
  state: MigrationState["kind"];
  reason?: string | undefined;
  /** What a release that is waiting waits for. */
  cause?: WaitingCause | undefined;
  /** What Flux has made of its last migration. */
  verdict?: Verdict | undefined;
  /** Its originals were too large to keep. */
  lacksOriginals?: boolean;
}

export interface Summary {
  total: number;
  versions: Record<string, number>;
  states: Record<string, number>;
  /** The releases that were migrated, by Flux's verdict. */
  upgrades: Record<string, number>;
}

const COUNTED_VERDICTS: readonly Verdict[] = ["awaiting", "ready", "failed"];

/** `seen` is a verdict that may not be in the release's record yet. */
export function standingOf(
  { converter }: Definition,
  release: Values,
  state: MigrationState,
  seen?: Verdict,
): Standing {
  const version = countedVersion(converter, release);
  const { conversion, upgrade } = readRecord(release);
  return {
    ...keyOf(release),
    version,
    state: state.kind,
    reason: "reason" in state ? state.reason : undefined,
    cause: state.kind === "waiting" ? state.cause : undefined,
    verdict: upgrade?.to === version ? verdictOn(release, upgrade, seen) : undefined,
    lacksOriginals: conversion?.originals === "too-large",
  };
}

/** Names every state and every version of the definition, and "unknown" while a release is counted under that. */
export function summarize({ converter }: Definition, releases: readonly Standing[]): Summary {
  const count = (names: readonly string[], nameOf: (standing: Standing) => string | undefined): Summary["states"] => {
    const counts = new Map(names.map((name) => [name, 0]));
    for (const standing of releases) {
      const name = nameOf(standing);
      if (name !== undefined) counts.set(name, (counts.get(name) ?? 0) + 1);
    }
    return Object.fromEntries(counts);
  };
  const versions = converter.versions.map(({ name }) => name);
  return {
    total: releases.length,
    versions: count(versions, ({ version }) => version),
    states: count(STATES, ({ state }) => state),
    upgrades: count(COUNTED_VERDICTS, ({ verdict }) => COUNTED_VERDICTS.find((counted) => counted === verdict)),
  };
}

/** Such as "12 current, 1 blocked". */
export function describeCounts(counts: Record<string, number>): string {
  const parts = Object.entries(counts).flatMap(([name, count]) => (count > 0 ? `${count} ${name}` : []));
  return parts.join(", ") || "none";
}
