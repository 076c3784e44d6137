import { renderChart } from "../chart/helm.js";
import type { CheckFinding } from "../finding.js";
import type { ProofInput, ProofOptions } from "./manifest-proof.js";
import { RenderComparison } from "./render-comparison.js";

/** What the guard says when it stops a chart. It then does so for all values. */
const GUARD_FAILURE = "expects _version=";

/**
 * When a platform is rolled back, the old chart gets the migrated values before anything can move them back. That does
 * no harm if it fails, or if it renders what it rendered before.
 */
export async function checkRollback(inputs: readonly ProofInput[], options: ProofOptions): Promise<CheckFinding[]> {
  const { pkg, old, charts, settings } = options;
  const from = old.converter.storageVersion;
  const to = pkg.converter.storageVersion;
  if (from === to) return [];
  const comparison = new RenderComparison();
  for (const { renderOld, newValues } of inputs) {
    const verdict = await comparison.compare(renderOld, () => renderChart(charts.old, newValues, settings));
    if (verdict.kind === "new-fails" && verdict.failure.includes(GUARD_FAILURE)) return [];
    if (verdict.kind !== "different") continue;
    const advice =
      pkg.mode === "standalone"
        ? "users must keep their old values files for a rollback"
        : `release it with a guard first (\`cozyschema build --guard\`), or run \`cozyschema migrate --to ${from}\` before a rollback`;
    return [
      {
        severity: pkg.mode === "cozystack" ? "error" : "warning",
        rule: "rollback",
        location: pkg.converter.version(to).locate(["storage"]),
        message: `the chart at ${old.ref} has no guard, and renders something else from ${to} values; ${advice}`,
        details: verdict.details,
      },
    ];
  }
  return [];
}
