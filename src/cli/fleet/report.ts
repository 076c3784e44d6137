import type { LoadedDefinition } from "../../definitions/load.js";
import type { Definition } from "../../definitions/types.js";
import { describePause, pauseOf } from "../../migration/controls.js";
import type { OrphanedKind } from "../../migration/orphans.js";
import { migratedReasonOf } from "../../migration/progress.js";
import { describeCounts, type Standing, summarize } from "../../migration/summary.js";
import { goalOf, pinnedVersion } from "../../releases/chart-version.js";
import { groupBy } from "../../host/group-by.js";
import { compareStrings, type Values } from "../../values/value.js";
import { print, printable, printJson, printTable } from "../output.js";
import { describeRenders, type RenderReport } from "./render-report.js";

export interface ReleaseReport extends Standing {
  setAside?: string[] | undefined;
  /** In a dry run: why the release could not be moved back afterwards. */
  noWayBack?: string | undefined;
  diff?: string | undefined;
}

export interface KindReport {
  definition: Definition;
  releases: ReleaseReport[];
  /** How many releases have moved while `migrate` ran. */
  migrated?: number;
  /** How many Flux has been asked to try again. */
  retried?: number | undefined;
  unlabelled?: string[] | undefined;
  renders?: RenderReport | undefined;
}

export interface FleetReport {
  kinds: KindReport[];
  /** Of these, the ones with a problem are shown. */
  definitions: readonly LoadedDefinition[];
  orphans?: readonly OrphanedKind[];
  isDryRun?: boolean;
}

export function printReport(report: FleetReport, output: string): void {
  const { kinds, orphans = [] } = report;
  const problems = report.definitions.flatMap(({ name, problem }) => (problem ? { definition: name, ...problem } : []));
  for (const { releases } of kinds) releases.sort((left, right) => compareStrings(releaseKey(left), releaseKey(right)));
  if (output === "json") {
    return printJson({ kinds: kinds.map(kindAsJson), problems, orphans: orphans.map(orphansAsJson) });
  }

  const header = ["KIND", "GOAL", "RELEASES", "VERSIONS", "STATES", "FLUX"];
  printTable([header, ...kinds.map(kindRow), ...orphans.map(orphansRow)]);
  const details = kinds.flatMap(detailRows);
  if (details.length > 0) {
    print("");
    printTable([["KIND", "RELEASE", "STATE", "REASON"], ...details]);
  }
  const notes = [
    ...problems.map(({ definition, message }) => `ApplicationDefinition ${definition}: ${message}`),
    ...orphans.map(noteOnOrphans),
    ...kinds.flatMap((kind) => notesOn(kind, report.isDryRun).map((note) => `${kind.definition.kind}: ${note}`)),
  ];
  if (notes.length > 0) print(printable(`\n${notes.join("\n")}`));
  for (const { definition, renders } of kinds) {
    if (renders) print(printable(`\n${describeRenders(definition.kind, renders)}`));
  }
  for (const { diff } of kinds.flatMap(({ releases }) => releases)) if (diff) print(printable(`\n${diff}`));
}

export function releaseKey({ namespace, name }: Standing): string {
  return `${namespace}/${name}`;
}

function kindRow({ definition, releases }: KindReport): string[] {
  const { total, versions, states, upgrades } = summarize(definition, releases);
  const verdicts = Object.values(upgrades).some(Boolean) ? describeCounts(upgrades) : "";
  return [definition.kind, goalOf(definition), `${total}`, describeCounts(versions), describeCounts(states), verdicts];
}

function kindAsJson({ definition, releases, migrated, retried, unlabelled, renders }: KindReport): Values {
  const notable = releases.filter((one) => one.state !== "current" || one.setAside?.length || one.lacksOriginals);
  return {
    kind: definition.kind,
    definition: definition.name,
    storageVersion: definition.converter.storageVersion,
    heldAt: pinnedVersion(definition) ?? null,
    paused: pauseOf(definition) !== undefined,
    reason: migratedReasonOf(releases),
    ...summarize(definition, releases),
    ...(migrated !== undefined && { migrated }),
    ...(retried !== undefined && { retried }),
    releases: notable.map(({ namespace, name, version, state, reason, setAside, noWayBack, lacksOriginals, diff }) => ({
      ...{ namespace, name, version, state },
      ...(reason && { reason }),
      ...(setAside?.length && { setAside }),
      ...(noWayBack && { noWayBack }),
      ...(lacksOriginals && { lacksOriginals }),
      ...(diff && { diff }),
    })),
    ...(unlabelled && { unlabelled }),
    ...(renders && { renders }),
  };
}

function detailRows({ definition: { kind }, releases, unlabelled = [] }: KindReport): string[][] {
  const remarks = releases.flatMap((release) => remarksOn(release).map((remark) => ({ release, remark })));
  const groups = groupBy(remarks, ({ release, remark }) => {
    return `${isSharedByMany(release) ? release.state : releaseKey(release)} ${remark}`;
  });
  const rows = [...groups.values()].flatMap(([first, ...others]) => {
    if (first === undefined) return [];
    const more = others.length > 0 ? ` and ${others.length} more` : "";
    return [[kind, releaseKey(first.release) + more, first.release.state, first.remark]];
  });
  const advice = `it uses the chart but is not labelled as a ${kind}: it is not migrated, and the guard will stop it`;
  return [...rows, ...unlabelled.map((key) => [kind, key, "unlabelled", advice])];
}

/** Releases that nobody needs to look at one by one are listed by their reason. */
function isSharedByMany({ state, cause }: Standing): boolean {
  return state === "paused" || (state === "waiting" && cause !== "values-from");
}

function remarksOn({ reason, setAside, noWayBack, lacksOriginals }: ReleaseReport): string[] {
  const keptAside = setAside?.length ? `kept aside: ${setAside.join(", ")}` : undefined;
  const noOriginals = lacksOriginals
    ? "its originals were too large to keep, so it cannot be redone, and goes back by conversion"
    : undefined;
  return [reason ?? keptAside, noWayBack, noOriginals].filter((remark) => remark !== undefined);
}

function notesOn({ definition, releases, migrated, retried }: KindReport, isDryRun = false): string[] {
  const notes: string[] = [];
  const { versions } = definition.converter;
  const pinned = pinnedVersion(definition);
  const pause = pauseOf(definition);
  const { pending, blocked, paused } = summarize(definition, releases).states;
  if (pinned !== undefined) {
    const newest = versions.find(({ target }) => target === undefined)?.name;
    notes.push(`pinned at ${pinned}; lift that with: cozyschema migrate ${definition.name} --to ${newest}`);
  }
  if (pause !== undefined) notes.push(describePause(definition, pause));
  if (paused) {
    notes.push(
      `all releases share one chart, so the ${paused} paused fail its guard and take no edits until they are ` +
        "migrated; what runs stays as it is, and a tenant's edit through the API migrates that release",
    );
  }
  if (retried !== undefined) notes.push(`${retried} handed back to Flux`);
  if (versions.length === 1) return notes;
  if (isDryRun) notes.push(`${pending} would convert, ${blocked} would fail; nothing was written`);
  if (migrated !== undefined) notes.push(`${migrated} migrated`);
  return notes;
}

function versionsOf({ releases }: OrphanedKind): Record<string, number> {
  const groups = groupBy(releases, ({ version }) => version);
  return Object.fromEntries([...groups].map(([version, { length }]) => [version, length]));
}

function orphansRow(orphans: OrphanedKind): string[] {
  const total = orphans.releases.length;
  return [orphans.kind, "none", `${total}`, describeCounts(versionsOf(orphans)), `${total} orphaned`];
}

function orphansAsJson(orphans: OrphanedKind): Values {
  const releases = orphans.releases.map(({ key }) => key);
  return { kind: orphans.kind, total: releases.length, versions: versionsOf(orphans), releases };
}

function noteOnOrphans({ kind, releases }: OrphanedKind): string {
  const finding = `no ApplicationDefinition has this kind, so its releases, such as ${releases[0]?.key}, are neither served nor migrated`;
  return `${kind}: ${finding}; apply the definition again, or delete them`;
}
