/** Releases for which the two charts did the same thing. */
export type RenderGroup = {
  outcome: "different" | "old-fails" | "new-fails";
  releases: string[];
  /** The parts of the manifests that differ. `RELEASE` stands for each release's name. */
  places: string[];
  /** What differs, or Helm's error, for the first of the releases. The data of Secrets is left out. */
  details: string[];
};

export type RenderReport = {
  same: number;
  groups: RenderGroup[];
  /** The parts that differ between any two renders, and are not counted as change. */
  random: string[];
  /** Set if the old chart renders something else from a release's converted values, and does not refuse them. */
  unguarded?: { release: string; severity: "error" | "warning" };
};

const HEADINGS = {
  different: "the manifests would change",
  "old-fails": "the old chart does not render the present values, so nothing was compared",
  "new-fails": "the new chart would fail",
};

export function hasRenderErrors({ groups, unguarded }: RenderReport): boolean {
  return groups.length > 0 || unguarded?.severity === "error";
}

export function describeRenders(kind: string, { same, groups, random, unguarded }: RenderReport): string {
  const total = groups.reduce((sum, { releases }) => sum + releases.length, same);
  const indented = (lines: string[]): string[] => lines.map((line) => `  ${line}`);
  const lines = [`${kind}: ${same} of ${total} would render the same`];
  for (const { outcome, releases, details } of groups) {
    const more = releases.length > 1 ? ` and ${releases.length - 1} more` : "";
    lines.push(`${kind}: for ${releases[0]}${more}, ${HEADINGS[outcome]}:`, ...indented(details));
  }
  if (random.length > 0) {
    lines.push(`${kind}: these differ between any two renders, and are not counted as change:`, ...indented(random));
  }
  if (unguarded !== undefined) {
    lines.push(
      `${kind}: ${unguarded.severity}: the old chart has no guard, and renders something else from the converted ` +
        `values of ${unguarded.release}, so a rollback of the chart would change what runs; ship the guard first`,
    );
  }
  return lines.join("\n");
}
