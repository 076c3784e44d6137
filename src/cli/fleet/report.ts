import type { Loaded } from "../../definitions/load.js";
import type { Definition } from "../../definitions/types.js";
import { describePause, pauseOf } from "../../migration/controls.js";
import { goalOf } from "../../migration/state.js";
import { describeCounts, type Standing, summarize } from "../../migration/summary.js";
import { heldVersion } from "../../releases/chart-version.js";
import { compareStrings, type Values } from "../../values/value.js";
import { print, printable, printJson, printTable } from "../output.js";

/** States that many releases share for one reason, and that are listed by reason. */
const SHARED_STATES = ["waiting", "paused"];

export interface ReleaseReport extends Standing {
  setAside?: string[] | undefined;
  diff?: string | undefined;
}

export interface KindReport {
  definition: Definition;
  releases: ReleaseReport[];
  /** How many releases `migrate` has written. */
  migrated?: number;
  unlabelled?: string[] | undefined;
}

export interface FleetReport {
  kinds: KindReport[];
  /** Of these, the ones with a problem are shown. */
  definitions: readonly Loaded[];
  isDryRun?: boolean;
}

export function printReport(report: FleetReport, output: string): void {
  const problems = report.definitions.flatMap(({ name, problem }) => (problem ? { definition: name, ...problem } : []));
  for (const { releases } of report.kinds) releases.sort((left, right) => compareStrings(keyOf(left), keyOf(right)));
  if (output === "json") return printJson({ kinds: report.kinds.map(kindAsJson), problems });

  const rows = report.kinds.map(({ definition, releases }) => {
    const { total, versions, states } = summarize(definition, releases);
    return [definition.kind, goalOf(definition), String(total), describeCounts(versions), describeCounts(states)];
  });
  printTable([["KIND", "GOAL", "RELEASES", "VERSIONS", "STATES"], ...rows]);
  const details = report.kinds.flatMap(detailRows);
  if (details.length > 0) {
    print("");
    printTable([["KIND", "RELEASE", "STATE", "REASON"], ...details]);
  }
  const notes = [
    ...problems.map(({ definition, message }) => `ApplicationDefinition ${definition}: ${message}`),
    ...report.kinds.flatMap((kind) => notesOn(kind, report.isDryRun).map((note) => `${kind.definition.kind}: ${note}`)),
  ];
  if (notes.length > 0) print(printable(`\n${notes.join("\n")}`));
  for (const { diff } of report.kinds.flatMap(({ releases }) => releases)) if (diff) print(printable(`\n${diff}`));
}

function keyOf({ namespace, name }: Standing): string {
  return `${namespace}/${name}`;
}

function kindAsJson({ definition, releases, migrated, unlabelled }: KindReport): Values {
  const notable = releases.filter(({ state, setAside }) => state !== "current" || setAside?.length);
  return {
    kind: definition.kind,
    definition: definition.name,
    storageVersion: definition.converter.storageVersion,
    heldAt: heldVersion(definition) ?? null,
    paused: pauseOf(definition) !== undefined,
    ...summarize(definition, releases),
    ...(migrated !== undefined && { migrated }),
    releases: notable.map(({ namespace, name, version, state, reason, setAside, diff }) => ({
      ...{ namespace, name, version, state },
      ...(reason && { reason }),
      ...(setAside?.length && { setAside }),
      ...(diff && { diff }),
    })),
    ...(unlabelled && { unlabelled }),
  };
}

function detailRows({ definition: { kind }, releases, unlabelled = [] }: KindReport): string[][] {
  const groups = new Map<string, { first: ReleaseReport; count: number; reason: string }>();
  for (const release of releases) {
    const reason = release.reason ?? (release.setAside?.length ? `kept aside: ${release.setAside.join(", ")}` : "");
    if (reason === "") continue;
    const key = SHARED_STATES.includes(release.state) ? `${release.state} ${reason}` : keyOf(release);
    const { first, count } = groups.get(key) ?? { first: release, count: 0 };
    groups.set(key, { first, count: count + 1, reason });
  }
  const stranger = `it uses the chart but is not labelled as a ${kind}: it is not migrated, and the guard will stop it`;
  return [
    ...[...groups.values()].map(({ first, count, reason }) => {
      return [kind, count === 1 ? keyOf(first) : `${keyOf(first)} and ${count - 1} more`, first.state, reason];
    }),
    ...unlabelled.map((key) => [kind, key, "unlabelled", stranger]),
  ];
}

function notesOn({ definition, releases, migrated }: KindReport, isDryRun = false): string[] {
  const notes: string[] = [];
  const { versions } = definition.converter;
  const [held, pause] = [heldVersion(definition), pauseOf(definition)];
  if (held !== undefined) {
    const newest = versions.find(({ target }) => target === undefined)?.name;
    notes.push(`held at ${held}; lift that with: cozyschema migrate ${definition.name} --to ${newest}`);
  }
  if (pause !== undefined) notes.push(describePause(definition, pause));
  if (versions.length === 1) return notes;
  const { pending, blocked } = summarize(definition, releases).states;
  if (isDryRun) notes.push(`${pending} would convert, ${blocked} would fail; nothing was written`);
  if (migrated !== undefined) notes.push(`${migrated} migrated`);
  return notes;
}
